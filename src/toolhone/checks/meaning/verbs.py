"""Whether two tools' verbs mean the same."""

from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.likeness import Match, coverage, have_same_nouns, share_a_word
from toolhone.checks.meaning.vocabulary import vocabulary

# Verbs that leave the meaning to their object: `issue_refund` refunds.
_HOLLOW = frozenset({
    "get", "create", "generate", "run", "ask", "start", "update", "mark", "convert", "send", "add",
    "submit", "apply", "write", "compute",
})  # fmt: skip
REMOVALS = frozenset({"delete", "clear", "cancel", "revoke"})


def verb_match(a: Job, b: Job) -> Match:
    if a.verb == b.verb:
        return Match.SURE
    verbs = {a.verb, b.verb}
    if "list" in verbs and verbs & {"get", "search"}:
        if a.is_about_many and b.is_about_many:
            both_search = "query" in a.input_senses & b.input_senses
            is_alike = both_search or not have_same_nouns(a, b)
            return Match.SURE if "get" in verbs else Match.likely_if(is_alike)
        return Match.likely_if(not have_same_nouns(a, b) and bool(a.all_verbs & b.all_verbs))
    if (a.verb, b.verb) in vocabulary().near or _stands_for(a, b) or _stands_for(b, a):
        return Match.LIKELY
    shared = a.named_verbs & b.named_verbs
    if have_same_nouns(a, b):  # only the verbs differ, so they are meant to
        return Match.likely_if(bool(shared & verbs) and a.reads and b.reads)
    if shared:
        return Match.LIKELY if share_a_word(a, b) else Match.SURE
    return Match.likely_if(bool((verbs - _HOLLOW) & a.all_verbs & b.all_verbs))


def may_be_one_verb(a: Job, b: Job) -> bool:
    """The verbs are not known to be alike, but one is too general to differ from the other."""
    if a.verb_word is b.verb_word or have_same_nouns(a, b):
        return False
    effects = {a.action.effect, b.action.effect}
    are_known = bool(a.action.verb and b.action.verb)
    is_deliberate = share_a_word(a, b)
    if are_known and is_deliberate and coverage(a, b) < 0.75:
        return False
    if a.all_verbs & b.all_verbs:
        return True
    hollow = {a.verb, b.verb} & _HOLLOW
    if "destroy" in effects:
        return {a.verb, b.verb} <= REMOVALS and not is_deliberate
    # Siblings would share their noun. These have two words for it.
    if (
        a.reads == b.reads
        and not is_deliberate
        and a.head
        and b.head
        and a.head.senses & b.head.senses
    ):
        return a.head.text != b.head.text
    if are_known and not hollow:
        return False
    if None in effects:
        return a.reads == b.reads or "get" not in hollow or coverage(a, b) == 1
    return len(effects) == 1 and len(hollow) == 1 and not is_deliberate


def is_object_of(a: Job, b: Job) -> bool:
    """`a`'s verb is `b`'s noun, as in `refund_payment` and `issue_refund`."""
    if not a.verb_word or a.verb in _HOLLOW or b.verb not in _HOLLOW:
        return False
    if a.action.effect and b.action.effect and a.reads != b.reads:
        return False
    if b.head and any(verb.name == a.verb for verb in b.head.verbs):
        return True
    return not b.heads.isdisjoint(a.verb_word.senses.union(vocabulary().results.get(a.verb, ())))


def _stands_for(a: Job, b: Job) -> bool:
    # A tool that is to "ingest a URL and return its text" does what one that gets it does.
    also_returns = a.verb in ("import", "download", "extract") and "get" in a.senses
    fetches = a.verb == "download" and not share_a_word(a, b)
    return ((also_returns or fetches) and b.verb == "get") or is_object_of(a, b)
