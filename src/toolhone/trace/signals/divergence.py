"""Where a run leaves the passing trials of its task.

Right runs differ too: in their order, their look-ups and their wording. So calls are compared as
sets, and a change that no passing trial made counts for far more than a look-up that none made.
"""

from collections.abc import Iterator
from itertools import zip_longest
from typing import Any

from toolhone.core.text import listing, show
from toolhone.trace.case import Case, Clue, written
from toolhone.trace.outline import Step, Use
from toolhone.trace.vocabulary import arguments_of, claim_in, is_prose, leaves


def divergences(case: Case) -> Iterator[Clue]:
    if not (case.passing and case.responses):
        return
    theirs = [use for trial in case.passing for use in trial.uses if not use.failed]
    strays = [use for use in case.uses if not any(_same(use, other) for other in theirs)]
    missed = [
        use
        for use in case.passing[0].uses
        if not use.failed
        and not any(_same(use, mine) for mine in case.uses)
        and all(any(_same(use, other) for other in trial.uses) for trial in case.passing)
    ]
    for stray in strays:
        yield _stray(case, stray, missed, theirs)
    for miss in missed:
        if not any(use.call.name == miss.call.name for use in strays if not use.failed):
            message = f"Every passing trial called {written(miss)}; this run did not."
            weight = 0.45 if case.writes(miss) else 0.1
            yield Clue(_due(case, miss), weight, message, miss.call.name)
    if not strays and not missed:
        yield Clue(
            case.responses[-1],
            0.15,
            "A passing trial made the same calls, so look at what was said.",
        )


def _stray(case: Case, use: Use, missed: list[Use], theirs: list[Use]) -> Clue:
    name = use.call.name
    harmful = case.writes(use) and not use.failed
    likes = [u for u in missed if u.call.name == name] or [u for u in theirs if u.call.name == name]
    if harmful and likes and all(any(_same(u, mine) for mine in case.uses) for u in likes):
        message = f"{written(use)} is one call more than the passing trials made."
        return Clue(use.step, 0.7, message, name)
    if likes:
        like = min(likes, key=lambda other: len(_differences(use, other)))
        key = _differences(use, like)[0]
        mine, right = arguments_of(use.call).get(key), arguments_of(like.call).get(key)
        place, mine, right = _innermost(key or "its input", mine, right)
        message = f"{name}: `{place}` was {show(mine)}; a passing trial gave {show(right)}."
        weight = 0.7 if harmful else 0.25 if like in missed and not case.made_good(use) else 0.08
        return Clue(use.step, weight, message, name, parameter=key or None)
    unused = {miss.call.name for miss in missed} - {mine.call.name for mine in case.uses}
    kin = (m for m in missed if m.call.name in unused and case.writes(m) == case.writes(use))
    if instead := next(kin, None):
        message = f"Called {name}, where a passing trial called {instead.call.name}."
        return Clue(use.step, 0.75 if harmful else 0.3, message, instead.call.name, name)
    called = listing(dict.fromkeys(other.call.name for other in theirs), most=4) or "no tool"
    message = f"No passing trial called {name}; they called {called}."
    return Clue(use.step, 0.65 if harmful else 0.06 if theirs else 0.4, message, name)


def _due(case: Case, miss: Use) -> Step:
    """Where a missed call belonged: where it was claimed, or after the calls that led up to it."""
    trial = case.passing[0].uses
    earlier = trial[: trial.index(miss)]
    shared = [use.step for use in case.uses if any(_same(use, other) for other in earlier)]
    start = case.place[shared[-1]] if shared else -1
    later = [step for step in case.responses if case.place[step] > start] or case.responses[-1:]
    claims = [step for step in later if claim_in(step.event.text)]
    values = [str(value) for _, value in leaves(miss.call.arguments)]

    def mentions(step: Step) -> int:
        return sum(value in (claim_in(step.event.text) or "") for value in values if len(value) > 2)

    return max(claims, key=mentions, default=later[0])


def _innermost(place: str, mine: Any, right: Any) -> tuple[str, Any, Any]:
    """The first part in which two values differ."""
    parts = []
    if isinstance(mine, dict) and isinstance(right, dict):
        parts = [(f"{place}.{key}", mine.get(key), right.get(key)) for key in mine | right]
    elif isinstance(mine, list) and isinstance(right, list):
        parts = [(f"{place}[{n}]", *pair) for n, pair in enumerate(zip_longest(mine, right))]
    return next((_innermost(*part) for part in parts if part[1] != part[2]), (place, mine, right))


def _same(one: Use, other: Use) -> bool:
    return one.call.name == other.call.name and not _differences(one, other)


def _differences(one: Use, other: Use) -> list[str]:
    mine, theirs = arguments_of(one.call), arguments_of(other.call)
    return [
        key
        for key in mine | theirs
        if mine.get(key) != theirs.get(key)
        and not (is_prose(mine.get(key)) and is_prose(theirs.get(key)))
    ]
