from typing import TYPE_CHECKING

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, wants_colour

if TYPE_CHECKING:
    from toolhone.sources.gather import Inputs


@click.command("diff", cls=options.TakesServerCommand)
@click.argument("sources", nargs=-1, metavar="[OLD] [NEW]")
@options.format_option("markdown", "sarif", "github")
@options.detail_option
@options.fail_on_option
@options.ignore_option
@options.input_options
def command(
    inputs: "Inputs", output_format: str, detail: str, fail_on: str | None, ignore: tuple[str, ...]
) -> int:
    """Say what changed between two versions, and whom it breaks. No tool is called.

    Each side is a source as for `check`, or `git:REV:PATH`. A command after `--` is the new side.
    With --connect the new side is the configuration's server, and the old one its saved tool list.

    \b
    Example:
      toolhone diff git:main:tools.json tools.json
      toolhone diff tools.json -- python server.py
    """
    from toolhone.api.diff import diff
    from toolhone.checks.report import CheckReport
    from toolhone.checks.selection import select_from, split
    from toolhone.core.config import load_config
    from toolhone.report.check import render
    from toolhone.report.diff import diff_markdown, diff_text

    config, detailed = load_config(inputs.config), detail == "detailed"
    # What the configuration has `check` skip must not hide a break.
    selection = select_from(config, ignore=ignore)
    selection = selection._replace(select=frozenset(), ignore=frozenset(split(ignore)))
    difference = diff(inputs, config, selection)
    report = CheckReport(difference.findings, fail_on=fail_on or "error")
    if output_format == "json":
        emit_json(difference.to_json())
    elif output_format == "markdown":
        emit(diff_markdown(difference))
    elif output_format == "text":
        emit(diff_text(difference, detailed=detailed, colour=wants_colour()))
    else:
        emit(render(report, output_format, detailed=detailed))
    return int(not report.ok)
