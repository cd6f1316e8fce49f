"""Choose the pairs of tools that are worth comparing, and gather what the comparison finds."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, product

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.containment import contains
from toolhone.checks.meaning.contrast import are_set_apart
from toolhone.checks.meaning.job import Job, jobs
from toolhone.checks.meaning.likeness import Match
from toolhone.checks.meaning.sameness import same_job
from toolhone.checks.meaning.verbs import verb_match
from toolhone.checks.meaning.vocabulary import senses_of

Pair = tuple[Job, Job]

# A tool meets only so many of those that share a noun with it, which keeps the time linear.
_WINDOW = 5
_BROAD = 3
_HABIT = 3  # what is done this often is done on purpose
_SMALL_CORPUS = 12  # up to here every pair is compared, shared noun or not


@dataclass
class Overlaps:
    same: dict[Match, list[list[Job]]] = field(default_factory=dict)  # groups that do one job
    inside: dict[Match, dict[Job, list[Job]]] = field(default_factory=dict)  # by the wider tool
    confusable: list[Pair] = field(default_factory=list)


def overlaps(corpus: Corpus) -> Overlaps:
    found = Overlaps(inside={Match.SURE: defaultdict(list), Match.LIKELY: defaultdict(list)})
    originals, echoes = _without_echoes(corpus.derive(jobs))
    same: dict[Match, list[Pair]] = {Match.SURE: [], Match.LIKELY: []}
    sizes = Counter(job.label for job in originals)
    for a, b in chain(echoes, _shortlist(originals)):
        is_crowded = a.label == b.label and sizes[a.label] > _SMALL_CORPUS
        alike = Match.SURE if _is_copy(a, b) else same_job(a, b, is_crowded=is_crowded)
        holds, is_held = contains(a, b), contains(b, a)
        held, wide, narrow = (holds, a, b) if holds >= is_held else (is_held, b, a)
        if not (alike or held or _are_confusable(a, b)) or _are_told_apart(a, b):
            continue
        if held and held >= alike:
            found.inside[held][wide].append(narrow)
        elif alike:
            same[alike].append((a, b))
        else:
            found.confusable.append((a, b))
    same[Match.LIKELY] = _less_conventions(same[Match.LIKELY], originals)
    found.same = _groups(same)
    return found


def names_of(group: Sequence[Job]) -> list[str]:
    """Tools' names for a message, each with its server or file if they come from several."""
    if len({job.label for job in group}) == 1:
        return [job.tool.name for job in group]
    return [f"{job.tool.name} ({job.label})" for job in group]


def neighbours(corpus: Corpus) -> dict[str, list[str]]:
    """For a tool's name, those that are easily taken for it though their jobs differ.

    Pairs of which one names the other, and pairs that overlap, are left out.
    """
    found: dict[str, list[str]] = defaultdict(list)
    for a, b in corpus.derive(overlaps).confusable:
        found[a.tool.name].append(b.tool.name)
        found[b.tool.name].append(a.tool.name)
    return dict(found)


def _without_echoes(every: list[Job]) -> tuple[list[Job], list[Pair]]:
    """Set aside each tool that opens and is called like an earlier one, to meet only that one."""
    firsts: dict[object, Job] = {}
    echoes = []
    for job in every:
        key = (job.action.opening, job.parameter_names) if job.action.sentence else job
        if (first := firsts.setdefault(key, job)) is not job:
            echoes.append((first, job))
    return list(firsts.values()), echoes


def _is_copy(a: Job, b: Job) -> bool:
    """They differ only by a suffix such as `_v2`. With no description, that may mean much."""
    is_alike = a.plain_name == b.plain_name and a.tool.description == b.tool.description != ""
    return is_alike and a.parameter_names == b.parameter_names and a.systems == b.systems


def _shortlist(every: list[Job]) -> Iterator[Pair]:
    if len(every) <= _SMALL_CORPUS:
        return combinations(every, 2)
    blocks: dict[tuple[str, bool], list[int]] = defaultdict(list)
    # In this order, near tools are the likeliest to overlap.
    order = [([word.noun for word in reversed(job.thing)], job.verb) for job in every]
    for at in sorted(range(len(every)), key=order.__getitem__):
        job = every[at]
        sides = [job.reads] if job.action.effect else [True, False]
        for key in product(job.heads | senses_of(job.nouns), sides):
            blocks[key].append(at)
    pairs: set[tuple[int, int]] = set()
    for block in {tuple(block) for block in blocks.values() if len(block) > 1}:
        for at, first in enumerate(block):
            pairs.update(product([first], block[at + 1 : at + 1 + _WINDOW]))
        pairs.update(product([at for at in block if _is_broad(every[at])][:_BROAD], block))
    ordered = {(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]}
    return ((every[a], every[b]) for a, b in sorted(ordered))


def _is_broad(job: Job) -> bool:
    """A tool such as `update_issue`, which may contain any other on its noun."""
    return bool(job.selector) or (len(job.nouns) == 1 and job.verb in ("update", "write", "list"))


def _are_told_apart(a: Job, b: Job) -> bool:
    """One names the other. A name that one list has twice is another rule's matter."""
    if a.tool.name == b.tool.name:
        return a.label == b.label
    return _names(a, b.tool.name) or _names(b, a.tool.name)


def _names(job: Job, name: str) -> bool:
    text = job.tool.description
    if name not in text:
        return False
    if name.isalpha() and name.islower() and name.isascii():  # a plain word, such as `search`
        return (
            re.search(rf"[`'\"]{name}[`'\"(]|(?i:use|see|prefer) {name}\b|{name} tool", text)
            is not None
        )
    return re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", text, re.ASCII) is not None


def _are_confusable(a: Job, b: Job) -> bool:
    if not a.thing or [w.noun for w in a.thing] != [w.noun for w in b.thing] or a.label != b.label:
        return False
    is_alike = {a.verb, b.verb} == {"list", "search"} or verb_match(a, b) is Match.SURE
    return is_alike and a.is_about_many == b.is_about_many and not are_set_apart(a, b)


def _less_conventions(doubtful: list[Pair], every: list[Job]) -> list[Pair]:
    """Drop the doubtful pairs that the rest of their list explains.

    A list that has a habit of one verb means something else by another, and a tool that
    resembles many others only shares their template.
    """
    uses = Counter((job.label, job.verb) for job in every)
    likes = Counter(job for pair in doubtful for job in pair)
    return [
        (a, b)
        for a, b in doubtful
        if (a.verb == b.verb or max(uses[a.label, a.verb], uses[b.label, b.verb]) < _HABIT)
        and max(likes[a], likes[b]) < _HABIT
    ]


def _groups(same: dict[Match, list[Pair]]) -> dict[Match, list[list[Job]]]:
    """Gather pairs round their first tool, so that n copies give one finding and not n squared."""
    found: dict[Match, list[list[Job]]] = {}
    for match, pairs in same.items():
        group_of: dict[Job, list[Job]] = {}
        groups = found[match] = []
        for a, b in pairs:
            if a in group_of and b in group_of:
                continue
            held, new = (b, a) if b in group_of else (a, b)
            if held not in group_of:
                groups.append(group_of.setdefault(held, [held]))
            group_of[held].append(new)
            group_of[new] = group_of[held]
    return found
