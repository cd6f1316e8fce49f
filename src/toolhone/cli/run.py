import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, say, wants_colour
from toolhone.core.text import printable

if TYPE_CHECKING:
    from toolhone.core.events import Event


class _Settings(TypedDict):
    """The options that `toolhone.run` takes as they are."""

    skills: tuple[Path, ...]
    model: str | None
    base_url: str | None
    temperature: float | None
    thinking: str | None
    max_output_tokens: int | None
    skill_placement: Literal["end", "system"]
    system: str
    max_tokens: int | None
    max_seconds: float | None
    allow_writes: bool
    ask_user: bool
    answers: tuple[str, ...]
    spawn: bool
    overlay: Path | None
    env: dict[str, str]
    headers: dict[str, str]
    timeout: float | None


@click.command("run", cls=options.TakesServerCommand)
@click.argument("task")
@options.tools_option(multiple=True)
@options.skill_option
@options.model_options
@options.request_options
@options.placement_option
@click.option(
    "--system", default="", metavar="TEXT", help="A system prompt. There is none by default."
)
@click.option(
    "--max-steps", type=options.COUNT, metavar="N", help="The most model calls.  [default: 30]"
)
@options.max_tokens_option
@click.option("--max-seconds", type=options.SECONDS, metavar="SECONDS", help="The time limit.")
@options.allow_writes_option("--yes", "-y")
@click.option("--ask-user", is_flag=True, help="Give the model an `ask_user` tool.")
@options.repeatable(
    "--answer",
    "answers",
    metavar="TEXT",
    help="Answer the next question or confirmation; implies --ask-user.",
)
@click.option("--spawn", is_flag=True, help="Let the agent hand tasks to sub-agents.")
@click.option(
    "--log",
    type=options.PATH,
    metavar="FILE",
    help="The event log.  [default: under .toolhone/runs]",
)
@options.overlay_option
@options.connection_options
@options.format_option()
def command(
    task: str,
    tools: tuple[str, ...],
    server_command: list[str],
    log: Path | None,
    output_format: str,
    max_steps: int | None,
    **settings: Unpack[_Settings],
) -> int:
    """Run an agent on one task, and show each step. It asks before a call that may write.

    The default model is small, runs on this machine and needs no key. It is a fair test of the
    first call, but not of work that takes several steps.

    \b
    Example:
      toolhone run "Add a to-do: buy milk" --tools planner/v2.py:tools
      toolhone run "What changed?" --model agent:codex -- python server.py
    """
    sources: list[str | list[str]] = [*tools, *filter(None, [server_command])]
    if len(sources) > 1:
        raise click.UsageError("A run takes one source of tools: --tools, or a command after `--`.")
    from toolhone.agent.options import MAX_STEPS
    from toolhone.agent.result import RunResult, Stop
    from toolhone.api.run import run
    from toolhone.mcp.divert import diverted_stdout
    from toolhone.report.run import Steps, ending_lines

    log = log or Path(".toolhone/runs", f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl")
    steps, seen = Steps(wants_colour() and sys.stderr.isatty()), list["Event"]()

    def show(event: "Event") -> None:
        seen.append(event)
        # Losing the display is no reason to stop an agent between two writes.
        with suppress(OSError):
            for line in steps.lines(event):
                print(line, file=sys.stderr, flush=True)

    source, max_steps = sources[0] if sources else None, max_steps or MAX_STEPS
    try:
        with diverted_stdout():  # what a tool prints is not the answer
            run(task, source, log=log, on_event=show, max_steps=max_steps, **settings)
    except KeyboardInterrupt:
        if not RunResult(seen).stop_reason:
            raise
    result = RunResult(seen)  # with its secrets masked
    if output_format == "json":
        emit_json(result.to_json() | {"log": str(log)})
    elif result.answer.strip():
        emit(printable(result.answer.strip()))
    sys.stdout.flush()
    say("\n".join(ending_lines(result, str(log))))
    statuses = {Stop.DONE: 0, Stop.FIRST_STEP: 0, Stop.INTERRUPTED: 130}
    return statuses.get(Stop(result.stop_reason), 1)
