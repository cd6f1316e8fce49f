"""What the edits leave over: changes of code, failures for a person, and the weak spots."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.findings import Category
from toolhone.core.text import listing, plural
from toolhone.trace.stats import Filters, Stats
from toolhone.trace.transcripts import Transcripts
from toolhone.tune.edits import Originals
from toolhone.tune.evaluator import TaskOutcome
from toolhone.tune.examples import example_of
from toolhone.tune.faults import Diagnosis

_OF_CODE = (Category.GRANULARITY, Category.RESULTS, Category.ERRORS)
_OF_PAIRS = (Category.OVERLAP, Category.GRANULARITY)


@dataclass(frozen=True)
class Recommendation:
    """A change that no wording can make."""

    subject: str
    change: str
    evidence: str


@dataclass(frozen=True)
class WeakSpot:
    """How a tool or a skill did on one kind of training task, before any edit."""

    subject: str
    tag: str
    passed: float
    tasks: int


def briefs_of(
    outcomes: Sequence[TaskOutcome], faults: Sequence[Diagnosis], originals: Originals
) -> Iterator[Recommendation]:
    confused: defaultdict[frozenset[str | None], list[str]] = defaultdict(list)
    for fault in faults:
        if fault.cause.kind == "confused_pair":
            confused[frozenset((fault.cause.tool, fault.cause.other))].append(fault.task.id)
    tools = list(originals.tools.values()) if confused else []
    for found in audit(Corpus(tools), lambda rule: rule.category in _OF_PAIRS):
        names = {found.subject, *found.related}
        if tasks := [task for pair, ids in confused.items() if pair <= names for task in ids]:
            seen = f"They were confused in {plural(len(tasks), 'task')}: {listing(tasks, most=4)}."
            yield Recommendation(listing(sorted(names)), found.fix, f"{found.message} {seen}")
    folder = outcomes[0].results.folder
    transcripts = Transcripts([folder / "trials"])
    stats = Stats(transcripts, Filters())
    stats.count(transcripts)
    for found in stats.findings():
        if found.category in _OF_CODE:
            yield Recommendation(
                found.subject, found.fix, f"{found.message} The runs are in {folder}."
            )


def weak_spots(outcomes: Sequence[TaskOutcome]) -> list[WeakSpot]:
    passed: defaultdict[tuple[str, str], float] = defaultdict(float)
    tasks: Counter[tuple[str, str]] = Counter()
    for outcome in outcomes:
        example, events = example_of(outcome.task), outcome.results.events(outcome.trials[0])
        used = [name for event in events for name in event.skills]
        called = [call.tool for call in outcome.trials[0].calls]
        is_chosen = outcome.task.expect.skill is not None
        subjects = [*([example.subject] if example else called), *(() if is_chosen else used)]
        for subject in dict.fromkeys(subjects or ["(no tool)"]):
            for tag in outcome.task.tags or [""]:
                passed[subject, tag] += outcome.rate
                tasks[subject, tag] += 1
    spots = [WeakSpot(*key, passed[key], n) for key, n in tasks.items() if passed[key] < n]
    return sorted(spots, key=lambda spot: (spot.passed - spot.tasks, spot.subject, spot.tag))
