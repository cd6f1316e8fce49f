"""A live MCP server as a `ToolSource`."""

import asyncio
import logging
from collections.abc import Mapping
from typing import Any, Self

from toolhone.core.documents import depth_exceeds, too_deep
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import shorten, show
from toolhone.core.tools import Origin, ServerInfo, ToolCrashError, ToolResult, ToolSpec
from toolhone.mcp.address import Address
from toolhone.mcp.link import Json, Link, RpcError

MAX_PAGES = 2_000
MAX_TOOLS = 100_000
RESTART_SECONDS = 30  # it has started once, so a short time-out for calls must not lose it
METHOD_NOT_FOUND = -32601
ERROR = "toolhone/error"  # where a served Toolset puts the facts of a failure

_log = logging.getLogger("toolhone.serve")


class Connection:
    """A server that dies fails the requests in flight, and is started again for the next one.

    No request is ever sent twice.
    """

    _link: Link

    def __init__(self, address: Address, timeout: float, call_timeout: float) -> None:
        self.address = address
        self._timeout = timeout
        self._call_timeout = call_timeout
        self._legacy = False
        self._listed = False
        self._changes = 0  # of the tool list, in earlier lives
        self._timed_out = False
        self._reviving = asyncio.Lock()

    async def __aenter__(self) -> Self:
        try:
            await self._open(self._timeout)
        except ToolhoneError as error:
            if error.code != "SERVER_EXITED":
                raise
            self._legacy = True  # some old servers exit on the new era's greeting
            await self._open(self._timeout)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._link.close()

    @property
    def info(self) -> ServerInfo:
        said = self._link.session.server_info
        return ServerInfo(
            self.name,
            said.version if said else "",
            self.instructions,
            self.protocol_version,
            tuple(self.noise),
            self._changes + self._link.list_changes,
        )

    @property
    def name(self) -> str:
        info = self._link.session.server_info
        return info.name if info else ""

    @property
    def instructions(self) -> str:
        return self._link.session.instructions or ""

    @property
    def protocol_version(self) -> str:
        return self._link.session.protocol_version or ""

    @property
    def capabilities(self) -> set[str]:
        declared = self._link.session.server_capabilities
        return set(declared.model_dump(exclude_none=True)) if declared else set()

    @property
    def noise(self) -> list[str]:
        """Lines on the server's stdout that were not JSON-RPC."""
        return self._link.wire.noise

    async def list_tools(self) -> list[ToolSpec]:
        """Every page's tools, malformed ones included."""
        entries = await self._list(await self._live())
        if depth_exceeds(entries):
            raise too_deep(f"The tool list of `{self.address.label}`")
        return [
            ToolSpec(
                entry if isinstance(entry, dict) else {}, Origin(self.address.label, "mcp", entry)
            )
            for entry in entries
        ]

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        try:
            reply = await self.request("tools/call", {"name": name, "arguments": dict(arguments)})
        except RpcError as error:
            if isinstance(error.data, dict) and ERROR in error.data:
                return _result({"content": error.message, "isError": True, "_meta": error.data})
            more = f" {show(error.data, 2000)}" if error.data else ""
            text = f"MCP error {error.code}: {error.message}{self.address.mask(more)}"
            return ToolResult.of_error("PROTOCOL_ERROR", text)
        except ValueError as error:  # such as a lone surrogate, which UTF-8 cannot carry
            text = f"The arguments could not be sent: {shorten(str(error), 200)}. Send plain JSON."
            return ToolResult.of_error("INVALID_PARAMS", text)
        return _result(reply)

    async def request(self, method: str, params: Json) -> Json:
        """Any request's result, as it was sent. A JSON-RPC error raises `RpcError`."""
        link = await self._live()
        if not self._listed and method == "tools/call" and isinstance(self.address.target, str):
            await self._list(link)  # a definition may ask for arguments as HTTP headers
        try:
            return await link.request(method, params, self._call_timeout)
        except ToolhoneError as error:
            self._timed_out |= error.code == "SERVER_TIMEOUT"
            if error.code in ("SERVER_TIMEOUT", "SERVER_EXITED", "SERVER_ERROR"):
                raise ToolCrashError(error.code, error.message, error.fix) from None
            raise

    async def _open(self, timeout: float) -> None:
        link = Link(self.address)
        await link.open(timeout, legacy=self._legacy)
        self._link, self._listed = link, False

    async def _live(self) -> Link:
        if self._timed_out or self._link.wire.ended.is_set():
            async with self._reviving:
                if self._link.wire.ended.is_set() or (self._timed_out and await self._is_stuck()):
                    await self._restart()
                self._timed_out = False
        return self._link

    async def _restart(self) -> None:
        _log.info("Connecting to `%s` again.", self.address.label)
        await self._link.close()
        self._changes += self._link.list_changes + 1
        try:
            await self._open(max(self._timeout, RESTART_SECONDS))
        except ToolhoneError as error:
            message = f"The server stopped and could not be started again. {error.message}"
            raise ToolhoneError("SERVER_DOWN", message, error.fix) from None

    async def _is_stuck(self) -> bool:
        """One slow call is no reason to lose a server's state. Answering nothing at all is."""
        try:
            await self._link.request("tools/list", {}, min(self._timeout, 5))
        except (RpcError, ToolhoneError) as error:
            return isinstance(error, ToolhoneError)
        return False

    async def _list(self, link: Link) -> list[Any]:
        entries: list[Any] = []
        seen: set[str] = set()
        cursor = None
        while len(seen) < MAX_PAGES and len(entries) <= MAX_TOOLS:
            page = await self._page(link, cursor)
            # An empty cursor is a cursor by the spec, but many servers mean "no more" by it.
            if cursor == "" and (not page["tools"] or page["tools"][0] in entries):
                break
            entries += page["tools"]
            if (cursor := page.get("nextCursor")) is None or (cursor == "" and cursor in seen):
                break
            if not isinstance(cursor, str):
                raise self._bad_list(f"gave the cursor {show(cursor)}, which is not a string")
            if cursor in seen:
                raise self._bad_list(f"repeated the cursor {show(cursor)}, so its list never ends")
            seen.add(cursor)
        else:
            raise self._bad_list(f"has more than {MAX_PAGES:,} pages or {MAX_TOOLS:,} tools")
        self._listed = True
        return entries

    async def _page(self, link: Link, cursor: str | None) -> Json:
        try:
            page = await link.request("tools/list", {"cursor": cursor}, self._timeout)
        except RpcError as error:
            if cursor == "" or (
                error.code == METHOD_NOT_FOUND and "tools" not in self.capabilities
            ):
                return {"tools": []}
            raise self._bad_list(f"answered error {error.code}: {error.message}") from None
        if not isinstance(page.get("tools"), list):
            raise self._bad_list(f"sent no `tools` array, but {show(page)}")
        return page

    def _bad_list(self, what: str) -> ToolhoneError:
        return ToolhoneError(
            "SERVER_ERROR",
            f"Asked for its tools, `{self.address.label}` {self.address.mask(what).rstrip('.')}.",
            "Correct its `tools/list` handler. Each page has a `tools` array, and all but the "
            "last have a new `nextCursor`.",
        )


def _result(reply: Json) -> ToolResult:
    if reply.get("resultType", "complete") != "complete":
        return ToolResult.of_error(
            "NEEDS_INPUT",
            "The tool asked for input from the user, which toolhone does not pass on. "
            "Call it from a client that is connected to the server itself.",
        )
    content, meta = reply.get("content") or [], reply.get("_meta")
    blocks = [
        block if isinstance(block, dict) else {"type": "text", "text": str(block)}
        for block in (content if isinstance(content, list) else [content])
    ]
    meta = meta if isinstance(meta, dict) else {}
    error = meta.get(ERROR)
    return ToolResult(
        blocks,
        reply.get("structuredContent"),
        is_error=reply.get("isError") is True,
        code=str(error.get("code")) if isinstance(error, dict) else None,
        meta={k: v for k, v in meta.items() if not k.startswith("io.modelcontextprotocol/")},
    )
