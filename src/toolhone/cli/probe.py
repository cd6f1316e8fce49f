from pathlib import Path
from typing import Any

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, progress, wants_colour


@click.command("probe", cls=options.TakesServerCommand)
@click.argument("source", required=False)
@click.option(
    "--allow",
    multiple=True,
    metavar="NAME",
    help="Also call this tool, though it is not marked read-only. Repeatable; takes patterns.",
)
@click.option("--only", multiple=True, metavar="NAME", help="Probe only this tool. Repeatable.")
@click.option("--samples", type=options.PATH, metavar="FILE", help="Valid arguments to start from.")
@click.option("--dry-run", is_flag=True, help="List the calls, and make none.")
@click.option("--ignore", multiple=True, metavar="RULE", help="Leave out a rule or a category.")
@options.overlay_option
@options.format_option()
@options.detail_option
@options.fail_on_option
@options.connection_options
def command(
    source: str | None,
    server_command: list[str],
    allow: tuple[str, ...],
    only: tuple[str, ...],
    samples: Path | None,
    dry_run: bool,
    ignore: tuple[str, ...],
    overlay: Path | None,
    output_format: str,
    detail: str,
    fail_on: str | None,
    **settings: Any,
) -> int:
    """Call a server's tools to see how they really fail.

    Each tool that is marked read-only gets valid arguments, then missing, mistyped, out-of-range
    and non-existent ones. SOURCE is a URL, file.py:object, kit:NAME, or a command after `--`.

    \b
    Example:
      toolhone probe -- mcp-server-git --repository .
      toolhone probe --allow delete_note --dry-run -- python server.py
    """
    from toolhone.api.probe import probe
    from toolhone.checks.selection import select_from, split
    from toolhone.cli.typed import again
    from toolhone.core.aio import run_sync
    from toolhone.core.config import load_config
    from toolhone.core.text import printable
    from toolhone.mcp.divert import diverted_stdout
    from toolhone.report.probe import render
    from toolhone.sources import one_source

    parsed = one_source(source, server_command, **settings)
    # `select` in the configuration names what `check` should run.
    selection = select_from(load_config(), ignore=ignore, fail_on=fail_on)
    selection = selection._replace(select=frozenset())
    with diverted_stdout(), progress("Probing") as on_progress:
        work = probe(
            parsed,
            selection,
            allow=split(allow),
            only=split(only),
            samples=samples,
            overlay=overlay,
            dry_run=dry_run,
            on_progress=on_progress,
        )
        report = run_sync(work)
    if output_format == "json":
        emit_json(report.to_json())
    else:
        emit(render(report, parsed, detailed=detail == "detailed", colour=wants_colour()))
        if dry_run and parsed.kind != "file":
            emit(printable(f"Next: {again(without=['dry_run'])}"))
    return int(not report.checked.ok)
