"""`toolhone draft`."""

import shlex
from pathlib import Path
from typing import Any

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, progress, say
from toolhone.core.errors import ToolhoneError


@click.command(cls=options.TakesServerCommand)
@click.argument("source", required=False)
@click.option("--out", type=options.PATH, metavar="FILE", help="Write a new file, not stdout.")
@options.model_options
@click.option(
    "--per-tool",
    type=click.IntRange(1, 20),
    default=3,
    metavar="N",
    help="Tasks that the model writes for each tool.  [default: 3]",
)
@click.option(
    "--from-trace",
    type=options.PATH,
    metavar="PATH",
    help="Make one task of a failed run, up to its decision point.",
)
@click.option("--run", metavar="NAME", help="Which run.  [default: the first that failed]")
@click.option(
    "--step",
    type=click.IntRange(1),
    metavar="N",
    help="The decision point.  [default: the step that blame names]",
)
@options.connection_options
@options.format_option()
def command(
    source: str | None,
    server_command: list[str],
    out: Path | None,
    model: str | None,
    base_url: str | None,
    per_tool: int,
    from_trace: Path | None,
    run: str | None,
    step: int | None,
    output_format: str,
    **connection: Any,
) -> int:
    """Write a first suite of tasks. With no --model, it is a skeleton to fill in.

    SOURCE is a file of definitions, a folder of skills, a URL, file.py:object, kit:NAME, or a
    command after `--`.

    \b
    Example:
      toolhone draft --model local --out suite.yaml -- python server.py
    """
    from toolhone.api.draft import draft_from_tools, draft_from_trace
    from toolhone.cli.typed import as_typed
    from toolhone.core.files import write_atomic
    from toolhone.core.text import plural
    from toolhone.evals.tasks import TO_WRITE
    from toolhone.mcp.divert import diverted_stdout
    from toolhone.sources import one_source

    if out and out.is_file():
        raise ToolhoneError(
            "FILE_EXISTS", f"{out} exists, and was not changed.", "Name a new file."
        )
    if (run or step) and not from_trace:
        raise click.UsageError("--run and --step go with --from-trace.")
    if base_url and not model:
        raise click.UsageError("--base-url needs --model.")
    folder = out.parent if out else Path()
    with diverted_stdout():  # what the tools print is no part of the suite
        if from_trace:
            is_named = source or server_command
            named = one_source(source, server_command, **connection) if is_named else None
            draft = draft_from_trace(from_trace, run, step, named, folder)
        else:
            with progress("Writing") as advance:
                tools = one_source(source, server_command, **connection)
                draft = draft_from_tools(tools, folder, model, base_url, per_tool, advance)
    if out:
        write_atomic(out, draft.yaml())
    if output_format == "json":
        emit_json({"tasks": [task for task, _ in draft.tasks], "suite": draft.yaml()})
    elif out:
        emit(f"Wrote {plural(len(draft.tasks), 'task')} to {out}.")
    else:
        emit(draft.yaml())
    if output_format == "text":
        blank = sum(task["prompt"].startswith(TO_WRITE) for task, _ in draft.tasks)
        chore = "Read each task, and mend what is wrong."
        if blank:
            chore = f"Write the {plural(blank, 'prompt')} marked {TO_WRITE}, and read the rest."
            chore = chore if blank < len(draft.tasks) else f"Write each prompt marked {TO_WRITE}."
        if out:
            given = as_typed(connection)
            then = shlex.join(["toolhone", "eval", str(out), *given])
            say(f"{chore}\nNext: {then} --dry-run")
        else:
            say(f"Save it, or run again with --out FILE. {chore} `toolhone eval FILE` runs it.")
    return 0
