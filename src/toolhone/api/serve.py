"""`connect` and `serve`."""

import logging
import os
from collections.abc import AsyncIterator, Collection, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolhone.core.aio import run_sync
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import plural
from toolhone.core.toolfiles import no_tools
from toolhone.core.tools import (
    ToolCrashError,
    ToolResult,
    ToolSource,
    ToolSpec,
    Wrapper,
    server_info,
)
from toolhone.mcp.divert import diverted_stdin, diverted_stdout
from toolhone.sources import SourceLike, open_source, parse_source
from toolhone.sources.opening import Definitions
from toolhone.toolset.errors import ToolError

if TYPE_CHECKING:
    from mcp.server import Server

    from toolhone.mcp.proxy import Proxy
    from toolhone.toolset.ranking import Method

_log = logging.getLogger("toolhone.serve")


def connect(
    source: SourceLike,
    *,
    overlay: str | Path | None = None,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> AbstractAsyncContextManager[ToolSource]:
    """`async with connect(["python", "server.py"]) as tools:` gives `list_tools` and `call`.

    Args:
        source: A URL, `file.py:object`, `kit:NAME`, a path, or a command as a list of words.
        overlay: See the tools through this overlay file.
        env: Variables for a server that is started.
        headers: Sent to an HTTP server.
        timeout: Seconds to wait for each answer.
    """
    if not isinstance(source, ToolSource):
        source = parse_source(source, env=env, headers=headers, timeout=timeout)
    return open_source(source, overlay)


def serve(
    source: SourceLike,
    *,
    http: int | str | None = None,
    token: str | None = None,
    overlay: str | Path | None = None,
    search: bool = False,
    embeddings: bool = False,
) -> None:
    """Serve any source as an MCP server, until stdin closes or the process is interrupted.

    Args:
        source: A Toolset, or anything that `connect` takes.
        http: Serve HTTP on this port of loopback, or on `HOST:PORT`, in place of stdio.
        token: The bearer token that HTTP clients must send; by default, `TOOLHONE_TOKEN`.
        overlay: Change the tools by this overlay file.
        search: Offer `search_tools` and `call_tool` in place of the list.
        embeddings: Search by meaning too. It implies `search`, and needs that extra.
    """
    method: Method | None = "embeddings" if embeddings else "keywords" if search else None

    async def over_stdio() -> None:
        with diverted_stdin() as stdin, diverted_stdout() as stdout:
            async with _server(source, overlay, method) as (server, proxy):
                from toolhone.mcp.stdio import serve_stdio

                await serve_stdio(server, stdin, stdout, modern=not proxy or proxy.knows_modern)

    async def over_http() -> None:
        from toolhone.mcp.http import TOKEN_VARIABLE, listen, serve_http

        secret = (token or os.environ.get(TOKEN_VARIABLE, "")).strip()
        with listen(str(http), secret) as listener:
            async with _server(source, overlay, method) as (server, proxy):
                await serve_http(server, listener, secret, proxy.client_listens if proxy else None)

    run_sync(over_stdio() if http is None else over_http())


@asynccontextmanager
async def _server(
    source: SourceLike, overlay_file: str | Path | None, search: "Method | None"
) -> AsyncIterator[tuple["Server[Any]", "Proxy | None"]]:
    from toolhone.mcp.connection import Connection
    from toolhone.toolset.guarded import Guarded
    from toolhone.toolset.overlay import Overlay
    from toolhone.toolset.toolset import Toolset

    overlay = Overlay.read(Path(overlay_file)) if overlay_file else None

    async def wrap(origin: ToolSource) -> ToolSource:
        is_server = isinstance(origin, Connection)
        tools = _Upstream(origin) if is_server else origin
        tools = await overlay.wrap(tools) if overlay else tools
        tools = tools if isinstance(origin, Toolset) else Guarded(tools, unlisted=is_server)
        if search:
            from toolhone.toolset.search import Searchable

            tools = Searchable(tools, search)
        return tools

    async with open_source(source, served=True) as origin:
        count = len(await origin.list_tools())
        if not count and not isinstance(origin, Connection):  # a server has more than tools
            raise no_tools("The source has no tools to serve.")
        tools = await wrap(origin)
        await tools.list_tools()
        info = server_info(origin)
        name = info.name or "toolhone"
        _log.info("Serving %s of %s.", plural(count, "tool"), name)
        if isinstance(origin, Definitions):
            _log.warning("They come from a file, so they can be listed and searched, but not run.")
        if not isinstance(origin, Connection):
            from toolhone.mcp.server import build_server

            yield build_server(tools, name, info.instructions), None
            return
    # That first connection has found what is wrong before any client comes. It is now closed.
    from toolhone.mcp.proxy import Proxy

    proxy = Proxy(origin, wrap)
    try:
        yield proxy.server, proxy
    finally:
        await proxy.close()


class _Upstream(Wrapper):
    """A broken connection, in words for the model. The operator gets the details in the log."""

    _reads: Collection[str] = ()

    async def list_tools(self) -> Sequence[ToolSpec]:
        listed = await self._source.list_tools()
        self._reads = {tool.name for tool in listed if tool.effect == "read"}
        return listed

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        try:
            return await self._source.call(name, arguments)
        except ToolhoneError as error:
            _log.error("%s", error)
            raise _for_model(error, safe=name in self._reads) from None


def _for_model(error: ToolhoneError, safe: bool) -> ToolError:
    if error.code == "SERVER_REFUSED":
        message = "The server behind this tool refused the credentials. Nothing was run."
        fix = "Tell the user to sign in again or renew the token."
        return ToolError(message, fix=fix, code=error.code, severity="fatal")
    what = {
        "SERVER_TIMEOUT": "did not answer in time",
        "SERVER_EXITED": "stopped during the call",
        "SERVER_ERROR": "failed during the call",
        "SERVER_BUSY": "is busy or down",
    }.get(error.code, "could not be reached")
    effect = "" if safe else " The call may or may not have taken effect."
    if isinstance(error, ToolCrashError):
        effect += " It may be restarted for the next call, and then loses what it held in memory."
    return ToolError(
        f"The server behind this tool {what}.{effect}",
        fix="Wait and call again. If that fails too, try other arguments or tell the user."
        if safe
        else "Check whether the change was made, and call again only if it was not.",
        code=error.code,
        retryable=safe,
    )
