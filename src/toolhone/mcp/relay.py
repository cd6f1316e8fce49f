"""A connection that is made for one client, and passes on whatever either side says."""

import asyncio
import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from mcp.shared.dispatcher import Outbound
from mcp.shared.exceptions import MCPError, NoBackChannelError

from toolhone.core.text import show
from toolhone.core.tools import ToolResult
from toolhone.mcp.connection import Connection, result_of
from toolhone.mcp.greeting import Greeting, discover, shake_hands
from toolhone.mcp.link import (
    HANDSHAKES,
    INTERNAL_ERROR,
    INVALID_PARAMS,
    LOG_LEVEL,
    METHOD_NOT_FOUND,
    RESERVED,
    SUBSCRIPTION,
    Json,
    Link,
    RpcError,
    object_at,
)
from toolhone.mcp.server import COMPLETE, sendable

MOST_PENDING = 10_000  # notifications for a client that does not read; later ones are dropped
MOST_ROUNDS = 100  # of a server's questions in one request
ROOTS_SECONDS = 5
SETTLE_SECONDS = 0.2  # a server does not say when it has applied the roots

_SETTINGS = ("logging/setLevel", "resources/subscribe", "resources/unsubscribe")

_log = logging.getLogger("toolhone.serve.upstream")


class Channel:
    """A way to the client that keeps notifications in order."""

    def __init__(self, outbound: Outbound) -> None:
        self.outbound = outbound
        self._queue: list[tuple[str, Json | None]] = []
        self._sender: asyncio.Task[None] | None = None

    def notify(self, method: str, params: Json | None) -> None:
        if len(self._queue) < MOST_PENDING:
            self._queue.append((method, params))
        if not self._sender or self._sender.done():
            self._sender = asyncio.create_task(self._send())

    async def flush(self) -> None:
        if self._sender:
            await self._sender

    async def _send(self) -> None:
        while self._queue:
            method, params = self._queue.pop(0)
            with suppress(Exception):  # the client may have gone
                await self.outbound.notify(method, sendable(params))


@dataclass(eq=False)
class Exchange:
    """A request of the client's, and what the server gave for it."""

    id: Any
    method: str
    params: Json
    channel: Channel
    numbers: list[int] = field(default_factory=list)  # of the requests that it led to
    reply: Json | RpcError = field(default_factory=dict)
    result: ToolResult | None = None  # a call's reply, as the wrappers got it
    is_call: bool = False  # whether it has reached the server as one

    @property
    def meta(self) -> Json:
        return object_at(self.params, "_meta")


_current: ContextVar[Exchange] = ContextVar("exchange")  # past the wrappers, which know only tools


