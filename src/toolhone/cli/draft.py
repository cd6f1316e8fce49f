import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolhone.cli import options
from toolhone.cli.asking import asking_options, chosen_parts, emit_briefs, part_option
from toolhone.cli.output import emit, emit_json, progress, say
from toolhone.core.asking import Asking
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import listing, plural

if TYPE_CHECKING:
    from toolhone.evals.draft.text import Draft
    from toolhone.sources.gather import Inputs


@click.command("draft", cls=options.TakesServerCommand)
@click.argument("sources", nargs=-1, metavar="[SOURCE]")
@click.option("--out", type=options.PATH, metavar="FILE", help="Write a new file, not stdout.")
@asking_options
@part_option
@click.option(
    "--per-tool",
    type=click.IntRange(1, 20),
    default=3,
    metavar="N",
    help="Tasks to ask for, for each tool.  [default: 3]",
)
@click.option(
    "--from-trace",
    type=options.PATH,
    metavar="PATH",
    help="Make one task of a failed run, up to its decision point.",
)
@options.run_option
@options.step_option
@options.format_option()
@options.input_options
def command(
    inputs: "Inputs",
    out: Path | None,
    asking: Asking,
    part: int | None,
    per_tool: int,
    from_trace: Path | None,
    run_name: str | None,
    step: int | None,
    output_format: str,
) -> int:
    """Have a first suite of tasks written, and checked against the schemas.

    With none of --model, --brief and --replies, it is a skeleton to fill in. SOURCE is a file of
    definitions, a folder of skills, a URL, file.py:object, kit:NAME, or a command after `--`.
    --from-trace takes the first run that failed and the step that is blamed, unless you name them.

    \b
    Example:
      toolhone draft --model agent:codex --out suite.yaml -- python server.py
    """
    from toolhone.api.draft import Drafting, draft_from_trace
    from toolhone.core.config import load_config
    from toolhone.mcp.divert import diverted_stdout

    if out and out.is_file():
        message = f"{out} exists, and was not changed."
        raise ToolhoneError("FILE_EXISTS", message, "Name a new file, or remove that one first.")
    if (run_name or step) and not from_trace:
        raise click.UsageError("--run and --step go with --from-trace.")
    if part and not asking.brief:
        raise click.UsageError("--part goes with --brief. Give all the replies together.")
    if from_trace and (asking.brief or asking.replies):
        raise click.UsageError("--from-trace asks no questions, so it has no brief or replies.")
    folder, config = out.parent if out else Path(), load_config(inputs.config)
    with diverted_stdout():  # what the tools print is no part of the suite
        if from_trace:
            source = inputs.only_source(config) if inputs.sources or inputs.connect else None
            draft = draft_from_trace(from_trace, run_name, step, source, folder)
        else:
            drafting = Drafting(inputs.only_source(config), folder, per_tool)
            if asking.model or asking.replies:
                with progress("Writing") as advance:
                    draft = drafting.written(asking, advance)
            elif not asking.brief:
                draft = drafting.skeleton()
    if asking.brief:
        emit_briefs(chosen_parts(drafting.briefs(), part), output_format)
    else:
        _deliver(draft, out, output_format)
    return 0


def _deliver(draft: "Draft", out: Path | None, output_format: str) -> None:
    from toolhone.cli.typed import as_typed
    from toolhone.core.files import write_atomic
    from toolhone.evals.tasks import TO_WRITE

    tasks = [task for task, _ in draft.tasks]
    if out:
        write_atomic(out, draft.yaml())
    if output_format == "json":
        left_out = {"dropped": draft.dropped, "untested": draft.untested}
        emit_json({"tasks": tasks, "suite": draft.yaml(), **left_out})
        return
    emit(f"Wrote {plural(len(tasks), 'task')} to {out}." if out else draft.yaml())
    if draft.dropped:
        say("\n- ".join([f"Dropped {plural(len(draft.dropped), 'task')}:", *draft.dropped]))
    if draft.untested:
        say(f"No task needs {listing(draft.untested, 'or', most=20)}.")
    chore = "Read each task, and fix what is wrong."
    if any(task["prompt"].startswith(TO_WRITE) for task in tasks):
        chore = f"Write each prompt marked {TO_WRITE}, or have them written: --model agent:codex."
    if out:
        then = shlex.join(["toolhone", "eval", str(out), *as_typed(["env", "headers", "timeout"])])
        say(f"{chore}\nNext: {then} --dry-run")
    else:
        say(f"Save it, or run again with --out FILE. {chore} `toolhone eval FILE` runs it.")
