import logging
from pathlib import Path

import click

from toolhone.cli.options import TakesServerCommand, connection_options, overlay_option
from toolhone.cli.output import say


class _ToStderr(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


@click.command("serve", cls=TakesServerCommand)
@click.argument("source", required=False)
@click.option(
    "--http",
    metavar="[HOST:]PORT",
    help="Serve streamable HTTP at /mcp, in place of stdio. A host other than loopback needs a "
    "bearer token in TOOLHONE_TOKEN.",
)
@overlay_option
@click.option(
    "--search", is_flag=True, help="Offer search_tools and call_tool, not the whole list."
)
@click.option("--embeddings", is_flag=True, help="Search by meaning too. Needs that extra.")
@connection_options
def command(
    source: str | None,
    server_command: list[str],
    http: str | None,
    overlay: Path | None,
    search: bool,
    embeddings: bool,
    env: dict[str, str],
    headers: dict[str, str],
    timeout: float | None,
) -> int:
    """Serve a toolset, or another server through an overlay.

    SOURCE is file.py:object, module:object, kit:NAME, scripts:FOLDER, a URL, or a command after
    `--`. Another server gains validation, bounded results and errors with a next step; everything
    else passes through. Its calls may take 600 seconds unless --timeout is given.

    \b
    Example:
      toolhone serve shop.py:tools
      toolhone serve --http 8000 --overlay overlay.yaml -- python server.py
    """
    from toolhone.api.serve import serve
    from toolhone.sources import one_source

    parsed = one_source(source, server_command, env=env, headers=headers, timeout=timeout)
    log = logging.getLogger("toolhone.serve")
    log.setLevel(logging.INFO)
    log.addHandler(_ToStderr())
    log.propagate = False
    serve(parsed, http=http, overlay=overlay, search=search, embeddings=embeddings)
    return 0