class Relay(Connection):
    """`hello` is the client's `initialize`; a client of the modern era has none.

    Those clients have no sessions either, so over HTTP they are all `shared` on one relay. Then a
    message goes only to a request that it is known to be of.
    """

    def __init__(
        self, scout: Connection, hello: Json | None, standalone: Outbound, *, shared: bool = False
    ) -> None:
        super().__init__(scout.address, scout.timeout, scout.call_timeout)
        self.uses_sse, self.schemas = scout.uses_sse, scout.schemas
        self._is_listening = asyncio.Event()  # whether the client listens outside its requests
        self._scouted, self._hello, self._shared = scout.greeting, hello, shared
        self._standalone = Channel(standalone)
        self._welcome: Json = {}
        self._active: list[Exchange] = []
        self._has_channel = asyncio.Event()
        self._asked: dict[Any, asyncio.Task[Any]] = {}  # the server's requests, by their ids
        self._settings: dict[str, tuple[str, Json]] = {}  # to repeat after a restart
        self._abandoned_at = -math.inf
        self._uses_roots, self._has_roots = False, asyncio.Event()
        self._has_roots.set()

    @contextmanager
    def serving(self, exchange: Exchange) -> Iterator[None]:
        token = _current.set(exchange)
        self._active.append(exchange)
        self._has_channel.set()
        try:
            yield
        finally:
            self._active.remove(exchange)
            _current.reset(token)

    def client_listens(self) -> None:
        self._is_listening.set()
        self._has_channel.set()

    async def welcome(self) -> Json:
        """The answer to `initialize`."""
        await self._live()
        return self._welcome

    def notify(self, method: str, params: Json | None) -> None:
        if self._link and not self.greeting.envelope and not self._shared:
            self._link.send(method=method, **({} if params is None else {"params": params}))

    async def forward(self, method: str, params: Json | None) -> Json:
        is_setting = bool(self._hello) and method in _SETTINGS
        is_ours = bool(self.greeting.envelope) and (is_setting or method == "ping")
        reply = {} if is_ours else await self.request(method, params)
        if is_setting:
            self._settings[str(object_at(params).get("uri", ""))] = method, object_at(params)
            if is_ours and self._link:
                await self._apply_settings(self._link, self.greeting)
        return reply

    async def _call(self, params: Json) -> ToolResult:
        exchange = _current.get()
        if not params["arguments"] and "arguments" not in exchange.params:
            del params["arguments"]
        others = {key: value for key, value in exchange.params.items() if key != "arguments"}
        try:
            reply = exchange.reply = await self.request("tools/call", others | params)
        except RpcError as error:
            exchange.reply = error
            if error.code in (METHOD_NOT_FOUND, INVALID_PARAMS):  # perhaps for an unknown name
                raise
            return ToolResult()
        is_final = reply.get("resultType", "complete") == "complete"
        exchange.result = result_of(reply) if is_final else ToolResult()
        return exchange.result

    async def _page(self, cursor: str | None) -> Json:
        page, exchange = await super()._page(cursor), _current.get()
        if cursor is None and exchange.method == "tools/list":
            exchange.reply = page
        return page

    async def _exchange(self, link: Link, number: int, method: str, params: Json | None) -> Json:
        if not self._has_roots.is_set():  # until then, the server may allow more than it should
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_roots.wait(), ROOTS_SECONDS)
            self._has_roots.set()
        exchange = _current.get()
        exchange.numbers.append(number)
        exchange.is_call = method == "tools/call"
        meta = exchange.meta
        if method != exchange.method:  # a listing, to check a call against
            meta = {key: value for key, value in meta.items() if key.startswith(RESERVED)}
        if self._shared and "progressToken" in meta:
            meta = meta | {"progressToken": number}
        is_old_server = not self._hello and not self._scouted.knows_modern
        if is_old_server:
            meta = {key: value for key, value in meta.items() if not key.startswith(RESERVED)}
        if meta or "_meta" in object_at(params):
            params = object_at(params) | {"_meta": meta}
        try:
            reply = await super()._exchange(link, number, method, params)
        except asyncio.CancelledError:
            if LOG_LEVEL in meta and method != "subscriptions/listen":
                self._abandoned_at = time.monotonic()  # the server may go on logging for it
            raise
        if self.greeting.envelope:
            reply = await self._with_input(link, method, object_at(params), reply)
        return COMPLETE | reply if is_old_server else reply

    async def _with_input(self, link: Link, method: str, params: Json, reply: Json) -> Json:
        """A modern server returns its questions. An older client expects to be asked them."""
        for _ in range(MOST_ROUNDS):
            if reply.get("resultType") != "input_required":
                return reply
            again: Json = {key: reply[key] for key in ("requestState",) if key in reply}
            for key, asked in object_at(reply, "inputRequests").items():
                try:
                    answer = await self._ask(object_at(asked), _current.get())
                except MCPError as error:
                    raise RpcError(error.code, error.message, error.data) from None
                again.setdefault("inputResponses", {})[key] = answer
            _current.get().numbers.append(number := next(self._numbers))
            reply = await super()._exchange(link, number, method, params | again)
        raise RpcError(INTERNAL_ERROR, "The server did not stop asking for input.")

    async def _greet(self, link: Link) -> Greeting:
        if self._hello is None:
            if self._scouted.knows_modern:
                return replace(self._scouted, envelope={})  # the client sends its own
            return await shake_hands(link, next(self._numbers))
        try:
            self._welcome = await link.request(next(self._numbers), "initialize", self._hello)
        except RpcError:
            if not self._scouted.knows_modern:
                raise
            return await self._greet_modern(link, self._hello)
        link.version = str(self._welcome.get("protocolVersion"))
        if self._has_started:
            if self._uses_roots:
                self._has_roots.clear()
            link.send(method="notifications/initialized")
            for method, params in self._settings.values():
                self._spawn(link.request(next(self._numbers), method, params))
        return Greeting.of(self._welcome, link.version, object_at(self._welcome, "serverInfo"))

    async def _greet_modern(self, link: Link, hello: Json) -> Greeting:
        greeting = await discover(link, next(self._numbers), hello)
        asked = hello.get("protocolVersion")
        self._welcome = {
            "protocolVersion": asked if asked in HANDSHAKES else HANDSHAKES[-1],
            "capabilities": greeting.capabilities,
            "serverInfo": {"name": "toolhone", "version": ""} | greeting.server,
        } | ({"instructions": greeting.instructions} if greeting.instructions else {})
        await self._apply_settings(link, greeting)
        return greeting

    async def _apply_settings(self, link: Link, greeting: Greeting) -> None:
        """What an older client has set, in a modern server's terms."""
        _, logging_params = self._settings.get("", ("", {}))
        greeting.envelope[LOG_LEVEL] = logging_params.get("level", "debug")
        wanted: Json = {
            f"{kind}ListChanged": True
            for kind in ("tools", "prompts", "resources")
            if object_at(greeting.capabilities, kind).get("listChanged")
        }
        if uris := [uri for uri, (how, _) in self._settings.items() if how.endswith("/subscribe")]:
            wanted["resourceSubscriptions"] = uris
        if wanted or self._listening:
            await self._listen(link, greeting, wanted)

    def _attend(self, message: Json, related: int | None) -> None:
        method, params = message["method"], message.get("params")
        exchange = self._exchange_of(method, object_at(params), related)
        if "id" in message:
            if self._hello is None or not isinstance(message["id"], str | int):
                return super()._attend(message, related)
            self._asked[message["id"]] = self._spawn(self._answer(message, exchange, self._link))
            if method == "roots/list" and not (exchange and exchange.is_call):
                self._uses_roots = True
                self._has_roots.clear()
        elif method == "notifications/cancelled":
            with suppress(KeyError, TypeError):
                self._asked[object_at(params)["requestId"]].cancel()
        elif exchange:
            exchange.channel.notify(method, _in_clients_terms(params, exchange))
        elif not self._shared:
            self._standalone.notify(method, params)
        elif method == "notifications/message":
            _log.info("%s", self.address.mask(show(object_at(params).get("data"), 2000)))
        return None

    def _exchange_of(self, method: str, params: Json, related: int | None) -> Exchange | None:
        active = self._active
        if method == "notifications/progress" and not self._shared:
            token = params.get("progressToken")
            return next((e for e in active if e.meta.get("progressToken") == token), None)
        number = object_at(params, "_meta").get(SUBSCRIPTION, related)
        if method == "notifications/progress":
            number = params.get("progressToken")
        if number is not None:  # some servers quote it
            return next((each for each in active if str(number) in map(str, each.numbers)), None)
        # Nothing on stdio says which request it is of.
        asking = [each for each in active if each.method != "subscriptions/listen"]
        if self._shared:
            is_alone = (
                len(asking) == 1 and time.monotonic() - self._abandoned_at > self.call_timeout
            )
            is_wanted = (
                is_alone and method == "notifications/message" and LOG_LEVEL in asking[0].meta
            )
            return asking[0] if is_wanted else None
        return asking[-1] if asking else None

    async def _answer(self, asked: Json, exchange: Exchange | None, link: Link | None) -> None:
        try:
            answer: Json = {"result": await self._ask(asked, exchange)}
        except MCPError as error:
            answer = {"error": error.error.model_dump(exclude_unset=True)}
        finally:
            self._asked.pop(asked["id"], None)
        if link:
            link.send(id=asked["id"], **sendable(answer))
        if asked["method"] == "roots/list" and not self._has_roots.is_set():
            await asyncio.sleep(SETTLE_SECONDS)
            self._has_roots.set()

    async def _ask(self, asked: Json, exchange: Exchange | None) -> Json:
        """Over HTTP, what is sent before the client has opened a stream is lost."""
        while not (exchange or self._active or self._is_listening.is_set()):
            self._has_channel.clear()
            await self._has_channel.wait()
        if not self._is_listening.is_set():
            exchange = exchange or self._active[-1]
        method, params = str(asked.get("method")), sendable(asked.get("params"))
        if exchange:
            await exchange.channel.flush()
            with suppress(NoBackChannelError):  # it has just been answered
                return await exchange.channel.outbound.send_raw_request(method, params)
        return await self._standalone.outbound.send_raw_request(method, params)


def _in_clients_terms(params: Json | None, exchange: Exchange) -> Json | None:
    if "progressToken" in object_at(params):
        params = object_at(params) | {"progressToken": exchange.meta.get("progressToken")}
    return with_subscription(params, exchange) if params else params


def with_subscription(data: Json, exchange: Exchange) -> Json:
    """A subscription is named by the id of its request, and the client knows only its own."""
    meta = object_at(data, "_meta")
    return data | {"_meta": meta | {SUBSCRIPTION: exchange.id}} if SUBSCRIPTION in meta else data
