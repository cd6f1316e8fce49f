"""Where a run leaves the calls that are known to be right: a passing trial's, or a task's own.

Right runs differ too: in their order, their look-ups and their wording. So calls are compared as
sets, and look-ups only where no change differs.
"""

import re
from collections.abc import Iterator
from typing import Any

from toolhone.core.events import Call, Event
from toolhone.core.text import show
from toolhone.trace.case import Case, Fact, written
from toolhone.trace.outline import Step, Use
from toolhone.trace.vocabulary import BUILT_IN, arguments_of, claim_in, is_prose, leaves

_KIND = "divergence"


def changes_that_differ(case: Case) -> Iterator[Fact]:
    """The actions that a task lists come before what passing trials happened to do."""
    actions = case.setups[0].options.get("actions") if case.setups else None
    if isinstance(actions, list):
        listed = [Use(call, case.responses[-1]) for call in _calls_in(actions)]
        return _compare(case, [listed], "the task", changes=True)
    return _compare(case, [trial.uses for trial in case.passing], "a passing trial", changes=True)


def look_ups_that_differ(case: Case) -> Iterator[Fact]:
    trials = [] if any(changes_that_differ(case)) else [trial.uses for trial in case.passing]
    return _compare(case, trials, "a passing trial", changes=False)


def _calls_in(actions: list[Any]) -> Iterator[Call]:
    for action in actions:
        match action:
            case {"name": str(name), "kwargs": dict(arguments)}:
                yield Call("", name, arguments)


def _is_change(case: Case, use: Use) -> bool:
    """A tool whose name does not tell is taken to act on a record if it is given more than text."""
    is_plain = any(not is_prose(value) for _, value in leaves(use.call.arguments))
    return case.writes(use) or (case.may_write(use) and is_plain and use.call.name not in BUILT_IN)


def _done(case: Case, uses: list[Use], changes: bool) -> list[Use]:
    return [use for use in uses if _is_change(case, use) == changes and not use.failed]


def _compare(case: Case, trials: list[list[Use]], whose: str, *, changes: bool) -> Iterator[Fact]:
    if not trials:
        return
    mine, *right = (_done(case, uses, changes) for uses in (case.uses, *trials))
    theirs = [use for uses in right for use in uses]
    strays = [use for use in mine if not _among(use, theirs)]
    missed = [u for u in right[0] if not _among(u, mine) and all(_among(u, r) for r in right)]
    unmatched = [use for use in theirs if not _among(use, mine)]
    # Right look-ups vary, so one says something only where it stands in for a missed one.
    for stray in strays if changes or missed or not any(trials) else []:
        yield _stray(case, stray, missed, unmatched, whose)
    for miss in missed:
        if not any(use.call.name == miss.call.name for use in strays):
            message = f"This run lacks a call that {whose} has: {written(miss)}."
            yield Fact(_KIND, _due(case, miss, trials[0]), message, tool=miss.call.name)


def _stray(case: Case, use: Use, missed: list[Use], unmatched: list[Use], whose: str) -> Fact:
    """A wrong change proves its step, unless it may carry out what was agreed with the user."""
    name = use.call.name
    is_sure = case.writes(use) and name not in BUILT_IN
    talk = case.until_last_answer(use.step)
    if likes := [other for other in unmatched if other.call.name == name]:
        like = min(likes, key=lambda other: len(_differences(use, other)))
        keys, given, wanted = (
            _differences(use, like),
            arguments_of(use.call),
            arguments_of(like.call),
        )
        parts = [_innermost(key or "its input", given.get(key), wanted.get(key)) for key in keys]
        said = (
            f"`{at}` was {show(mine, 150)}; {whose} has {show(right, 150)}."
            for at, mine, right in parts
        )
        proves = is_sure and all(_is_slip(mine, right, talk) for _, mine, right in parts)
        return Fact(
            _KIND, use.step, f"{name}: {' '.join(said)}", proves, name, parameter=keys[0] or None
        )
    record = next((value for _, value in leaves(use.call.arguments)), None)
    proves = is_sure and (not talk or (_is_id(record) and not _is_in(talk, record)))
    called = {mine.call.name for mine in case.uses}
    kin = (m for m in missed if m.call.name not in called and _shares_a_record(use, m))
    if instead := next(kin, None):
        message = f"Called {name}, where {whose} has {instead.call.name}."
        return Fact(_KIND, use.step, message, proves, instead.call.name, name)
    return Fact(_KIND, use.step, f"{written(use)} is a call more than {whose} has.", proves, name)


def _is_slip(mine: Any, right: Any, talk: list[Event]) -> bool:
    """Whether a value is wrong, and either came up after the talk or goes against it."""
    if " " in f"{mine}{right}":  # two right runs may word a text differently
        return False
    if not (talk and _is_id(mine) and _is_id(right)):
        return not talk
    said = " ".join(event.text for event in talk)
    return not _is_in(talk, mine) or (right in said and mine[-4:] not in said)


def _is_id(value: Any) -> bool:
    return isinstance(value, str) and re.fullmatch(r"(?=.*\d)[\w#@.]{5,}", value) is not None


def _is_in(events: list[Event], value: Any) -> bool:
    return any(value in e.text or any(value in r.text for r in e.results) for e in events)


def _shares_a_record(one: Use, other: Use) -> bool:
    mine, theirs = ({str(v) for _, v in leaves(use.call.arguments)} for use in (one, other))
    return bool(mine & theirs) or not (mine and theirs) or one.step.number == other.step.number


def _due(case: Case, miss: Use, trial: list[Use]) -> Step:
    """Where a missed call was claimed, or else the agent's last chance to make it."""
    shared = [use.step for use in case.uses if _among(use, trial[: trial.index(miss)])]
    start = case.place[shared[-1]] if shared else -1
    later = [step for step in case.responses if case.place[step] > start]
    claims = [step for step in later if claim_in(step.event.text)]
    values = [str(value) for _, value in leaves(miss.call.arguments)]

    def mentions(step: Step) -> int:
        return sum(value in (claim_in(step.event.text) or "") for value in values if len(value) > 2)

    is_idle = not any(use.succeeded and _is_change(case, use) for use in case.uses)
    fitting = (step for step in claims if is_idle or mentions(step))
    return max(fitting, key=mentions, default=case.responses[-1])


def _innermost(place: str, mine: Any, right: Any) -> tuple[str, Any, Any]:
    """The first part in which two values differ."""
    parts = []
    if isinstance(mine, dict) and isinstance(right, dict):
        parts = [(f"{place}.{key}", mine.get(key), right.get(key)) for key in mine | right]
    elif isinstance(mine, list) and isinstance(right, list):
        if len(mine) != len(right):
            return place, mine, right
        parts = [(f"{place}[{n}]", *pair) for n, pair in enumerate(zip(mine, right, strict=True))]
    return next((_innermost(*part) for part in parts if part[1] != part[2]), (place, mine, right))


def _among(use: Use, others: list[Use]) -> bool:
    return any(use.call.name == o.call.name and not _differences(use, o) for o in others)


def _unordered(value: Any) -> Any:
    """The order of a list of ids seldom matters."""
    is_ids = isinstance(value, list) and all(isinstance(item, str) for item in value)
    return sorted(value) if is_ids else value


def _differences(one: Use, other: Use) -> list[str]:
    mine, theirs = arguments_of(one.call), arguments_of(other.call)
    return [
        key
        for key in mine | theirs
        if _unordered(mine.get(key)) != _unordered(theirs.get(key))
        and not (is_prose(mine.get(key)) and is_prose(theirs.get(key)))
    ]
