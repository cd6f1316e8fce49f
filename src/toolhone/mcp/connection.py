"""A live MCP server as a `ToolSource`."""

import asyncio
import itertools
import logging
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from contextlib import suppress
from typing import Any, Self, TypeVar

from toolhone.core.documents import depth_exceeds, too_deep
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import shorten, show
from toolhone.core.tools import (
    Origin,
    ProgressListener,
    ServerInfo,
    ToolCrashError,
    ToolResult,
    ToolSpec,
    progress_listener,
)
from toolhone.mcp.address import Address
from toolhone.mcp.child import Child
from toolhone.mcp.greeting import Greeting, greet
from toolhone.mcp.link import (
    METHOD_NOT_FOUND,
    RESERVED,
    SESSION_LOST,
    Json,
    Link,
    LinkError,
    RpcError,
    object_at,
)

T = TypeVar("T")

MAX_PAGES = 2_000
MAX_TOOLS = 100_000
RESTART_SECONDS = 30  # it has started once, so a short time-out for calls must not lose it
RETRY_SECONDS = (0.5, 1, 2)  # where the server does not say how long to wait
LONGEST_WAIT = 30
ERROR = "toolhone/error"  # where a served Toolset puts the facts of a failure

_CRASHES = ("SERVER_TIMEOUT", "SERVER_EXITED", "SERVER_ERROR")

_log = logging.getLogger("toolhone.serve")


