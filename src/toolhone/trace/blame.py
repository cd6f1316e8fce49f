"""Name the step at which a run went wrong: by a fact that proves it, or by a model's answer."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from toolhone.core.events import Event
from toolhone.core.tools import ToolSpec
from toolhone.trace.case import Case, Fact
from toolhone.trace.facts import facts_of
from toolhone.trace.outline import Step
from toolhone.trace.suspects import Evidence, Suspect, cause_of


def blame(
    events: Iterable[Event], passing: Iterable[Iterable[Event]] = (), tools: Sequence[ToolSpec] = ()
) -> list[Suspect]:
    return suspects_of(Case(events, passing, tools))


def suspects_of(case: Case, judged: Fact | None = None) -> list[Suspect]:
    """Each step that has a fact. The one to blame comes first, if there is one; the rest are leads.

    A model that has read the run and the facts has the last word. Without one, it is the first
    step that a fact proves.
    """
    by_step: defaultdict[Step, list[Fact]] = defaultdict(list)
    facts = facts_of(case)
    for fact in sorted(facts, key=lambda fact: not fact.proves):
        by_step[fact.step].append(fact)
    blamed = min((f.step for f in facts if f.proves), key=case.place.__getitem__, default=None)
    # An earlier change that was wrong too may be the cause of this one.
    wrong = (f.step for f in facts if f.kind == "divergence" and any(map(case.writes, f.step.uses)))
    is_graded = blamed and any(f.proves and f.kind == "expectation" for f in by_step[blamed])
    if blamed and not is_graded and any(case.place[step] < case.place[blamed] for step in wrong):
        blamed = None
    if judged:
        blamed = judged.step
        called = next((use.call.name for use in blamed.uses), None)
        about = next((fact for fact in by_step[blamed] if fact.tool or fact.skill), None)
        said = replace(
            about or replace(judged, tool=called), kind=judged.kind, message=judged.message
        )
        by_step[blamed].insert(0, said)
    suspects = []
    for step in sorted(by_step, key=lambda step: step is not blamed):
        basis: Literal["judged", "fact", "lead"] = "judged" if judged else "fact"
        evidence = tuple(Evidence(fact.kind, fact.message) for fact in by_step[step])
        cause = cause_of(case, by_step[step][0])
        suspects.append(
            Suspect(step.number, step.event, basis if step is blamed else "lead", evidence, cause)
        )
    return suspects
