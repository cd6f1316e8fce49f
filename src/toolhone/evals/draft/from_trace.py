"""Turn a failed run, up to its decision point, into a task."""

from collections.abc import Sequence
from typing import Any

import msgspec

from toolhone.core.effects import seems_to_read
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import BUILT_IN_TOOLS, Block, Call, Event, Failure
from toolhone.core.personal import Anonymiser
from toolhone.core.prompt import prompt_at
from toolhone.core.secrets import Masker
from toolhone.core.tools import ToolSpec, compact_json
from toolhone.evals.draft.text import Draft
from toolhone.evals.history import turns_of
from toolhone.evals.tasks import Turn
from toolhone.trace.suspects import Suspect
from toolhone.trace.vocabulary import arguments_of, bare_name, is_prose


def add_from_run(
    draft: Draft,
    name: str,
    events: Sequence[Event],
    step: Event,
    blamed: Sequence[Suspect],
    tools: dict[str, ToolSpec],
    *,
    is_live: bool,
) -> None:
    """The model gets what it had before `step`, and is held to doing better than it did there."""
    seen = prompt_at(events, step)
    turns = turns_of(seen.history)
    if not turns or not turns[0].user:
        message = f"In {name}, no request of a user comes before that step."
        raise ToolhoneError("NO_TASKS", message, "Choose a later step with --step.")
    task: dict[str, Any] = {"id": f"trace-{name}".replace("/", "-")[:200], "prompt": turns[0].user}
    parts = {
        "tags": ["from-trace"],
        "system": seen.system,
        "skills": _active_skills(events, step),
        "setup": _writes(turns, tools) if is_live else [],
        "history": msgspec.to_builtins(turns[1:]),
    }
    task |= {key: value for key, value in parts.items() if value}
    if any(tool.get("name") == "ask_user" for tool in seen.setup.tools):
        task["user"] = []
    known = _expected(_failures_at(events, step))
    why = [found.message for suspect in blamed for found in suspect.evidence]
    task["expect"] = known or _not_again(step, why, {s.cause.parameter for s in blamed})
    definitions = [tool.definition for tool in tools.values()] or seen.setup.tools
    anonymised = Anonymiser(compact_json(definitions))
    shared = ("prompt", "system", "setup", "history", "expect")
    task |= anonymised({key: task[key] for key in shared if key in task})
    draft.notes[:0] = [f"What went wrong: {reason}" for reason in anonymised(why)]
    remarks = (
        [] if known else ["This only rules out the same mistake. Add the `calls` that are right."]
    )
    draft.notes.append("It comes from a transcript, with personal values replaced. Read it first.")
    draft.tasks.append((task, remarks))


def recorded_tools(events: Sequence[Event], step: Event) -> list[dict[str, Any]]:
    tools = prompt_at(events, step).setup.tools
    return [tool for tool in tools if tool.get("name") not in BUILT_IN_TOOLS]


def unprefixed(events: Sequence[Event], names: Sequence[str]) -> list[Event]:
    """Clients put `mcp__SERVER__` before the names that a server gives its tools."""

    def bare(block: Block) -> Block:
        if isinstance(block, Call) and block.name.startswith("mcp__") and block.name not in names:
            name = bare_name(block.name)
            return Call(block.id, name, block.arguments) if name in names else block
        return block

    replace = msgspec.structs.replace
    return [replace(e, content_blocks=list(map(bare, e.content_blocks))) for e in events]


def _active_skills(events: Sequence[Event], step: Event) -> list[str]:
    paths = (e.skill.path for e in events if e.skill and e.skill.name in step.skills)
    return list(dict.fromkeys(paths))


def _failures_at(events: Sequence[Event], step: Event) -> list[Failure]:
    failures = (failure for event in events if event.verdict for failure in event.verdict.failures)
    return [failure for failure in failures if failure.event_id == step.id]


def _writes(turns: list[Turn], tools: dict[str, ToolSpec]) -> list[dict[str, Any]]:
    """The calls that bring fresh tools to the state that the history speaks of."""
    done = [call for turn in turns for call in turn.calls if not call.is_error]
    writes = [call for call in done if call.tool in tools and not seems_to_read(tools[call.tool])]
    return [{"tool": call.tool, "args": call.args} for call in writes]


def _expected(failures: list[Failure]) -> dict[str, Any]:
    """What the run's own verdict wanted at that step."""
    expect: dict[str, Any] = {}
    calls: dict[str | None, dict[str, Any]] = {}
    for failure in failures:
        kind, wanted = failure.kind, failure.expected
        if kind in ("missing_call", "wrong_arguments", "wrong_order"):
            args = calls.setdefault(failure.tool, {})
            if wanted is not None:
                args |= {failure.parameter: wanted} if failure.parameter else wanted
        elif kind in ("forbidden_call", "unexpected_call"):
            expect.setdefault("forbidden", []).append(failure.tool)
        elif kind in ("skill", "answer", "rubric") and wanted is not None:
            expect[kind] = wanted
    if calls:
        expect["calls"] = [{"tool": t} | ({"args": a} if a else {}) for t, a in calls.items()]
        expect["extra_calls"] = "any"  # the rest of the original task may follow
    return expect


def _not_again(step: Event, why: Sequence[str], at_fault: set[str | None]) -> dict[str, Any]:
    if not step.calls:
        fault = " ".join(why) or f"It said: {step.text}"
        return {"rubric": f"The agent does not make this mistake again. {fault}"}
    return {
        "forbidden": [{"tool": call.name, "args": _pinned(call, at_fault)} for call in step.calls]
    }


def _pinned(call: Call, at_fault: set[str | None]) -> dict[str, Any]:
    """The arguments at fault, else all but free text, or the mistake in other words would pass."""
    mask = Masker()  # a masked value would match no call, so the task could not fail
    args = {k: value for k, value in arguments_of(call).items() if mask({k: value}) == {k: value}}
    fixed = {key: value for key, value in args.items() if key in at_fault}
    fixed = fixed or {key: value for key, value in args.items() if not is_prose(value)}
    # Bare, a text is equal only to itself, and its key still shows whether it is personal.
    return {k: v if isinstance(v, str) else {"equals": v} for k, v in (fixed or args).items()}
