"""Any `ToolSource` as an MCP server of both protocol eras."""

import asyncio
import json
import logging
import math
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, nullcontext, suppress
from typing import Any

import mcp_types as types
from mcp.server import Server
from mcp.server.context import CallNext, HandlerResult, ServerRequestContext
from mcp.shared.exceptions import MCPError
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import TypeAdapter, ValidationError

from toolhone import __version__
from toolhone.core.errors import ToolhoneError
from toolhone.core.tools import (
    ToolResult,
    ToolSource,
    ToolSpec,
    compact_json,
    progress_listener,
    server_info,
)
from toolhone.mcp.connection import ERROR
from toolhone.mcp.link import Json

Context = ServerRequestContext[Any, Any]

MOST_PENDING = 100  # reports of progress that wait to be sent; later ones are dropped

COMPLETE = {"resultType": "complete", "ttlMs": 0, "cacheScope": "private"}
_BLOCK: TypeAdapter[types.ContentBlock] = TypeAdapter(types.ContentBlock)


def build_server(tools: ToolSource, name: str, instructions: str) -> Server[Any]:
    schemas: dict[str, Json] = {}

    async def list_nothing(ctx: Context, params: types.PaginatedRequestParams) -> Json:
        if params.cursor:
            raise MCPError(types.INVALID_PARAMS, "Unknown cursor. The list has only one page.")
        return {"tools": [], **COMPLETE}

    async def fill_list(ctx: Context, call_next: CallNext) -> HandlerResult:
        """Tools go in after the SDK's check, which would lose them all for one that is faulty."""
        result = await call_next(ctx)
        if ctx.method == "tools/list" and isinstance(result, dict):
            try:
                listed = await tools.list_tools()
            except ToolhoneError as error:
                raise unavailable(error) from None
            schemas.update({tool.name: tool.input_schema for tool in listed})
            result["tools"] = sendable(definitions(listed, is_modern(ctx)))
        return result

    async def call(ctx: Context, params: types.CallToolRequestParams) -> Json:
        async with _reporting(ctx) if "progress_token" in (ctx.meta or {}) else nullcontext():
            result = await tools.call(params.name, params.arguments or {})
        if result.code == "UNKNOWN_TOOL":
            require_known(result, any(params.name == t.name for t in await tools.list_tools()))
        return wire_result(result, is_modern(ctx))

    server: Server[Any] = Server(
        name,
        version=server_info(tools).version or __version__,
        instructions=instructions or None,
        get_tool_input_schema=schemas.get,  # or the SDK lists the tools again for every call
    )
    server.middleware = [fill_list]  # in place of the SDK's tracing
    server.add_request_handler("tools/list", types.PaginatedRequestParams, list_nothing)
    server.add_request_handler("tools/call", types.CallToolRequestParams, call)
    return server


@asynccontextmanager
async def _reporting(ctx: Context) -> AsyncIterator[None]:
    """Send the call's progress in order, and all of it before the result."""
    loop = asyncio.get_running_loop()
    steps: asyncio.Queue[tuple[float, float | None, str | None] | None] = asyncio.Queue()

    def hear(done: float, total: float | None, message: str | None) -> None:
        if not sender.done() and steps.qsize() < MOST_PENDING:
            loop.call_soon_threadsafe(steps.put_nowait, (done, total, message))

    async def send() -> None:
        last = -math.inf
        while step := await steps.get():
            with suppress(TypeError, ValueError):  # a faulty report must not cost the result
                if step[0] > last:  # MCP wants it to grow
                    last = step[0]
                    await ctx.session.report_progress(*sendable(step))

    sender = asyncio.create_task(send())
    before = progress_listener.set(hear)
    try:
        yield
        loop.call_soon(steps.put_nowait, None)
        await sender
    finally:
        progress_listener.reset(before)
        sender.cancel()


def require_known(result: ToolResult, is_listed: bool) -> None:
    """MCP makes this a protocol error. A name inside `call_tool` is only a bad argument."""
    if result.code == "UNKNOWN_TOOL" and not is_listed:
        data = {ERROR: result.meta.get(ERROR, {"code": result.code})}
        raise MCPError(types.INVALID_PARAMS, sendable(result.text), sendable(data))


def wire_result(result: ToolResult, modern: bool) -> Json:
    reply: Json = {
        "content": list(map(_block, result.content)),
        "isError": result.is_error,
    } | ({"resultType": "complete"} if modern else {})
    if isinstance(result.data, dict) or (modern and result.data is not None):
        reply["structuredContent"] = result.data
    elif result.data is not None and not result.content:  # the older era has only objects
        reply["content"] = [{"type": "text", "text": result.text}]
    if result.meta:
        reply["_meta"] = dict(result.meta)
    return dict(sendable(reply))


def definitions(tools: Sequence[ToolSpec], modern: bool) -> list[Json]:
    return [_definition(tool, modern) for tool in tools]


def _definition(tool: ToolSpec, modern: bool) -> Json:
    if modern or (tool.output_schema or {"type": "object"}).get("type") == "object":
        return tool.definition
    return {key: value for key, value in tool.definition.items() if key != "outputSchema"}


def _block(block: Json) -> Json:
    """A block that MCP does not know is sent as text, so that the result is not lost."""
    try:
        _BLOCK.validate_python(block, by_name=False)
    except ValidationError:
        return {"type": "text", "text": compact_json(block)}
    return block


def sendable(value: Any) -> Any:
    """UTF-8 cannot carry a lone surrogate, which JSON from elsewhere can hold."""
    text = compact_json(value)
    try:
        text.encode()
    except UnicodeEncodeError:
        return json.loads(text.encode(errors="replace"))
    return value


def is_modern(ctx: Context) -> bool:
    return ctx.protocol_version in MODERN_PROTOCOL_VERSIONS


def unavailable(error: ToolhoneError) -> MCPError:
    logging.getLogger("toolhone.serve").error("%s", error)
    return MCPError(types.INTERNAL_ERROR, error.message.partition("\n")[0])
