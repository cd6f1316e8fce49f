"""Calls that were invalid, failed or went round in a circle, and what was said about them."""

import re
from collections import defaultdict
from collections.abc import Iterator

from toolhone.core.text import shorten, show
from toolhone.trace.case import Case, Fact, written
from toolhone.trace.error_text import error_line, is_refusal, parameters_named
from toolhone.trace.outline import Step, Use
from toolhone.trace.vocabulary import CORRECTION, POLLS, UNRECORDED, call_key, claim_in, leaves

# What differs between two results that say the same: times, durations and request ids.
_PASSING = re.compile(
    r"\d\d:\d\d:\d\d[\d.]*|\b[\d.]+ ?(?:ms|s|seconds)\b"
    r"|(?i:(?:request|chunk|trace)[ _]?(?:id)?\W+[\w-]+)"
)


def invalid_calls(case: Case) -> Iterator[Fact]:
    """Arguments that break the tool's schema. That proves the step if the agent then gave up."""
    from toolhone.core.validation import InvalidSchemaError, Validator  # slow to load

    for use in case.uses:
        name, arguments = use.call.name, use.call.arguments
        if not (tool := case.tool(name)) or arguments == UNRECORDED:
            continue
        try:
            violations = Validator(tool.input_schema, whole="Its input").violations(arguments)
        except InvalidSchemaError:
            continue
        for found in violations[:1]:
            proves = case.was_given_up(use)
            parameter = str(found.at[0]) if found.at else None
            message = f"{name}: {found.message}"
            yield Fact("invalid_call", use.step, message, proves, name, parameter=parameter)


def _lasting_errors(case: Case) -> Iterator[tuple[Use, str]]:
    for use in case.uses:
        if use.result and use.failed and not case.was_retried(use):
            yield use, f"{use.call.name} failed with {show(error_line(use.result.text), 100)}"


def ignored_errors(case: Case) -> Iterator[Fact]:
    """A step that carries on in silence. Reporting success after a failed change proves it."""
    for use, error in _lasting_errors(case):
        after = case.response_after(use.step)
        if not (after and use.result) or case.acknowledged(use):
            continue
        claim = claim_in(after.event.text)
        # Whoever refused a call knows that it was not made, and need not be told.
        if claim or not is_refusal(use.result):
            others = any(o.succeeded and case.may_write(o) for o in use.step.uses)
            proves = bool(claim) and case.may_write(use) and not others
            said = f"says {show(claim, 100)}" if claim else "does not mention it"
            message = f"{error} at step {use.step.number}, and this step {said}."
            yield Fact("ignored_error", after, message, proves)


def failed_calls(case: Case) -> Iterator[Fact]:
    """Errors that no retry put right, and the user's turn where a refused value came from."""
    for use, error in _lasting_errors(case):
        text, name = use.result.text if use.result else "", use.call.name
        parameter = next(iter(parameters_named(use.call, text)), None)
        message = f"{error}; no retry succeeded."
        yield Fact("failed_call", use.step, message, tool=name, parameter=parameter)
        for _, value in leaves(use.call.arguments):
            is_named = len(str(value)) > 4 and (str(value) in text or "not found" in text[:200])
            source = _first_with(case, str(value), use.step) if is_named else None
            if source and source.event.kind == "user":
                yield Fact("bad_input", source, f"The user gave {show(value)}, and then {error}.")


def _first_with(case: Case, text: str, before: Step) -> Step | None:
    for step in case.steps[: case.place[before]]:
        if text in step.event.text or any(text in result.text for result in step.event.results):
            return step
    return None


def loops(case: Case) -> Iterator[Fact]:
    """The same call with the same result and nothing changed between, or one change made twice."""
    alike: defaultdict[tuple[object, ...], list[Use]] = defaultdict(list)
    changes: set[bytes] = set()
    for use in case.uses:
        if use.result and use.call.name not in POLLS and use.call.arguments != UNRECORDED:
            key = call_key(use.call)
            if changed := use.succeeded and case.writes(use):
                changes.add(key)
            said = None if changed else _PASSING.sub("", use.result.text)
            alike[use.step.event.agent_id, key, said, len(changes)].append(use)
    for first, *repeats in alike.values():
        changed = first.succeeded and case.writes(first)
        if len(repeats) > 1 or (repeats and (changed or first.failed)):
            outcome = "and it changes state" if changed else "with the same result"
            message = f"{written(first)} was called {len(repeats) + 1} times, {outcome}."
            yield Fact("loop", repeats[0].step, message, tool=first.call.name)


def empty_claims(case: Case) -> Iterator[Fact]:
    """The agent says that it changed something, and no call since the user spoke did."""
    acted = ever_acted = False
    told: list[str] = []
    for step in case.steps:
        claim = claim_in(step.event.text) if step.event.kind == "assistant" else None
        if claim and not acted and not step.uses and claim not in told:
            when = " in this turn" if ever_acted else ""
            message = f"It says {show(claim, 100)}, and no call{when} changed anything."
            yield Fact("empty_claim", step, message)
        told += [claim] if claim else []
        did = any(not use.failed and case.may_write(use) for use in step.uses)
        acted = (acted or did) and step.event.kind != "user"
        ever_acted |= did


def corrections(case: Case) -> Iterator[Fact]:
    """The user objects. That points at the last change of the turn, or else at what was said."""
    turn: list[Step] = []
    for step in case.steps:
        if step.event.kind == "assistant":
            turn.append(step)
        elif step.event.kind == "user":
            if turn and CORRECTION.search(step.event.text[:400]):
                changes = [use for done in turn for use in done.uses if case.writes(use)]
                message = f"The user objects at step {step.number}: {shorten(step.event.text, 120)}"
                at, tool = (
                    (changes[-1].step, changes[-1].call.name) if changes else (turn[-1], None)
                )
                yield Fact("correction", at, message, tool=tool)
            turn = []
