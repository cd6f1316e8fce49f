"""One life of a connection: the SDK's client session, giving replies as they were sent."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

import mcp_types as types
from mcp import ClientSession
from mcp.shared.dispatcher import ProgressFnT
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError
from pydantic import ValidationError

from toolhone import __version__
from toolhone.core import progress
from toolhone.core.aio import first_cause
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import shorten
from toolhone.mcp.address import Address
from toolhone.mcp.child import GRACE_SECONDS, Child
from toolhone.mcp.remote import Remote

Json = dict[str, Any]

# Old servers may ignore `server/discover`. A slow new one is asked again, so this can be short.
DISCOVER_SECONDS = 1.0
_STARTING = "before it answered"

# Without a handler, Python would print the SDK's tracebacks. They are reported as errors instead.
for _name in ("mcp", "client"):
    logging.getLogger(_name).addHandler(logging.NullHandler())


class RpcError(Exception):
    """The server answered a request with a JSON-RPC error."""

    def __init__(self, code: int, message: str, data: Any = None) -> None:
        super().__init__(message)
        self.code, self.message, self.data = code, message, data


class _Reply(Exception):
    """Carries a result past the SDK's validation, which would refuse or alter a faulty one."""


class Link:
    """A task of its own holds the session, so that any caller may open or close it."""

    session: ClientSession

    def __init__(self, address: Address) -> None:
        self.address = address
        self.wire = Remote(address) if isinstance(address.target, str) else Child(address)
        self.list_changes = 0
        self._page: Json = {}
        self._listing = asyncio.Lock()

    async def open(self, timeout: float, *, legacy: bool) -> None:
        greeted = asyncio.get_running_loop().create_future()
        self._holder = asyncio.create_task(self._hold(greeted, timeout, legacy))
        try:
            await asyncio.wait([greeted, self._holder], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._holder.cancel()
            await self.close()
            raise
        if not greeted.done():
            raise first_cause(self._holder.exception() or asyncio.CancelledError()) from None

    async def close(self) -> None:
        self.wire.ended.set()
        await asyncio.wait([self._holder], timeout=4 * GRACE_SECONDS)
        self._holder.cancel()  # an HTTP server may never answer the goodbye
        await asyncio.gather(self._holder, return_exceptions=True)

    async def request(self, method: str, params: Json, timeout: float) -> Json:
        doing = f"during `{shorten(str(params.get('name', method)))}`"
        try:
            async with asyncio.timeout(timeout):
                if method == "tools/list":
                    return await self._list(params.get("cursor"))
                request = types.Request[Json, str](method=method, params=params)
                await self.session.send_request(
                    request, types.Result, progress_callback=_progress_relay()
                )
        except _Reply as reply:
            return dict(reply.args[0])
        except TimeoutError:
            raise self._silence(doing, timeout) from None
        except (ConnectionClosedError, SessionNotFoundError) as error:
            failure = await self.wire.failure(doing, error)
            self.wire.ended.set()
            raise failure from None
        except MCPError as error:
            raise RpcError(error.code, self.address.mask(error.message), error.data) from None
        raise AssertionError("The SDK no longer runs client middleware.")

    async def _list(self, cursor: str | None) -> Json:
        async with self._listing:
            params = None if cursor is None else types.PaginatedRequestParams(cursor=cursor)
            with suppress(ValidationError):
                await self.session.list_tools(params=params)
            return self._page

    async def _keep_raw(self, message: Any, call_next: Callable[[Any], Awaitable[Json]]) -> Json:
        result = await call_next(message)
        if message.is_notification or message.method in ("initialize", "server/discover"):
            return result
        if message.method != "tools/list":
            raise _Reply(result)
        self._page = result
        tools = result.get("tools")
        return {
            "tools": list(filter(_sets_headers, tools)) if isinstance(tools, list) else [],
            "resultType": "complete",
            "ttlMs": 0,
            "cacheScope": "private",
        }

    async def _hear(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self.list_changes += 1

    async def _hold(self, greeted: "asyncio.Future[None]", timeout: float, legacy: bool) -> None:
        info = types.Implementation(name="toolhone", version=__version__)
        async with (
            self.wire.streams() as (read, write),
            ClientSession(
                read,
                write,
                client_info=info,
                middleware=[self._keep_raw],
                message_handler=self._hear,
                validate_tool_results=False,
            ) as self.session,
        ):
            try:
                async with asyncio.timeout(timeout):
                    await (self.session.initialize() if legacy else self._greet())
            except TimeoutError:
                raise self._silence("as it started", timeout) from None
            except ConnectionClosedError as error:
                raise await self.wire.failure(_STARTING, error) from None
            except (MCPError, ValidationError, RuntimeError) as error:
                raise self._refused(error) from None
            greeted.set_result(None)
            await self.wire.ended.wait()

    async def _greet(self) -> None:
        """Try the new era's greeting, then the old one's."""
        with suppress(TimeoutError, MCPError, ValidationError, RuntimeError):
            async with asyncio.timeout(DISCOVER_SECONDS):
                await self.session.discover()
                return
        try:
            await self.session.initialize()
        except MCPError as refusal:
            try:
                await self.session.discover()
            except MCPError:
                raise refusal from refusal.__cause__

    def _silence(self, doing: str, timeout: float) -> ToolhoneError:
        return ToolhoneError(
            "SERVER_TIMEOUT",
            f"`{self.address.label}` gave no answer for {timeout:g} s {doing}."
            f"{self.wire.last_words()}",
            "Check that it is an MCP server and is not waiting for input. If it is only slow, "
            "raise `--timeout`.",
        )

    def _refused(self, error: Exception) -> ToolhoneError:
        if isinstance(self.wire, Remote) and (refusal := self.wire.refusal()):
            return refusal
        why = str(error)
        if isinstance(error, ValidationError):
            first = error.errors()[0]
            why = f"in its reply, `{'.'.join(map(str, first['loc']))}`: {first['msg']}"
        return ToolhoneError(
            "SERVER_ERROR",
            f"`{self.address.label}` did not complete MCP's greeting: "
            f"{shorten(self.address.mask(why), 300).rstrip('.')}.{self.wire.last_words()}",
            "Check that this is an MCP server, and look at its log.",
        )


def _progress_relay() -> ProgressFnT | None:
    if not (hear := progress.listener.get()):
        return None

    async def relay(progress: float, total: float | None, message: str | None) -> None:
        hear(progress, total, message)

    return relay


def _sets_headers(tool: Any) -> bool:
    """The SDK needs to see only the tools whose arguments it must copy into HTTP headers."""
    try:
        return "x-mcp-header" in types.Tool.model_validate(tool, by_name=False).model_dump_json()
    except ValueError:
        return False
