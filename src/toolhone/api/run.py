"""Run an agent on one task."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import Literal

from toolhone.agent.consent import Consent, Gate, User, at_terminal
from toolhone.agent.log import EventLog
from toolhone.agent.loop import run_agent
from toolhone.agent.options import MAX_STEPS, RunOptions
from toolhone.agent.result import RunResult
from toolhone.agent.setup import require_accepted
from toolhone.agent.skills import open_skills
from toolhone.core.aio import run_sync
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event
from toolhone.core.secrets import secrets_given
from toolhone.core.tools import ToolSource
from toolhone.evals.settings import secrets_of
from toolhone.models.registry import check_model, open_model
from toolhone.sources import SourceLike, open_source, parse_source

PathLike = str | os.PathLike[str]


def run(
    task: str,
    tools: SourceLike | None = None,
    *,
    skills: PathLike | Sequence[PathLike] = (),
    model: str | None = None,
    base_url: str | None = None,
    log: PathLike | None = None,
    on_event: Callable[[Event], None] = lambda event: None,
    system: str = "",
    skill_placement: Literal["end", "system"] = "end",
    max_steps: int = MAX_STEPS,
    max_tokens: int | None = None,
    max_seconds: float | None = None,
    max_output_tokens: int | None = None,
    temperature: float | None = None,
    thinking: str | int | None = None,
    allow_writes: bool = False,
    confirm: bool = True,
    ask_user: bool = False,
    answers: Sequence[str] = (),
    spawn: bool = False,
    overlay: PathLike | None = None,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> RunResult:
    """Give `task` to a model with these tools and skills.

    A tool that is not known to only read runs after a yes at the terminal or in `answers`, or with
    `allow_writes=True`, which is the same as `confirm=False`.

    A run that stops short, as at a limit, is a result with that `stop_reason`. A failure of the
    provider or of the tools' server raises `ToolhoneError`. docs/run.md describes each option.
    """
    if not task.strip():
        raise ToolhoneError("USAGE", "The task is empty.", "Say what the agent is to do.")
    if overlay and tools is None:
        raise ToolhoneError("USAGE", "There is an overlay, but no tools.", "Name their source too.")
    check_model(model, base_url)
    user = User([answers] if isinstance(answers, str) else answers, at_terminal)
    consent = Consent(everything=allow_writes or not confirm)
    options = RunOptions(
        system=system,
        skills=list(map(Path, [skills] if isinstance(skills, str | os.PathLike) else skills)),
        skill_placement=skill_placement,
        max_steps=max_steps,
        max_tokens=max_tokens,
        max_seconds=max_seconds,
        max_output_tokens=max_output_tokens,
        temperature=temperature,
        thinking=str(thinking) if thinking else None,
        allow_writes=consent.everything,
        user=user if ask_user or answers else None,
        spawn_depth=1 if spawn else 0,
    )
    open_skills(options, lambda note: None)  # a wrong path should not wait for a model to load
    secrets = secrets_given({**(env or {}), **(headers or {})})
    if tools is not None and not isinstance(tools, ToolSource):
        tools = parse_source(tools, env=env, headers=headers, timeout=timeout)
        secrets = secrets_of(tools)
        options = replace(options, first_step_only=tools.kind == "file")  # nothing to call

    async def work() -> RunResult:
        async with AsyncExitStack() as stack:
            source: ToolSource | None = None
            if tools is not None:
                source = await stack.enter_async_context(open_source(tools, isolated=True))
                source = Gate(source, consent, user)
                if overlay:
                    from toolhone.toolset.overlay import Overlay

                    source = await Overlay.read(Path(overlay)).wrap(source)
            specs = await source.list_tools() if source else []
            opened = await stack.enter_async_context(
                open_model(model, base_url, allow_writes=consent.everything)
            )
            require_accepted(opened, specs)
            with EventLog(Path(log) if log else None, on_event=on_event, secrets=secrets) as events:
                result = await run_agent(task, opened, source, options, events)
            if error := result.error:
                error.message = events.mask(error.message)
            return result

    result = run_sync(work())
    if result.error:
        raise result.error
    return result
