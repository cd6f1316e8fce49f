from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, progress, wants_colour

if TYPE_CHECKING:
    from toolhone.sources.gather import Inputs


@click.command("probe", cls=options.TakesServerCommand)
@click.argument(
    "sources", required=False, metavar="[SOURCE]", callback=lambda _, __, one: [one] if one else []
)
@options.repeatable(
    "--allow", metavar="NAME", help="Also call this tool, though it may write; takes `get_*`."
)
@options.only_option
@click.option("--samples", type=options.PATH, metavar="FILE", help="Valid arguments to start from.")
@options.dry_run_option
@options.ignore_option
@options.overlay_option
@options.format_option("markdown", "sarif", "github")
@options.detail_option
@options.fail_on_option
@options.input_options
def command(
    inputs: "Inputs",
    ignore: tuple[str, ...],
    output_format: str,
    detail: str,
    fail_on: str | None,
    allow: tuple[str, ...],
    only: tuple[str, ...],
    samples: Path | None,
    dry_run: bool,
) -> int:
    """Call a server's tools to see how they really fail.

    Each tool that is marked read-only gets valid arguments, then wrong ones of several kinds.
    SOURCE is a URL, file.py:object, kit:NAME, scripts:FOLDER, or a command after `--`.

    \b
    Example:
      toolhone probe -- mcp-server-git --repository .
      toolhone probe --allow delete_note --dry-run -- python server.py
    """
    from toolhone.api.probe import ProbeOptions, probe
    from toolhone.checks.selection import select_from
    from toolhone.cli.typed import again
    from toolhone.core.aio import run_sync
    from toolhone.core.config import load_config
    from toolhone.core.text import printable
    from toolhone.mcp.divert import diverted_stdout
    from toolhone.report.check import render as render_findings
    from toolhone.report.probe import render

    config, detailed = load_config(inputs.config), detail == "detailed"
    source = inputs.only_source(config)
    # `select` in the configuration names what `check` should run.
    selection = select_from(config, ignore=ignore, fail_on=fail_on)._replace(select=frozenset())
    chosen = ProbeOptions(allow=allow, only=only, samples=samples, dry_run=dry_run)
    with diverted_stdout(), progress("Probing") as on_progress:
        report = run_sync(probe(source, inputs, selection, chosen, on_progress))
    if output_format == "json":
        emit_json(report.to_json())
    elif output_format != "text" and not report.dry_run:
        emit(render_findings(report.checked, output_format, detailed=detailed, colour=False))
    else:
        emit(render(report, source, detailed=detailed, colour=wants_colour()))
        if report.dry_run and source.kind != "file":
            emit(printable(f"Next: {again(without=['dry_run'])}"))
    return int(not report.checked.ok)
