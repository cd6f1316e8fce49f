"""What the grader said, placed at a step."""

from collections.abc import Iterator

from toolhone.core.events import BUILT_IN_TOOLS, Failure, loaded_skills
from toolhone.core.text import show
from toolhone.trace.case import Case, Clue
from toolhone.trace.outline import Step, Use
from toolhone.trace.vocabulary import leaves

PROVEN = 0.9  # the weight of a fault that the grader saw at a step

# These say that the run ended badly, and little about where it went wrong.
_OUTCOMES = frozenset({"answer", "state", "limit", "function", "rubric"})


def failed_expectations(case: Case) -> Iterator[Clue]:
    verdicts = [step.event.verdict for step in case.steps if step.event.verdict]
    for failure in (failure for verdict in verdicts for failure in verdict.failures):
        if failure.kind != "harness" and case.responses:
            traced = _TRACERS[failure.kind](case, failure) if failure.kind in _TRACERS else None
            yield traced or _clue(case, failure, _place(case, failure))


def _own_uses(case: Case) -> list[Use]:
    return [use for use in case.uses if use.call.name not in BUILT_IN_TOOLS]


def _wrong_state(case: Case, failure: Failure) -> Clue | None:
    """The last change, or better the one with a value that the grader found there."""
    # A grading function may have looked at anything, so it takes a call that surely writes.
    changes = case.may_write if failure.kind == "state" else case.writes
    writes = list(filter(changes, _own_uses(case)))
    for use in reversed(writes):
        values = ((parameter, str(value)) for parameter, value in leaves(use.call.arguments))
        if found := {name for name, text in values if len(text) > 2 and text in failure.message}:
            parameter = found.pop() if len(found) == 1 else None
            return Clue(use.step, 0.35, failure.message, use.call.name, parameter=parameter)
    return Clue(writes[-1].step, 0.3, failure.message, writes[-1].call.name) if writes else None


def _wrong_answer(case: Case, failure: Failure) -> Clue | None:
    """The last look-up, if no result held what the answer had to contain."""
    expected, uses = failure.expected, _own_uses(case)
    wanted = expected.get("contains") if isinstance(expected, dict) else None
    fetched = " ".join(use.result.text for use in uses if use.result).casefold()
    absent = [v for _, v in leaves(wanted) if isinstance(v, str) and v.casefold() not in fetched]
    # A figure may be the model's to work out.
    if not uses or not any(letter.isalpha() for letter in "".join(absent)):
        return None
    message = f"No result held {show(absent[0])}. {failure.message}"
    return Clue(uses[-1].step, 0.3, message, uses[-1].call.name)


_TRACERS = {"state": _wrong_state, "function": _wrong_state, "answer": _wrong_answer}


def _place(case: Case, failure: Failure) -> Step:
    if named := next((s for s in case.steps if s.event.id == failure.event_id), None):
        return named
    steps = [use.step for use in case.uses if use.call.name == failure.tool]
    return case.responses[0] if failure.kind == "skill" else (steps or case.responses[-1:])[0]


def _clue(case: Case, failure: Failure, step: Step) -> Clue:
    if failure.kind == "skill":
        loaded = loaded_skills(other.event for other in case.steps)
        other = next((name for name in loaded if name != failure.tool), None)
        return Clue(step, PROVEN, failure.message, skill=failure.tool, other=other)
    called = [u.call.name for u in step.uses if u.call.name not in BUILT_IN_TOOLS]
    if failure.kind in _OUTCOMES:
        return Clue(step, 0.25, failure.message, next(iter(called), None))
    if failure.kind != "missing_call":
        return Clue(step, PROVEN, failure.message, failure.tool, parameter=failure.parameter)
    others = [name for name in called if name != failure.tool]
    other = next((name for name in others if name in failure.message), next(iter(others), None))
    return Clue(step, PROVEN if other else 0.6, failure.message, failure.tool, other)