class Connection:
    """A server that dies fails the requests in flight, and is started again for the next one.

    A call that may write is sent again only where the server has said that it did not run it.
    """

    def __init__(self, address: Address, timeout: float, call_timeout: float) -> None:
        self.address, self.timeout, self.call_timeout = address, timeout, call_timeout
        self.greeting = Greeting()
        self.uses_sse = False
        self.schemas: dict[str, Json] = {}
        self._link: Link | None = None
        self._numbers = itertools.count()
        self._repeatable: set[str] | None = None  # names of tools, once they are listed
        self._list_changes = 0
        self._skips_discover = self._has_started = self._timed_out = False
        self._opening = asyncio.Lock()
        self._listeners: dict[object, ProgressListener] = {}
        self._listening: asyncio.Task[Any] | None = None
        self._acknowledged = asyncio.Event()
        self._tasks: set[asyncio.Task[Any]] = set()

    async def __aenter__(self) -> Self:
        try:
            await self._live()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks:  # they tell the server
            await asyncio.wait(self._tasks)
        if self._link:
            await self._link.close()

    @property
    def info(self) -> ServerInfo:
        said = self.greeting
        return ServerInfo(
            str(said.server.get("name", "")),
            str(said.server.get("version", "")),
            said.instructions,
            said.version,
            tuple(self._link.noise if self._link else ()),
            self._list_changes,
        )

    async def list_tools(self) -> list[ToolSpec]:
        """Every page's tools, malformed ones included."""
        entries = await self._entries()
        if depth_exceeds(entries):
            raise too_deep(f"The tool list of `{self.address.label}`")
        tools = [
            ToolSpec(object_at(each), Origin(self.address.label, "mcp", each)) for each in entries
        ]
        self.schemas.update({tool.name: tool.input_schema for tool in tools})
        self._repeatable = {tool.name for tool in tools if tool.effect in ("read", "idempotent")}
        return tools

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        if self._repeatable is None and isinstance(self.address.target, str):
            await self.list_tools()  # a definition may ask for arguments as HTTP headers
        try:
            return await self._call({"name": name, "arguments": dict(arguments)})
        except RpcError as error:
            if isinstance(error.data, dict) and ERROR in error.data:
                return result_of({"content": error.message, "isError": True, "_meta": error.data})
            more = f" {show(error.data, 2000)}" if error.data else ""
            text = f"MCP error {error.code}: {error.message}{self.address.mask(more)}"
            return ToolResult.of_error("PROTOCOL_ERROR", text)
        except ValueError as error:  # such as a lone surrogate, which UTF-8 cannot carry
            text = f"The arguments could not be sent: {shorten(str(error), 200)}. Send plain JSON."
            return ToolResult.of_error("INVALID_PARAMS", text)

    async def request(self, method: str, params: Json | None) -> Json:
        """Any request's result, as it was sent. A JSON-RPC error raises `RpcError`."""
        is_call, name = method == "tools/call", str(object_at(params).get("name", method))
        limits = {"tools/list": self.timeout, "subscriptions/listen": None}
        timeout = limits.get(method, self.call_timeout)

        async def attempt() -> Json:
            link = await self._live()
            return await _within(timeout, self._exchange(link, next(self._numbers), method, params))

        try:
            safe = not is_call or name in (self._repeatable or ())
            return await self._with_retries(attempt, safe=safe)
        except LinkError as error:
            self._timed_out |= error.code == "SERVER_TIMEOUT"
            kind = ToolCrashError if is_call and error.code in _CRASHES else ToolhoneError
            raise kind(
                error.code, self._say(error, f"during `{shorten(name)}`"), error.fix
            ) from None

    async def _call(self, params: Json) -> ToolResult:
        token = next(self._numbers)
        if listener := progress_listener.get():
            self._listeners[token] = listener
            params["_meta"] = {"progressToken": token}
        try:
            return result_of(await self.request("tools/call", params))
        finally:
            self._listeners.pop(token, None)

    async def _exchange(self, link: Link, number: int, method: str, params: Json | None) -> Json:
        return await link.request(number, method, self.greeting.stamped(params))

    async def _greet(self, link: Link) -> Greeting:
        greeting = await greet(link, self._numbers, try_modern=not self._skips_discover)
        if greeting.envelope and object_at(greeting.capabilities, "tools").get("listChanged"):
            await self._listen(link, greeting, {"toolsListChanged": True})
        return greeting

    async def _listen(self, link: Link, greeting: Greeting, wanted: Json) -> None:
        """In the modern era, a server tells of changes only when it is asked to."""
        if self._listening:
            self._listening.cancel()
        self._acknowledged.clear()
        params = greeting.stamped({"notifications": wanted})
        self._listening = self._spawn(
            link.request(next(self._numbers), "subscriptions/listen", params)
        )
        answers = [self._listening, self._spawn(self._acknowledged.wait())]
        await asyncio.wait(answers, timeout=1, return_when=asyncio.FIRST_COMPLETED)

    def _spawn(self, work: Coroutine[Any, Any, object]) -> "asyncio.Task[Any]":
        def forget(task: asyncio.Task[Any]) -> None:
            self._tasks.discard(task)
            if not task.cancelled() and (error := task.exception()):
                _log.debug("%r", error)

        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(forget)
        return task

    def _hear(self, message: Json, related: int | None) -> None:
        if message["method"] == "notifications/tools/list_changed":
            self._list_changes += 1
        if self._listening and message["method"] == "notifications/subscriptions/acknowledged":
            self._acknowledged.set()
        else:
            self._attend(message, related)

    def _attend(self, message: Json, related: int | None) -> None:
        """A request or a notification from the server."""
        params = object_at(message, "params")
        if "id" in message and self._link:
            refusal = {"error": {"code": METHOD_NOT_FOUND, "message": "toolhone does not offer it"}}
            answer = {"result": {}} if message["method"] == "ping" else refusal
            with suppress(ValueError):
                self._link.send(id=message["id"], **answer)
        elif message["method"] == "notifications/progress":
            with suppress(KeyError, TypeError):
                listener = self._listeners[params["progressToken"]]
                listener(params["progress"], params.get("total"), params.get("message"))

    async def _live(self) -> Link:
        link = self._link
        if link and not (link.has_ended or self._timed_out or self._opening.locked()):
            return link
        async with self._opening:
            link = self._link
            if not link or link.has_ended or (self._timed_out and await self._is_stuck(link)):
                link = await (self._restart() if self._has_started else self._start(self.timeout))
            self._has_started, self._timed_out = True, False
            return link

    async def _restart(self) -> Link:
        _log.info("Connecting to `%s` again.", self.address.label)
        self._list_changes += 1
        try:
            return await self._start(max(self.timeout, RESTART_SECONDS))
        except ToolhoneError as error:
            message = f"The server stopped and could not be started again. {error.message}"
            raise ToolhoneError("SERVER_DOWN", message, error.fix) from None

    async def _start(self, timeout: float) -> Link:
        async def attempt() -> Link:
            return await self._with_retries(lambda: self._open(timeout), safe=True)

        try:
            return await attempt()
        except LinkError as error:
            failure, said = error, self._say(error, "as it started")
        if not self._has_started:
            if failure.code == "SERVER_EXITED":  # some old servers exit on the modern greeting
                self._skips_discover = True
                with suppress(LinkError):
                    return await attempt()
            elif failure.status in (400, 404, 405):
                self._skips_discover = self.uses_sse = True
                try:
                    return await attempt()
                except LinkError as error:
                    if error.code == "SERVER_REFUSED":
                        failure, said = error, self._say(error, "as it started")
            self._skips_discover = self.uses_sse = False
        raise ToolhoneError(failure.code, said, failure.fix)

    async def _open(self, timeout: float) -> Link:
        if self._link:
            await self._link.close()
        if isinstance(self.address.target, str):
            from toolhone.mcp.remote import Remote

            link: Link = Remote(self.address, self._hear, self.schemas, sse=self.uses_sse)
        else:
            link = Child(self.address, self._hear)
        self._link = link
        try:
            await _within(timeout, link.open())
            self.greeting = await _within(timeout, self._greet(link))
        except BaseException:
            link.abandon()
            raise
        return link

    async def _with_retries(self, attempt: Callable[[], Awaitable[T]], *, safe: bool) -> T:
        for pause in RETRY_SECONDS:
            try:
                return await attempt()
            except LinkError as error:
                # A gateway may answer 503 after it has passed the call on. 429 comes before that.
                is_passing = error.code == "SERVER_BUSY" and (safe or error.status == 429)
                wait = pause if error.retry_after is None else error.retry_after
                if is_passing and wait <= LONGEST_WAIT:
                    await asyncio.sleep(wait)
                elif error.code != SESSION_LOST and not (
                    error.status == 401 and self._link and await self._link.sign_in()
                ):
                    raise
        return await attempt()

    async def _is_stuck(self, link: Link) -> bool:
        """One slow call is no reason to lose a server's state. Answering nothing at all is."""
        asking = link.request(next(self._numbers), "tools/list", self.greeting.stamped({}))
        try:
            await _within(min(self.timeout, 5), asking)
        except (RpcError, LinkError) as error:
            return isinstance(error, LinkError)
        return False

    def _say(self, error: LinkError, doing: str) -> str:
        name = self.address.label
        name = name if isinstance(self.address.target, str) else f"`{name}`"
        return f"{name} {error.what} {doing}.{self._link.last_words() if self._link else ''}"

    async def _entries(self) -> list[Any]:
        entries: list[Any] = []
        seen: set[str] = set()
        cursor = None
        while len(seen) < MAX_PAGES and len(entries) <= MAX_TOOLS:
            page = await self._page(cursor)
            # An empty cursor is a cursor by the spec, but many servers mean "no more" by it.
            if cursor == "" and (not page["tools"] or page["tools"][0] in entries):
                return entries
            entries += page["tools"]
            if (cursor := page.get("nextCursor")) is None or (cursor == "" and cursor in seen):
                return entries
            if not isinstance(cursor, str):
                raise self._bad_list(f"gave the cursor {show(cursor)}, which is not a string")
            if cursor in seen:
                raise self._bad_list(f"repeated the cursor {show(cursor)}, so its list never ends")
            seen.add(cursor)
        raise self._bad_list(f"has more than {MAX_PAGES:,} pages or {MAX_TOOLS:,} tools")

    async def _page(self, cursor: str | None) -> Json:
        try:
            page = await self.request("tools/list", {} if cursor is None else {"cursor": cursor})
        except RpcError as error:
            has_none = error.code == METHOD_NOT_FOUND and "tools" not in self.greeting.capabilities
            if cursor == "" or has_none:
                return {"tools": []}
            raise self._bad_list(f"answered error {error.code}: {error.message}") from error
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


async def _within(timeout: float | None, work: Awaitable[T]) -> T:
    try:
        async with asyncio.timeout(timeout):
            return await work
    except TimeoutError:
        raise LinkError(
            "SERVER_TIMEOUT",
            f"gave no answer for {timeout:g} s",
            "Check that it is an MCP server and is not waiting for input. If it is only slow, "
            "raise `--timeout`.",
        ) from None


def result_of(reply: Json) -> ToolResult:
    if reply.get("resultType", "complete") != "complete":
        return ToolResult.of_error(
            "NEEDS_INPUT",
            "The tool asked for input from the user, which this command cannot give. "
            "Call it from an MCP client, directly or through `toolhone serve`.",
        )
    content, meta = reply.get("content") or [], object_at(reply, "_meta")
    blocks = [
        block if isinstance(block, dict) else {"type": "text", "text": str(block)}
        for block in (content if isinstance(content, list) else [content])
    ]
    error = meta.get(ERROR)
    return ToolResult(
        blocks,
        reply.get("structuredContent"),
        is_error=reply.get("isError") is True,
        code=str(error.get("code")) if isinstance(error, dict) else None,
        meta={key: value for key, value in meta.items() if not key.startswith(RESERVED)},
    )
