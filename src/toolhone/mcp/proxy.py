"""Another server as an MCP server. Only `tools/list` and `tools/call` are looked into."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from mcp.server import Server
from mcp.server.context import CallNext, HandlerResult
from mcp.shared.exceptions import MCPError

from toolhone.core.errors import ToolhoneError
from toolhone.core.tools import ToolSource, ToolSpec
from toolhone.mcp.connection import Connection
from toolhone.mcp.link import (
    INVALID_PARAMS,
    METHOD_NOT_FOUND,
    RESERVED,
    Json,
    RpcError,
    object_at,
)
from toolhone.mcp.relay import Channel, Exchange, Relay, with_subscription
from toolhone.mcp.server import (
    Context,
    definitions,
    is_modern,
    require_known,
    sendable,
    unavailable,
    wire_result,
)

Wrap = Callable[[ToolSource], Awaitable[ToolSource]]


class Proxy:
    """Each client gets a connection of its own, greeted in the client's own words.

    `scout` has been connected once, and so knows how the server is reached. `wrap` adds the
    overlay and the bounds.
    """

    def __init__(self, scout: Connection, wrap: Wrap) -> None:
        self._scout, self._wrap = scout, wrap
        self._clients: dict[object, _Client] = {}  # by session; under None, all that have none
        self.server: Server[Any] = Server("toolhone", get_tool_input_schema=self._schema)
        self.server.middleware = [self._handle]
        self.knows_modern = scout.greeting.knows_modern

    async def close(self) -> None:
        await asyncio.gather(*(client.relay.close() for client in self._clients.values()))

    def client_listens(self, session_id: str) -> None:
        """It has opened the stream for messages that answer none of its requests."""
        if client := self._clients.get(session_id):
            client.relay.client_listens()

    def _schema(self, name: str) -> Json | None:
        return self._clients[None].schemas.get(name) if None in self._clients else None

    async def _handle(self, ctx: Context, call_next: CallNext) -> HandlerResult:
        params = None if ctx.params is None else dict(ctx.params)
        client = self._client_of(ctx)
        if client is None:
            return await call_next(ctx)
        if ctx.request_id is None:
            # The SDK cancels the handler itself, and a call must not get round the overlay.
            if ctx.method not in ("notifications/cancelled", "tools/call"):
                client.relay.notify(ctx.method, sendable(params))
            return None
        # The SDK's public ways to the client take only its own types, which drop unknown fields.
        channel = Channel(ctx.session._request_outbound)
        exchange = Exchange(ctx.request_id, ctx.method, params or {}, channel)
        try:
            with client.relay.serving(exchange):
                reply = await client.answer(exchange, params, is_modern(ctx))
        except RpcError as error:
            await channel.flush()
            raise MCPError(error.code, sendable(error.message), sendable(error.data)) from None
        except ToolhoneError as error:
            raise unavailable(error) from None
        await channel.flush()
        return dict(sendable(with_subscription(reply, exchange)))

    def _client_of(self, ctx: Context) -> "_Client | None":
        connection, over_http = ctx.session._connection, ctx.request is not None
        if is_modern(ctx):
            if ctx.method == "initialize":
                return None
            if over_http and not self.knows_modern:
                raise MCPError(
                    METHOD_NOT_FOUND,
                    "The server behind this proxy keeps a session for each client. "
                    "Begin with `initialize`.",
                )
            if None not in self._clients:
                relay = Relay(self._scout, None, connection.outbound, shared=over_http)
                self._clients[None] = _Client(relay, self._wrap)
            return self._clients[None]
        key = connection.session_id or "stdio"
        if ctx.method == "initialize" and key not in self._clients:
            relay = Relay(self._scout, dict(ctx.params or {}), connection.outbound)
            self._clients[key] = _Client(relay, self._wrap)
            connection.exit_stack.callback(self._clients.pop, key)
            connection.exit_stack.push_async_callback(relay.close)
            if not over_http:
                relay.client_listens()
        return self._clients.get(key)


class _Client:
    def __init__(self, relay: Relay, wrap: Wrap) -> None:
        self.relay, self._wrap = relay, wrap
        self.schemas: dict[str, Json] = {}
        self._tools: ToolSource | None = None
        self._listed_at = -1  # the count of changes
        self._listing = asyncio.Lock()

    async def answer(self, exchange: Exchange, params: Json | None, modern: bool) -> Json:
        if exchange.method == "initialize":
            return await self.relay.welcome()
        if exchange.method == "tools/list":
            if exchange.params.get("cursor"):
                raise RpcError(INVALID_PARAMS, "Unknown cursor. The list has only one page.")
            listed = definitions(await self._list(), modern)
            page = object_at(exchange.reply)
            return {key: page[key] for key in page if key != "nextCursor"} | {"tools": listed}
        name, arguments = exchange.params.get("name"), exchange.params.get("arguments") or {}
        if exchange.method == "tools/call":
            if not (isinstance(name, str) and isinstance(arguments, dict)):
                raise RpcError(
                    INVALID_PARAMS, "`name` must be a string, and `arguments` an object."
                )
            return await self._call(exchange, name, arguments, modern)
        try:
            return await self.relay.forward(exchange.method, params)
        except ValueError as error:  # a lone surrogate
            raise RpcError(INVALID_PARAMS, f"The request could not be sent: {error}") from None

    async def _list(self) -> Sequence[ToolSpec]:
        async with self._listing:
            changes = self.relay.info.list_changes
            try:
                self._tools = self._tools or await self._wrap(self.relay)
                listed = await self._tools.list_tools()
            except ToolhoneError as error:
                raise error.__cause__ if isinstance(error.__cause__, RpcError) else error from None
            self._listed_at = changes
            self.schemas.update({tool.name: tool.input_schema for tool in listed})
            return listed

    async def _call(self, exchange: Exchange, name: str, arguments: Json, modern: bool) -> Json:
        if self._listed_at != self.relay.info.list_changes:
            await self._list()
        assert self._tools
        result = await self._tools.call(name, arguments)
        require_known(result, name in self.schemas)
        if isinstance(reply := exchange.reply, RpcError):
            raise reply
        if result is exchange.result and (modern or isinstance(result.data, dict | None)):
            return reply
        changed = wire_result(result, modern)
        reserved = {k: v for k, v in object_at(reply, "_meta").items() if k.startswith(RESERVED)}
        kept = {key: value for key, value in reply.items() if key != "structuredContent"}
        return kept | changed | ({"_meta": reserved | dict(result.meta)} if reserved else {})
