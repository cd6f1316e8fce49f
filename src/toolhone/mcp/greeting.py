"""Find out which era of MCP a server speaks, and what it says of itself."""

import asyncio
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from toolhone import __version__
from toolhone.core.text import shorten, show
from toolhone.mcp.link import (
    CAPABILITIES,
    CLIENT_INFO,
    HANDSHAKES,
    MODERN,
    SERVER_INFO,
    VERSION,
    Json,
    Link,
    LinkError,
    RpcError,
    object_at,
)

# Old servers may ignore `server/discover`. A slow new one is still heard, so this can be short.
DISCOVER_SECONDS = 1.0

HELLO: Json = {
    "protocolVersion": HANDSHAKES[-1],
    "capabilities": {},
    "clientInfo": {"name": "toolhone", "version": __version__},
}


@dataclass(frozen=True)
class Greeting:
    version: str = ""
    server: Json = field(default_factory=dict)  # its name, version and the like
    capabilities: Json = field(default_factory=dict)
    instructions: str = ""
    envelope: Json = field(default_factory=dict)  # for each request's `_meta`, in the modern era
    knows_modern: bool = False

    @classmethod
    def of(cls, reply: Json, version: str, server: Json) -> "Greeting":
        said = reply.get("instructions")
        return cls(
            version, server, object_at(reply, "capabilities"), said if isinstance(said, str) else ""
        )

    def stamped(self, params: Json | None) -> Json | None:
        if not self.envelope:
            return params
        return object_at(params) | {"_meta": self.envelope | object_at(params, "_meta")}


async def greet(link: Link, numbers: Iterator[int], *, try_modern: bool) -> Greeting:
    """Try the modern era's greeting, then the handshake."""
    modern = asyncio.create_task(_discovered(link, next(numbers), try_modern))
    try:
        await asyncio.wait([modern], timeout=DISCOVER_SECONDS)
        if modern.done() and (greeting := modern.result()):
            return greeting
        try:
            greeting = await shake_hands(link, next(numbers))
        except (RpcError, LinkError) as error:
            if greeting := await modern:
                return greeting
            raise _incomplete(error.message) if isinstance(error, RpcError) else error from None
        return replace(greeting, knows_modern=modern.done() and modern.result() is not None)
    finally:
        if not modern.cancel() and not modern.cancelled():
            modern.exception()  # or asyncio logs it


async def shake_hands(link: Link, number: int) -> Greeting:
    reply = await link.request(number, "initialize", HELLO)
    if (version := reply.get("protocolVersion")) not in HANDSHAKES:
        raise _incomplete(f"its `protocolVersion` is {show(version)}")
    for key in ("capabilities", "serverInfo"):
        if not isinstance(reply.get(key), dict):
            raise _incomplete(f"its reply has no `{key}` object")
    link.version = version
    link.send(method="notifications/initialized")
    return Greeting.of(reply, version, reply["serverInfo"])


async def discover(link: Link, number: int, hello: Json) -> Greeting:
    """As the client that `hello`, the parameters of `initialize`, describes."""
    envelope = {
        VERSION: MODERN,
        CLIENT_INFO: object_at(hello, "clientInfo"),
        CAPABILITIES: object_at(hello, "capabilities"),
    }
    reply = await link.request(number, "server/discover", {"_meta": envelope})
    versions = reply.get("supportedVersions")
    if not isinstance(versions, list) or MODERN not in versions:
        raise RpcError(0, f"its `supportedVersions` are {show(versions)}")
    server = object_at(reply, "_meta", SERVER_INFO) or object_at(reply, "serverInfo")
    return replace(Greeting.of(reply, MODERN, server), envelope=envelope, knows_modern=True)


async def _discovered(link: Link, number: int, wanted: bool) -> Greeting | None:
    try:
        return await discover(link, number, HELLO) if wanted else None
    except RpcError:
        return None
    except LinkError as error:
        if error.code in ("SERVER_REFUSED", "SERVER_BUSY") or not error.status:
            raise
        return None


def _incomplete(why: str) -> LinkError:
    what = f"did not complete MCP's greeting ({shorten(why, 300).rstrip('.')})"
    return LinkError("SERVER_ERROR", what, "Check that this is an MCP server, and look at its log.")
