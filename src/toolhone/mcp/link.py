"""One life of a connection: JSON-RPC messages to a server and back, exactly as they are written.

The SDK's client session refuses or alters a faulty message, and knows only the fields of its own
release. An auditor and a proxy need them all.
"""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from toolhone.core.aio import first_cause
from toolhone.core.text import shorten
from toolhone.core.tools import compact_json
from toolhone.mcp.address import Address

Json = dict[str, Any]
Hear = Callable[[Json, int | None], None]  # a server's own message, and the request that it is of

MODERN = "2026-07-28"
HANDSHAKES = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")

# Keys of `_meta`, which in the modern era take the place of the handshake.
RESERVED = "io.modelcontextprotocol/"
VERSION = f"{RESERVED}protocolVersion"
CLIENT_INFO = f"{RESERVED}clientInfo"
CAPABILITIES = f"{RESERVED}clientCapabilities"
SERVER_INFO = f"{RESERVED}serverInfo"
LOG_LEVEL = f"{RESERVED}logLevel"
SUBSCRIPTION = f"{RESERVED}subscriptionId"

PARSE_ERROR, METHOD_NOT_FOUND, INVALID_PARAMS, INTERNAL_ERROR = -32700, -32601, -32602, -32603
GRACE_SECONDS = 1.0
SESSION_LOST = "SERVER_SESSION_LOST"  # the request was not run


@dataclass
class RpcError(Exception):
    """The server answered a request with a JSON-RPC error."""

    code: int
    message: str
    data: Any = None


@dataclass
class LinkError(Exception):
    """A request got no answer. `what` follows the server's name in a sentence."""

    code: str
    what: str
    fix: str
    status: int = 0  # HTTP's
    retry_after: float | None = None


class Link(ABC):
    """A task of its own holds the transport, so that any caller may open or close it."""

    def __init__(self, address: Address, hear: Hear) -> None:
        self.address = address
        self.noise: list[str] = []  # lines on stdout that are not JSON-RPC
        self.version = ""  # as the handshake settled it
        self._hear = hear
        self._waiting: dict[int, asyncio.Future[Json]] = {}
        self._failure: LinkError | None = None
        self._ended = asyncio.Event()

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set()

    async def open(self) -> None:
        opened: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._holder = asyncio.create_task(self._hold(opened))
        try:
            await asyncio.wait([opened, self._holder], return_when=asyncio.FIRST_COMPLETED)
        except asyncio.CancelledError:
            self._holder.cancel()
            raise
        if not opened.done():
            raise first_cause(self._holder.exception() or asyncio.CancelledError()) from None

    def abandon(self) -> None:
        """Begin to close."""
        self._end(LinkError("SERVER_DOWN", "was disconnected", "Call again."))

    async def close(self) -> None:
        self.abandon()
        try:
            await asyncio.wait([self._holder], timeout=4 * GRACE_SECONDS)
        finally:
            self._holder.cancel()  # an HTTP server may never answer the goodbye
        await asyncio.gather(self._holder, return_exceptions=True)

    async def request(self, number: int, method: str, params: Json | None) -> Json:
        """The result. Cancelling this cancels the request at the server."""
        if self._failure:
            raise self._failure
        reply = self._waiting[number] = asyncio.Future[Json]()
        try:
            self.send(id=number, method=method, **({} if params is None else {"params": params}))
            return await reply
        except asyncio.CancelledError:
            if method not in ("initialize", "server/discover"):
                self.send(method="notifications/cancelled", params={"requestId": number})
            raise
        finally:
            del self._waiting[number]

    def send(self, **message: Any) -> None:
        """Raises `ValueError` for what UTF-8 cannot carry."""
        message = {"jsonrpc": "2.0", **message}
        line = compact_json(message).encode()
        if not self.has_ended:
            self._write(message, line)

    async def sign_in(self) -> bool:
        """After a refusal. Whether it is worth asking again."""
        return False

    def last_words(self) -> str:
        """The end of what the server printed, to follow a sentence."""
        return ""

    @abstractmethod
    async def _hold(self, opened: "asyncio.Future[None]") -> None:
        """Open the transport, say so, and serve it until the link ends."""

    @abstractmethod
    def _write(self, message: Json, line: bytes) -> None: ...

    def _receive(self, message: Any, related: int | None = None) -> bool:
        """Whether it is JSON-RPC."""
        if not isinstance(message, dict):
            return False
        is_versioned, number = message.get("jsonrpc") == "2.0", message.get("id")
        if is_versioned and isinstance(message.get("method"), str):
            self._hear(message, related)
            return True
        if isinstance(number, str) and number.isdecimal() and len(number) < 20:
            number = int(number)  # some servers quote it
        if not message.keys() & {"result", "error"} or not isinstance(number, int):
            return is_versioned and "error" in message
        result, error = message.get("result"), object_at(message, "error")
        if is_versioned and isinstance(result, dict):
            self._settle(number, result)
        elif is_versioned and isinstance(error.get("code"), int):
            said = self.address.mask(str(error.get("message", "")))
            self._settle(number, RpcError(error["code"], said, error.get("data")))
        else:  # failing it now is better than a time-out
            said = self.address.mask(compact_json(message)[:4096])
            text = f"The reply is not valid JSON-RPC: {shorten(said, 200)}"
            self._settle(number, RpcError(PARSE_ERROR, text))
        return True

    def _settle(self, number: int, outcome: Json | Exception) -> None:
        with suppress(KeyError, asyncio.InvalidStateError):
            if isinstance(outcome, Exception):
                self._waiting[number].set_exception(outcome)
            else:
                self._waiting[number].set_result(outcome)

    def _end(self, failure: LinkError) -> None:
        self._failure = self._failure or failure
        self._ended.set()
        for number in self._waiting:
            self._settle(number, self._failure)


def object_at(data: Any, *keys: str) -> Json:
    """What a peer sent there, or nothing if that is not an object."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, dict) else {}
