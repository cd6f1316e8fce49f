"""Signs that two tools which read alike were made to differ. Any one turns a warning to a hint."""

from collections import Counter
from itertools import product

from toolhone.checks.meaning.inputs import unmatched
from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.likeness import Match, have_same_nouns, share_a_word
from toolhone.checks.meaning.objects import IDLE
from toolhone.checks.meaning.verbs import REMOVALS, verb_match
from toolhone.checks.meaning.vocabulary import Word, lacking, read, senses_of
from toolhone.core.words import stem

_MANY_OPTIONS = 4
_READ_AND_WRITE = ([True, False], [False, True])
_POINTERS = frozenset({"id", "number", "name", "code", "key"})  # any of these may pick one record


def may_differ(a: Job, b: Job) -> bool:
    spare_a, spare_b = unmatched(a, b), unmatched(b, a)
    spare = len(spare_a) + len(spare_b)
    if spare >= _MANY_OPTIONS or (spare > 2 and not (a.inputs and b.inputs)):
        return True
    if [job.tool.annotations.get("readOnlyHint") for job in (a, b)] in _READ_AND_WRITE:
        return True
    ends_alike = a.plain_name[-1:] == b.plain_name[-1:]
    if (ends_alike and a.takes_an_id != b.takes_an_id) or _speak_of_one_and_all(a, b):
        return True
    if not share_a_word(a, b):
        return False
    if have_same_nouns(a, b) and verb_match(a, b) is not Match.SURE:
        return True  # only the verbs differ, and they are not quite the same
    if _fill_one_template(a, b):
        return True
    # `search_notes(text)` beside `get_notes()`.
    takes_a_query = any(
        x.verb == "search" != y.verb and own for x, y, own in ((a, b, spare_a), (b, a, spare_b))
    )
    return takes_a_query or _extends(a, b) or _extends(b, a) or _are_twins(a, b)


def is_plain_case(a: Job, b: Job) -> bool:
    """The names mean the same, and so do the inputs. Two ways to remove a thing seldom do."""
    first, second = ([word.noun for word in job.nouns or job.said_thing] for job in (a, b))
    return (
        first == second != []
        and a.is_about_many == b.is_about_many
        and a.required.isdisjoint(unmatched(a, b))
        and b.required.isdisjoint(unmatched(b, a))
        and REMOVALS.isdisjoint((a.verb, b.verb))
    )


def _speak_of_one_and_all(a: Job, b: Job) -> bool:
    """One gets the current user, and the other all users."""
    openings = [{word.text for word in job.action.sentence[:4]} for job in (a, b)]
    return any("all" in x - y and "current" in y - x for x, y in (openings, openings[::-1]))


def _fill_one_template(a: Job, b: Job) -> bool:
    """One verb, one sentence and the same parameters, with another noun put in."""
    first, second = ({word.text for word in job.action.sentence} for job in (a, b))
    is_swap = len(first - second) == len(second - first) == 1 and not have_same_nouns(a, b)
    return is_swap and a.verb_word is b.verb_word and a.parameter_names == b.parameter_names


def _are_cast_alike(a: Job, b: Job) -> bool:
    """Many parameters, all the same: a generator wrote both, from two endpoints."""
    return len(a.inputs) >= _MANY_OPTIONS and a.parameter_names == b.parameter_names


def _extends(a: Job, b: Job) -> bool:
    """One name is the other and a word more: `archive_task_comment` and `archive_task`."""
    longer, shorter = (Counter(word.text for word in job.plain_name) for job in (a, b))
    added = [word for word in a.plain_name if word.text in longer - shorter]
    idle = frozenset() if _are_cast_alike(a, b) else IDLE
    telling = [word for word in added if word.noun not in idle and word.kind != "stop"]
    return len(b.plain_name) > 1 and shorter <= longer and bool(telling)


def _are_twins(a: Job, b: Job) -> bool:
    """Words that differ only in their ending, or arguments only in their last word."""
    only_a, only_b = a.noun_texts - b.noun_texts, b.noun_texts - a.noun_texts
    if a.verb_word is b.verb_word and {*map(stem, only_a)} & {*map(stem, only_b)}:
        return True
    own_a, own_b = (
        [read(name[:100]) for name in x.required - y.parameter_names] for x, y in ((a, b), (b, a))
    )
    return any(_are_two_forms(*pair) for pair in product(own_a[:10], own_b[:10]))


def _are_two_forms(a: tuple[Word, ...], b: tuple[Word, ...]) -> bool:
    """`photo_url` and `photo_data`, but not `order_id` and `order_number`."""
    if len(a) < 2 or a[:-1] != b[:-1] or {a[-1].text, b[-1].text} <= _POINTERS:
        return False
    return bool(lacking(a[-1:], senses_of(b[-1:])))
