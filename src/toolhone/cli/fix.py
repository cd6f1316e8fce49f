import sys
from typing import TYPE_CHECKING

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, say
from toolhone.core.files import has_terminal
from toolhone.core.text import printable

if TYPE_CHECKING:
    from toolhone.edit.changes import Change
    from toolhone.sources.gather import Inputs


@click.command("fix", cls=options.TakesServerCommand)
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option("--apply", is_flag=True, help="Write the patch, and prove it on the server.")
@options.overlay_option
@click.option("--build", default="", metavar="COMMAND", help="Run this before each start.")
@click.option("--unsafe", is_flag=True, help="Also narrow inputs beyond what the text promises.")
@click.option("--yes", "-y", is_flag=True, help="Write a review's edits without asking.")
@options.select_option
@options.ignore_option
@options.only_option
@options.format_option()
@options.input_options
def command(
    inputs: "Inputs",
    apply: bool,
    build: str,
    unsafe: bool,
    yes: bool,
    select: tuple[str, ...],
    ignore: tuple[str, ...],
    only: tuple[str, ...],
    output_format: str,
) -> int:
    """Turn the edits of the rules, a review and an overlay into a patch for your source.

    With --apply, the server is started again, and a change stays only if its tool list shows
    that change and nothing else. It exits 1 if a change had to be undone.

    \b
    Example:
      toolhone fix -- python server.py
      toolhone fix --apply --build "npm run build" -- node dist/index.js
    """
    from toolhone.api.fix import FixOptions, run_fix
    from toolhone.report.fix import summary

    def approve(change: "Change") -> bool:
        if yes or not has_terminal():
            return yes
        say(f"A model proposes: {change.instruction}")
        return click.confirm("Write it?", err=True)

    repairs = run_fix(inputs, FixOptions(apply, unsafe, build, select, ignore, only, approve))
    if output_format == "json":
        emit_json(repairs.to_json())
    else:
        patch = repairs.patch
        if sys.stdout.isatty():  # elsewhere it must stay exact, to be applied
            patch = printable(patch.replace("\r\n", "\n"))
        emit("\n".join(filter(None, [patch, summary(repairs)])))
    return 0 if repairs.ok else 1
