"""Groups of tools that could be one. Each tool is in one group at most, the likeliest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Literal, NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.job import Job, jobs
from toolhone.checks.meaning.vocabulary import Word, lacking, senses_of
from toolhone.checks.wording.phrases import sentences
from toolhone.core.findings import Severity
from toolhone.core.rule import Problem
from toolhone.core.text import listing

Kind = Literal["selectors", "facets", "controls", "parallels", "endpoints", "topic"]

# What the members have in common, and what their replacement takes.
_WORDING: dict[Kind, tuple[str, str]] = {
    "selectors": ("do one job and differ in how they pick what to act on", "optional filters"),
    "facets": ("each read one part of the same thing", "an `include` enum of the parts"),
    "controls": ("each steer the same process", "an `action` enum"),
    "parallels": ("do one job on different kinds of thing", "a `kind` enum"),
    "endpoints": ("each wrap one way of writing the same record", "an `action` enum"),
    "topic": ("do one job on parts of the same thing", "the part as a parameter"),
}
_SMALLEST = 3
_CONTROLS = frozenset({"run", "start", "stop", "pause", "resume", "restart", "retry", "cancel"})
_EDITS = frozenset({"create", "add", "update", "write", "delete", "submit", "sort"})


class Family(NamedTuple):
    kind: Kind
    members: list[Job]
    subject: str  # the words that its members share, for the name of their replacement

    @property
    def is_clear(self) -> bool:
        """Whether it is large, and one tool could take its place with one more parameter."""
        if len(self.members) <= _SMALLEST or self.kind not in ("selectors", "facets", "parallels"):
            return False
        return self.kind == "selectors" or len({job.required for job in self.members}) == 1

    @property
    def replacement(self) -> str:
        """A name for the one tool."""
        if self.kind in ("controls", "endpoints"):
            return f"{'control' if self.kind == 'controls' else 'write'}_{self.subject}"
        verbs = Counter(
            job.action.named.text if job.action.named else job.verb for job in self.members
        )
        return f"{verbs.most_common(1)[0][0]}_{self.subject}".replace("-", "_")

    def problem(self) -> Problem:
        cause, parameter = _WORDING[self.kind]
        first, *others = self.members
        return Problem(
            subject=first.tool,
            related=[job.tool.name for job in others],
            message=f"{listing(job.tool.name for job in self.members)} {cause}.",
            fix=f"Replace them with one tool, `{self.replacement}`, that takes {parameter}.",
            step=f"merge into {self.replacement}",
            severity=None if self.is_clear else Severity.HINT,
            evidence={"replacement": self.replacement},
        )


def families(corpus: Corpus) -> list[Family]:
    lists: dict[str, dict[str, Job]] = defaultdict(dict)
    for job in corpus.derive(jobs):
        if job.action.name_words and not job.selector:  # it is several tools in one already
            lists[job.label][job.tool.name] = job
    return [family for named in lists.values() for family in _families_of([*named.values()])]


def _families_of(free: list[Job]) -> Iterator[Family]:
    for kind, key, holds in _KINDS:
        groups: dict[Hashable, list[Job]] = defaultdict(list)
        for job in free:
            if found := key(job):
                groups[found].append(job)
        taken: set[Job] = set()
        for members in groups.values():
            if len({job.plain_name for job in members}) >= _SMALLEST and holds(members):
                taken.update(members)
                yield Family(kind, members, _subject(members))
        free = [job for job in free if job not in taken]


def _object(job: Job) -> list[Word]:
    """A name such as `debug_search` has no object, only a manner."""
    is_manner = (
        job.action.named is job.action.name_words[-1]
        and job.is_about_many
        and lacking(job.thing, senses_of(job.said_thing))
    )
    return job.said_thing[-1:] if is_manner or not job.thing else job.thing


def _by_verb_and_object(job: Job) -> Hashable:
    """`delete_by_tag`, `delete_before_date`: one job, and several ways to say on what."""
    verb = "search" if job.verb == "get" and "query" in job.required else job.verb
    if verb in ("get", "list", "search", "delete", "extract") and (words := _object(job)):
        return verb, *(word.noun for word in words)
    return None


def _by_owner(job: Job) -> Hashable:
    """`get_order`, `get_order_items`, `get_order_status`: parts of one record."""
    if job.reads and job.verb not in ("list", "search") and job.thing and job.required:
        return job.thing[0].noun
    return None


def _by_controlled(job: Job) -> Hashable:
    """`start_job`, `pause_job`, `stop_job`."""
    return job.thing[0].noun if job.verb in _CONTROLS and job.thing else None


def _by_verb_and_head(job: Job) -> Hashable:
    """`draw_bar_chart`, `draw_pie_chart`: one job on several kinds of thing."""
    return (job.verb, job.thing[-1].noun) if len(job.thing) > 1 else None


def _by_edited(job: Job) -> Hashable:
    """`create_label`, `update_label`, `delete_label`."""
    if job.verb in _EDITS and job.thing:
        return (*(word.noun for word in job.thing[-2:]), *sorted(job.qualifiers - {"info"}))
    return None


def _by_topic(job: Job) -> Hashable:
    """`list_workflows`, `list_workflow_runs`, `list_workflow_jobs`."""
    return (job.verb, job.thing[0].noun) if job.thing and job.verb in ("list", "update") else None


def _take_like_arguments(members: list[Job]) -> bool:
    counts = Counter(job.required for job in members)
    return counts.most_common(1)[0][1] >= max(_SMALLEST, 0.6 * len(members))


def _have_one_owner(members: list[Job]) -> bool:
    """Their first noun is a record, and not only a prefix: one gets it, or all take its id."""
    return (
        any(len(job.thing) == 1 and job.verb == "get" for job in members)
        or _take_like_arguments(members)
        or len({job.thing[1].noun if job.thing[1:] else "" for job in members}) == 1
    )


def _differ_in_verb(members: list[Job]) -> bool:
    return len({job.verb for job in members}) >= _SMALLEST


def _are_thin_wrappers(members: list[Job]) -> bool:
    """Most say no more than an API's reference would, in one sentence."""
    terse = sum(len(sentences(job.tool.description)) < 2 for job in members)
    return _differ_in_verb(members) and 2 * terse > len(members)


def _subject(members: list[Job]) -> str:
    objects = (_object(job) or job.thing for job in members)
    counts = Counter(text for words in objects for text in dict.fromkeys(w.text for w in words))
    shared = [text for text, count in counts.items() if count == len(members)]
    return "_".join(shared or [counts.most_common(1)[0][0]]).replace("-", "_")


_KINDS: list[tuple[Kind, Callable[[Job], Hashable], Callable[[list[Job]], bool]]] = [
    ("selectors", _by_verb_and_object, bool),
    ("facets", _by_owner, _have_one_owner),
    ("controls", _by_controlled, _differ_in_verb),
    ("parallels", _by_verb_and_head, _take_like_arguments),
    ("endpoints", _by_edited, _are_thin_wrappers),
    ("topic", _by_topic, bool),
]
