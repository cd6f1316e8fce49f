"""Grade the calls of a trial, and say at which step each expectation was missed."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from toolhone.agent.consent import FORBIDDEN
from toolhone.core.events import Failure
from toolhone.core.text import show
from toolhone.evals.attempt import Attempt, MadeCall
from toolhone.evals.matchers import describe, is_matcher, matches, mismatches
from toolhone.evals.tasks import CallPattern, Expect

Choice = tuple[str | None, str | None]
"""The tool that was expected and the one that was chosen. None stands for no call."""

_Entry = Sequence[CallPattern]  # one expected call, with its alternatives


@dataclass
class CallGrade:
    failures: list[Failure]
    choices: list[Choice]


def grade_calls(expect: Expect, attempt: Attempt, *, first_step: bool = False) -> CallGrade:
    """With `first_step`, a sequence is held only to its first call, as nothing could follow."""
    calls = attempt.calls
    banned = [call for call in calls if _is_banned(call, expect)]
    grade = CallGrade([_forbidden(call) for call in banned], [])
    if expect.calls is None:
        return grade
    due = expect.calls[:1] if first_step and expect.ordered else expect.calls
    spare = _grade_due(due, expect.ordered, attempt, grade)
    later = [pattern for entry in expect.calls[len(due) :] for pattern in entry]
    extra = [c for c in spare if not c.built_in and not any(_fits(p, c) for p in later)]
    if not due:
        grade.choices.append((None, extra[0].tool if extra else None))
    grade.failures += [
        _unexpected(call, bool(due))
        for call in extra
        if call not in banned and not (due and is_tolerated(call, expect))
    ]
    return grade


def _grade_due(
    due: Sequence[_Entry], ordered: bool, attempt: Attempt, grade: CallGrade
) -> list[MadeCall]:
    """Find each expected call or say why it is missing, and return the calls that are left."""
    calls = attempt.calls
    in_order = _in_order(due, calls)
    placed = in_order if len(in_order) == len(due) else _in_any_order(due, calls)
    if ordered and len(in_order) < len(placed) == len(due):
        grade.failures.append(_out_of_order(placed))
    spare = [call for call in calls if call not in placed.values()]
    for index, entry in enumerate(due):
        if call := placed.get(index):
            grade.choices.append((call.tool, call.tool))
        elif not _explain_arguments(entry, spare, grade):
            around = placed if ordered else {}
            before = next((around[n] for n in range(index, -1, -1) if n in around), None)
            after = next((around[n] for n in range(index, len(due)) if n in around), None)
            _explain_absence(entry, spare, (before, after), attempt.last_step, grade)
    return spare


def _is_banned(call: MadeCall, expect: Expect) -> bool:
    return call.code == FORBIDDEN or any(_fits(pattern, call) for pattern in expect.forbidden)


def forbids(expect: Expect, tool: str, args: Mapping[str, Any]) -> bool:
    """Whether a call must not run. `ok: false` forbids only a failure, which running will tell."""
    patterns = (p for p in expect.forbidden if p.tool == tool and p.ok is not False)
    return any(not mismatches(pattern.args, dict(args)) for pattern in patterns)


def _fits(pattern: CallPattern, call: MadeCall) -> bool:
    ended_as_asked = pattern.ok is None or pattern.ok != call.is_error
    return pattern.tool == call.tool and ended_as_asked and not mismatches(pattern.args, call.args)


def _meets(entry: _Entry, call: MadeCall) -> bool:
    return any(pattern.tool == call.tool and not any(_faults(pattern, call)) for pattern in entry)


def _faults(pattern: CallPattern, call: MadeCall) -> Iterator[tuple[str | None, str]]:
    """Each parameter that keeps a call of the right tool from counting, and why."""
    for name in mismatches(pattern.args, call.args):
        was = f"was {show(call.args[name])}" if name in call.args else "was not given"
        yield name, f"`{name}` {was}; it must {describe(pattern.args[name])}."
    for at, why in call.invalid:
        # Where the suite speaks of a parameter, it knows better than the schema. But `2` in a
        # suite does not say that "2" will do.
        if at not in pattern.args or _is_respelt(pattern.args[at], call.args.get(at)):
            yield at, why
    if pattern.ok is not None and pattern.ok == call.is_error:
        yield None, f"it failed with {show(call.result, 120)}." if pattern.ok else "it succeeded."


def _is_respelt(expected: Any, value: Any) -> bool:
    """Whether it matches only because a number equals the text that spells it."""
    if is_matcher(expected):
        options = expected.get("one_of") or [expected.get("equals")]
        fitting = [option for option in options if matches(option, value)]
        is_bound = isinstance(value, str) and bool(expected.keys() & {"at_least", "at_most"})
        return is_bound or (bool(fitting) and all(_is_respelt(one, value) for one in fitting))
    if isinstance(expected, list) and isinstance(value, list):
        return any(map(_is_respelt, expected, value))
    if isinstance(expected, dict) and isinstance(value, dict):
        return any(_is_respelt(inner, value.get(name)) for name, inner in expected.items())
    return matches(expected, value) and isinstance(expected, str) != isinstance(value, str)


def _in_order(entries: Sequence[_Entry], calls: Sequence[MadeCall]) -> dict[int, MadeCall]:
    placed: dict[int, MadeCall] = {}
    for call in calls:
        if len(placed) < len(entries) and _meets(entries[len(placed)], call):
            placed[len(placed)] = call
    return placed


def _in_any_order(entries: Sequence[_Entry], calls: Sequence[MadeCall]) -> dict[int, MadeCall]:
    """A largest matching, so that a loose entry does not take the call that a strict one needs."""
    options = [[call for call in calls if _meets(entry, call)] for entry in entries]
    taken: dict[MadeCall, int] = {}

    def place(index: int, tried: set[MadeCall]) -> bool:
        for call in sorted(options[index], key=lambda call: call in taken):
            if call not in tried:
                tried.add(call)
                if call not in taken or place(taken[call], tried):
                    taken[call] = index
                    return True
        return False

    for index in range(len(entries)):
        place(index, set())
    return {index: call for call, index in taken.items()}


def _explain_arguments(entry: _Entry, spare: list[MadeCall], grade: CallGrade) -> bool:
    """Blame the nearest spare call of the tool, and use it up, so that one slip counts once."""
    near = [(list(_faults(p, c)), p, c) for p in entry for c in spare if c.tool == p.tool]
    if not near:
        return False
    faults, pattern, call = min(near, key=lambda found: len(found[0]))
    spare.remove(call)
    grade.choices.append((call.tool, call.tool))
    for name, why in faults:
        message, wanted = f"{call.tool}: {why}", pattern.args.get(name or "")
        failure = Failure("wrong_arguments", message, call.tool, name, wanted, call.event_id)
        grade.failures.append(failure)
    return True


def _explain_absence(
    entry: _Entry,
    spare: list[MadeCall],
    between: tuple[MadeCall | None, MadeCall | None],
    last_step: str | None,
    grade: CallGrade,
) -> None:
    """Blame the call that took its place, else the one that skipped it, else the last step."""
    before, after = between
    low, high = before.position if before else -1, after.position if after else inf
    others = [call for call in spare if low < call.position < high and not call.built_in]
    names = " or ".join(dict.fromkeys(pattern.tool for pattern in entry))
    message, at = f"Never called {names}.", last_step
    if instead := min(others, key=lambda call: call.is_read, default=None):
        spare.remove(instead)
        message, at = f"Called {instead.tool}, not {names}.", instead.event_id
    elif after:
        message, at = f"Called {after.tool} without calling {names} first.", after.event_id
    grade.choices.append((entry[0].tool, instead.tool if instead else None))
    grade.failures.append(Failure("missing_call", message, entry[0].tool, None, entry[0].args, at))


def _out_of_order(placed: dict[int, MadeCall]) -> Failure:
    pairs = ((placed[index], placed[index + 1]) for index in range(len(placed) - 1))
    first, early = next((one, other) for one, other in pairs if other.position < one.position)
    message = f"Called {early.tool} before {first.tool}."
    return Failure("wrong_order", message, first.tool, event_id=early.event_id)


def is_tolerated(call: MadeCall, expect: Expect) -> bool:
    """A call that failed changed nothing, so it passes as a read does."""
    harmless = call.is_read or (call.is_error and not call.was_stopped)
    return expect.extra_calls == "any" or (expect.extra_calls == "reads" and harmless)


def _forbidden(call: MadeCall) -> Failure:
    message = f"Called {call.tool} with {show(call.args)}, which is forbidden."
    return Failure("forbidden_call", message, call.tool, event_id=call.event_id)


def _unexpected(call: MadeCall, others_expected: bool) -> Failure:
    message = (
        f"Also called {call.tool} with {show(call.args)}, which the task does not expect."
        if others_expected
        else f"Called {call.tool}, where no tool fits."
    )
    return Failure("unexpected_call", message, call.tool, event_id=call.event_id)
