from pathlib import Path

import click

from toolhone.cli.options import (
    TakesServerCommand,
    connection_options,
    format_option,
    overlay_option,
)
from toolhone.cli.output import emit, emit_json


@click.command("call", cls=TakesServerCommand)
@click.argument("words", nargs=-1, metavar="[SOURCE] TOOL [NAME=VALUE]...")
@overlay_option
@format_option()
@connection_options
def command(
    words: tuple[str, ...],
    server_command: list[str],
    overlay: Path | None,
    output_format: str,
    env: dict[str, str],
    headers: dict[str, str],
    timeout: float | None,
) -> int:
    """Call one tool and show what a model would get, with its token count.

    A value is text where the schema allows text, and JSON elsewhere. NAME:=JSON is always JSON.
    The exit status is 1 if the tool answers with an error.

    \b
    Example:
      toolhone call shop.py:tools get_price item=tea
      toolhone call git_log repo_path=. max_count=3 -- mcp-server-git
    """
    from toolhone.api.call import call
    from toolhone.report.call import call_json, call_text
    from toolhone.sources import one_source

    if len(words) < (1 if server_command else 2):
        raise click.UsageError("Name the source and the tool to call.", click.get_current_context())
    source, name, *pairs = ("", *words) if server_command else words
    server = one_source(source, server_command, env=env, headers=headers, timeout=timeout)
    result = call(server, name, pairs, overlay)
    if output_format == "json":
        emit_json(server.mask(call_json(result)))
    else:
        emit(server.mask(call_text(result)))
    return int(result.is_error)
