"""Whether two tools act on the same thing."""

from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.likeness import (
    Match,
    are_reworded,
    coverage,
    have_same_nouns,
    share_a_word,
)
from toolhone.checks.meaning.verbs import is_object_of
from toolhone.checks.meaning.vocabulary import Word, lacking, senses_of

IDLE = frozenset({"info", "current", "data"})  # `get_user_info` adds nothing to `get_user`


def object_match(a: Job, b: Job) -> Match:
    if _is_swap(a, b) or (have_same_nouns(a, b) and a.is_about_contents != b.is_about_contents):
        return Match.NONE
    shared = a.noun_texts & b.noun_texts
    extra_a, extra_b = _extra(a, b, shared), _extra(b, a, shared)
    if a.nouns and b.nouns and not extra_a and not extra_b:
        return _match_of_like_names(a, b)
    # With one verb, the other words of the names are what should tell them apart.
    one_verb = a.action.named is b.action.named is not None
    if one_verb and (_adds_to(b, extra_a, shared) or _adds_to(a, extra_b, shared)):
        return Match.likely_if(_says_all_of(a, b) and _says_all_of(b, a))
    if _is_part_of(a, b) or _is_part_of(b, a):
        return Match.NONE
    unexplained = lacking(extra_a, b.all_senses), lacking(extra_b, a.all_senses)
    return _match_of_unlike_names(a, b, [words for words in unexplained if words])


def _match_of_like_names(a: Job, b: Job) -> Match:
    """The nouns of the names mean the same. Light words and the descriptions may still differ."""
    if a.action.named is b.action.named:
        if a.qualifiers - b.qualifiers and b.qualifiers - a.qualifiers:
            return Match.NONE
        says_more = lacking(a.said_thing, b.senses) or lacking(b.said_thing, a.senses)
        if says_more or (a.qualifiers ^ b.qualifiers) - IDLE:
            return Match.LIKELY
    return Match.SURE if coverage(a, b) >= 0.4 else Match.LIKELY


def _match_of_unlike_names(a: Job, b: Job, unexplained: list[list[Word]]) -> Match:
    """`unexplained` holds, for either name, its words that the other tool has nowhere."""
    contrasts = len(unexplained) if share_a_word(a, b) else 0
    if contrasts == 2:
        return Match.NONE
    # A word that the vocabulary lacks may be a synonym. A known one is not.
    known = sum(any(word.is_noun for word in words) for words in unexplained)
    score = coverage(a, b) - 0.1 * (known + contrasts)
    if _has_head_of(a, b) or _has_head_of(b, a):
        is_sure = not contrasts and _is_beyond_doubt(a, b, score)
        return Match.SURE if is_sure else Match.likely_if(score >= 0.1)
    # Siblings change the object and keep the rest word for word. Duplicates reword that too.
    is_reworded = are_reworded(a, b)
    if _is_plainly_other(a, b) and _is_plainly_other(b, a):
        return Match.likely_if(coverage(a, b) >= (0.55 if is_reworded else 0.8))
    return Match.likely_if(score >= (0.4 if is_reworded and not share_a_word(a, b) else 0.5))


def _is_beyond_doubt(a: Job, b: Job, score: float) -> bool:
    insisting = _insists(a, b) + _insists(b, a)
    if share_a_word(a, b):
        return score >= 0.6 and not insisting
    names_agree = not senses_of(a.thing[-1:]).isdisjoint(senses_of(b.thing))
    names_agree |= not senses_of(b.thing[-1:]).isdisjoint(senses_of(a.thing))
    return score >= 0.3 and insisting <= (names_agree and a.verb == b.verb)


def are_known_to_differ(a: Job, b: Job) -> bool:
    """Each acts on a thing that the vocabulary has, and that the other never mentions."""
    return all(
        x.head and x.head.is_noun and _is_plainly_other(x, y) and lacking([x.head], y.all_senses)
        for x, y in ((a, b), (b, a))
    )


def _is_plainly_other(a: Job, b: Job) -> bool:
    """The name and the description of `a` agree on its object, and `b` does not act on that."""
    if not a.head or a.head.senses.isdisjoint(senses_of(a.said_thing)):
        return False
    return a.head.senses.isdisjoint(b.subjects)


def _insists(a: Job, b: Job) -> bool:
    """Both the name and the description of `a` say something that `b` does not."""
    missing = lacking(a.nouns or a.said_thing, b.all_senses)
    return len(lacking(missing, senses_of(a.said))) < len(missing)


def _extra(a: Job, b: Job, shared: frozenset[str]) -> list[Word]:
    """The nouns of `a`'s name that `b`'s lacks. A word that both have stands for no other."""
    rest = senses_of(word for word in b.action.name_words if word.text not in shared)
    return lacking((word for word in a.nouns if word.text not in shared), rest)


def _adds_to(job: Job, words: list[Word], shared: frozenset[str]) -> bool:
    """Whether any of these words goes beyond what the description says is acted on."""
    light = (word for word in job.action.sentence if word.kind == "light")
    return bool(
        lacking(words, senses_of(w for w in (*job.said_thing, *light) if w.text not in shared))
    )


def _says_all_of(a: Job, b: Job) -> bool:
    missing = lacking(b.said, a.senses) or lacking(b.said_thing, senses_of(a.said_thing))
    return len(b.said) > 1 and not missing


def _is_swap(a: Job, b: Job) -> bool:
    """One template, filled with different things: the mark of siblings."""
    if a.action.named is not b.action.named or a.action.described is not b.action.described:
        return False
    return all(lacking((*x.nouns, *x.said_thing), y.senses) for x, y in ((a, b), (b, a)))


def are_one_and_many(a: Job, b: Job) -> bool:
    """`get_order` and `list_orders`."""
    if _lists(a, b) or _lists(b, a):
        return True
    if not (a.thing and b.thing and a.action.effect) or a.is_about_many == b.is_about_many:
        return False
    first, second = a.thing[-1], b.thing[-1]
    is_one_noun = first.text == second.text or (
        "list" in (a.verb, b.verb) and first.noun == second.noun
    )
    return is_one_noun and first.is_plural != second.is_plural


def _lists(many: Job, one: Job) -> bool:
    """The names settle it, though one record's description may speak of its many parts."""
    is_pair = many.verb in ("list", "search") and one.verb == "get"
    if not (is_pair and many.plain_name and one.plain_name):
        return False
    first, second = many.plain_name[-1], one.plain_name[-1]
    return first.text == second.text and first.is_plural and not second.is_plural


def _has_head_of(a: Job, b: Job) -> bool:
    return not a.heads.isdisjoint(b.heads) or is_object_of(a, b) or _is_status_of(a, b)


def _is_part_of(a: Job, b: Job) -> bool:
    """`b`'s object is only where `a` looks, as an issue is for `list_issue_comments`."""
    if not (a.thing and b.head):
        return False
    is_deliberate = not a.noun_texts.isdisjoint(b.noun_texts)
    if not a.heads.isdisjoint(senses_of((*b.nouns, *b.said_thing)) if is_deliberate else b.senses):
        return False
    if not is_deliberate and coverage(a, b) >= 0.7:
        return False
    if _is_status_of(a, b) or is_object_of(b, a):
        return False
    return not b.head.senses.isdisjoint(senses_of(a.nouns) | (a.input_senses - a.heads))


def _is_status_of(a: Job, b: Job) -> bool:
    """To check or track a thing is to get its status."""
    is_watched = "status" in a.heads and b.verb in ("track", "check")
    return is_watched and not b.heads.isdisjoint(a.all_senses)
