"""Rank the steps at which a failed run may have gone wrong. It needs no model."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import prod

from toolhone.core.events import Event
from toolhone.core.tools import ToolSpec
from toolhone.trace.case import Case, Clue
from toolhone.trace.covers import cause_of
from toolhone.trace.outline import Step
from toolhone.trace.signals import SIGNALS
from toolhone.trace.signals.expectation import PROVEN
from toolhone.trace.suspects import Evidence, Opinion, Suspect

MOST_SUSPECTS = 5

_JUDGE = 0.5  # enough to decide where the signals are weak, and not to overrule a strong one
_INHERITED = 0.7  # how much of a later fault an earlier one explains


def blame(
    events: Iterable[Event],
    passing: Iterable[Iterable[Event]] = (),
    tools: Sequence[ToolSpec] = (),
    opinion: Opinion | None = None,
) -> list[Suspect]:
    """The likeliest decision points, best first. There are none only if the agent did nothing.

    `passing` has passing trials of the same task. `tools` has definitions that the log lacks.
    """
    case = Case(events, passing, tools)
    found: defaultdict[Step, dict[str, list[Clue]]] = defaultdict(dict)
    for name, signal in SIGNALS.items():
        for clue in signal(case):
            found[clue.step].setdefault(name, []).append(clue)
    for step in case.steps:
        if opinion and step.number == opinion.step:
            tool = next((use.call.name for use in step.uses), None)
            found[step]["judge"] = [Clue(step, _JUDGE, opinion.reason, tool)]
    scores, earlier, proven = {}, 0.0, 0.0
    for step in sorted(found, key=case.place.__getitem__):
        # Signals count as independent witnesses, and each speaks once.
        doubt = prod(1 - max(clue.weight for clue in clues) for clues in found[step].values())
        # What a grader saw at a step is not explained away by a suspicion before it.
        is_proven = any(clue.weight >= PROVEN for clue in found[step].get("expectation", ()))
        scores[step] = (1 - doubt) * (1 - _INHERITED * (proven if is_proven else earlier))
        proven = max(proven, (1 - doubt) * is_proven)
        earlier = max(earlier, 1 - doubt)
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_SUSPECTS]
    return [_suspect(case, step, scores[step], found[step]) for step in ranked]


def _suspect(case: Case, step: Step, score: float, clues: dict[str, list[Clue]]) -> Suspect:
    named = [(name, clue) for name, some in clues.items() for clue in some]
    named.sort(key=lambda pair: -pair[1].weight)
    telling = [pair for pair in named if pair[0] != "position"] or named
    evidence = tuple(dict.fromkeys(Evidence(name, clue.message) for name, clue in telling))
    event = step.event
    cause = cause_of(case, telling[0][1])
    return Suspect(step.number, event, score, evidence[:6], event.thinking or event.text, cause)
