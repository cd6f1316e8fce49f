"""What the grader said, placed at a step."""

from collections.abc import Iterator

from toolhone.core.events import BUILT_IN_TOOLS, Failure, loaded_skills
from toolhone.core.text import show
from toolhone.trace.case import Case, Fact
from toolhone.trace.outline import Step, Use
from toolhone.trace.vocabulary import leaves

_KIND = "expectation"
# These say that the run ended badly, and little about where it went wrong.
_OUTCOMES = frozenset({"answer", "state", "limit", "function", "rubric"})


def missed_at_a_step(case: Case) -> Iterator[Fact]:
    for failure in case.failures:
        if failure.kind != "harness" and failure.kind not in _OUTCOMES:
            yield _at_step(case, failure, _place(case, failure))


def missed_at_the_end(case: Case) -> Iterator[Fact]:
    for failure in case.failures:
        if failure.kind in _OUTCOMES:
            step = _place(case, failure)
            tool = next((use.call.name for use in _own_uses(case) if use.step is step), None)
            traced = _TRACERS[failure.kind](case, failure) if failure.kind in _TRACERS else None
            yield traced or Fact(_KIND, step, failure.message, tool=tool)


def _own_uses(case: Case) -> list[Use]:
    return [use for use in case.uses if use.call.name not in BUILT_IN_TOOLS]


def _wrong_state(case: Case, failure: Failure) -> Fact | None:
    """The last change, or better the one with a value that the grader found there."""
    # A grading function may have looked at anything, so it takes a call that surely writes.
    changes = case.may_write if failure.kind == "state" else case.writes
    writes = list(filter(changes, _own_uses(case)))
    for use in reversed(writes):
        values = ((parameter, str(value)) for parameter, value in leaves(use.call.arguments))
        if found := {name for name, text in values if len(text) > 2 and text in failure.message}:
            parameter = found.pop() if len(found) == 1 else None
            return Fact(_KIND, use.step, failure.message, tool=use.call.name, parameter=parameter)
    if not writes:
        return None
    return Fact(_KIND, writes[-1].step, failure.message, tool=writes[-1].call.name)


def _wrong_answer(case: Case, failure: Failure) -> Fact | None:
    """The last look-up, if no result held what the answer had to contain."""
    expected, uses = failure.expected, _own_uses(case)
    wanted = expected.get("contains") if isinstance(expected, dict) else None
    fetched = " ".join(use.result.text for use in uses if use.result).casefold()
    absent = [v for _, v in leaves(wanted) if isinstance(v, str) and v.casefold() not in fetched]
    # A figure may be the model's to work out.
    if not uses or not any(letter.isalpha() for letter in "".join(absent)):
        return None
    message = f"No result held {show(absent[0])}. {failure.message}"
    return Fact(_KIND, uses[-1].step, message, tool=uses[-1].call.name)


_TRACERS = {"state": _wrong_state, "function": _wrong_state, "answer": _wrong_answer}


def _place(case: Case, failure: Failure) -> Step:
    if named := next((s for s in case.steps if s.event.id == failure.event_id), None):
        return named
    steps = [use.step for use in case.uses if use.call.name == failure.tool]
    return case.responses[0] if failure.kind == "skill" else (steps or case.responses[-1:])[0]


def _at_step(case: Case, failure: Failure, step: Step) -> Fact:
    message, tool = failure.message, failure.tool
    if failure.kind == "skill":
        loaded = loaded_skills(other.event for other in case.steps)
        other = next((name for name in loaded if name != tool), None)
        return Fact(_KIND, step, message, True, skill=tool, other=other)
    if failure.kind != "missing_call":
        return Fact(_KIND, step, message, True, tool, parameter=failure.parameter)
    # A call that is missing has no step, unless another stands in its place or there is only one.
    others = [u.call.name for u in step.uses if u.call.name not in (*BUILT_IN_TOOLS, tool)]
    other = next((name for name in others if name in message), next(iter(others), None))
    return Fact(_KIND, step, message, bool(other) or len(case.responses) == 1, tool, other)
