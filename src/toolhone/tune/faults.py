"""Failed training tasks, each with the text that `trace blame` holds responsible."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from toolhone.core.events import Event, Failure
from toolhone.evals.tasks import Task
from toolhone.trace.blame import blame
from toolhone.trace.suspects import Cause
from toolhone.tune.edits import Edit, Originals
from toolhone.tune.evaluator import TaskOutcome
from toolhone.tune.examples import masked


@dataclass(frozen=True)
class Diagnosis:
    """Tools have their original names, and lines their original numbers."""

    task: Task
    cause: Cause
    failures: list[Failure]
    events: list[Event]

    @property
    def why(self) -> str:
        return masked(" ".join(failure.message for failure in self.failures), self.task)


def faults_of(
    outcomes: Sequence[TaskOutcome], originals: Originals, edits: Sequence[Edit] = ()
) -> list[Diagnosis]:
    names: dict[str | None, str] = {
        e.text: e.piece.subject for e in edits if e.piece.kind == "name"
    }
    found = []
    for outcome in outcomes:
        for events in outcome.logs("fail")[:1]:
            suspects, verdict = blame(events, outcome.logs("pass")), events[-1].verdict
            cause = suspects[0].cause if suspects else Cause("uncovered")
            tool, other = (names.get(name, name) for name in (cause.tool, cause.other))
            cause = replace(cause, tool=tool, other=other, line=_line(cause, originals))
            failures = [
                Failure(f.kind, f.message, names.get(f.tool, f.tool), f.parameter, f.expected)
                for f in (verdict.failures if verdict else ())
            ]
            found.append(Diagnosis(outcome.task, cause, failures, events))
    return found


def active_skill(fault: Diagnosis) -> str | None:
    """The skill whose rules the model had before it, unless the wrong one was loaded."""
    if fault.cause.kind == "skill_description":
        return None
    return fault.cause.skill or next((name for e in fault.events for name in e.skills), None)


def _line(cause: Cause, originals: Originals) -> int | None:
    if not (cause.line and cause.skill):
        return None
    lines = [line.strip() for line in originals.skills[cause.skill].text.split("\n")]
    return lines.index(cause.text) + 1 if cause.text in lines else None
