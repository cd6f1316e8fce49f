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
    facts = sorted(facts_of(case), key=lambda fact: not fact.proves)
    if judged:
        facts.insert(0, _with_subject(judged, facts))
    blamed = judged.step if judged else _proven_step(case, facts)
    by_step: defaultdict[Step, list[Fact]] = defaultdict(list)
    for fact in sorted(facts, key=lambda fact: fact.step is not blamed):
        by_step[fact.step].append(fact)
    basis: Literal["judged", "fact"] = "judged" if judged else "fact"
    return [
        Suspect(
            step.number,
            step.event,
            basis if step is blamed else "lead",
            tuple(Evidence(fact.kind, fact.message) for fact in own),
            cause_of(case, own[0]),
        )
        for step, own in by_step.items()
    ]


def _proven_step(case: Case, facts: list[Fact]) -> Step | None:
    step = min((f.step for f in facts if f.proves), key=case.place.__getitem__, default=None)
    if not step or any(f.step is step and f.proves and f.kind == "expectation" for f in facts):
        return step
    # An earlier change that was wrong too may be the cause of this one.
    wrong = (f.step for f in facts if f.kind == "divergence" and any(map(case.writes, f.step.uses)))
    return None if any(case.place[other] < case.place[step] for other in wrong) else step


def _with_subject(judged: Fact, facts: list[Fact]) -> Fact:
    """A model's answer is about the tool of a fact at its step, or else the tool called there."""
    about = next((f for f in facts if f.step is judged.step and (f.tool or f.skill)), None)
    if about:
        return replace(about, kind=judged.kind, message=judged.message)
    return replace(judged, tool=next((use.call.name for use in judged.step.uses), None))
