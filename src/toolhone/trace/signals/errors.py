"""Errors that were never put right, and calls that went round in a circle."""

import re
from collections import defaultdict
from collections.abc import Iterator

from toolhone.core.events import Event
from toolhone.core.text import show
from toolhone.trace.case import Case, Clue, written
from toolhone.trace.error_text import gist, is_refusal, parameters_named
from toolhone.trace.outline import Use
from toolhone.trace.vocabulary import UNRECORDED, call_key, claim_in, is_poll, leaves

# What differs between two results that say the same: times, durations and request ids.
_PASSING = re.compile(
    r"\d\d:\d\d:\d\d[\d.]*|\b[\d.]+ ?(?:ms|s|seconds)\b"
    r"|(?i:(?:request|chunk|trace)[ _]?(?:id)?\W+[\w-]+)"
)


def ignored_errors(case: Case) -> Iterator[Clue]:
    """Blames the step that carried on in silence, and less so the call that failed."""
    for use in case.uses:
        if not (use.result and use.failed) or case.made_good(use):
            continue
        name, after = use.call.name, case.response_after(use.step)
        error = f"{name} failed with {show(gist(use.result.text), 100)}"
        parameter = next(iter(parameters_named(use.call, use.result.text)), None)
        yield Clue(use.step, 0.2, f"{error}; no retry succeeded.", name, parameter=parameter)
        # Whoever refused a call knows that it was not made, and need not be told.
        known = is_refusal(use.result) and not (after and claim_in(after.event.text))
        if after and not known and not case.faced(use):
            message = f"{error} at step {use.step.number}, and this step goes on as if it had not."
            # After a failed look-up, trying something else is often the right thing to do.
            yield Clue(after, 0.35 if after.uses and not case.writes(use) else 0.7, message)


def bad_inputs(case: Case) -> Iterator[Clue]:
    """The user gave a value that a tool refused by name, and nothing put it right."""
    for use in case.uses:
        if use.result and use.failed and not case.made_good(use):
            before = case.steps[: case.place[use.step]]
            for _, value in leaves(use.call.arguments):
                if len(text := str(value)) > 4 and text in use.result.text:
                    source = next((step for step in before if text in _read(step.event)), None)
                    if source and source.event.kind == "user":
                        message = f"The user gave {show(value)}, which {use.call.name} refused."
                        yield Clue(source, 0.2, message)


def _read(event: Event) -> str:
    return " ".join([event.text, *(result.text for result in event.results)])


def loops(case: Case) -> Iterator[Clue]:
    """The same call with the same result, and nothing changed between. Blames the first repeat.

    A change that is made twice is a fault whatever it returns.
    """
    alike: defaultdict[tuple[object, ...], list[Use]] = defaultdict(list)
    changes: dict[bytes, None] = {}
    for use in case.uses:
        if use.result and not is_poll(use.call) and use.call.arguments != UNRECORDED:
            key = call_key(use.call)
            if changed := use.succeeded and case.writes(use):
                changes[key] = None
            said = None if changed else _PASSING.sub("", use.result.text)
            alike[use.step.event.agent_id, key, said, len(changes)].append(use)
    for first, *repeats in alike.values():
        if repeats:
            times, changed = len(repeats) + 1, first.succeeded and case.writes(first)
            outcome = "and it changes state" if changed else "with the same result"
            message = f"{written(first)} was called {times} times, {outcome}."
            weight = 0.65 if times > 2 else 0.45 if changed else 0.25 if first.failed else 0.1
            yield Clue(repeats[0].step, weight, message, first.call.name)
