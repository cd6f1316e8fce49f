"""Serve over streamable HTTP."""

import asyncio
import hmac
import ipaddress
import logging
import re
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import uvicorn
from mcp.server import Server
from mcp.server.streamable_http_manager import DEFAULT_MAX_SESSIONS, StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from toolhone.core.errors import ToolhoneError

PATH = "/mcp"
TOKEN_VARIABLE = "TOOLHONE_TOKEN"
MOST_PROXIED_SESSIONS = 100  # each may have a process of its own

_log = logging.getLogger("toolhone.serve")


def listen(address: str, token: str | None) -> socket.socket:
    """Bind `PORT` on loopback, or `HOST:PORT`."""
    found = re.fullmatch(r"(?:\[?([^\[\]]*)\]?:)?([0-9]{1,5})", address)
    if not found or int(found[2]) > 65535:
        raise ToolhoneError("USAGE", f"`{address}` is not an address.", "Give PORT or HOST:PORT.")
    host, port = found[1] or "127.0.0.1", int(found[2])
    if not token and not _is_loopback(host):
        raise ToolhoneError(
            "TOKEN_REQUIRED",
            f"{host} is not a loopback address, so other machines could call these tools.",
            f"Set {TOKEN_VARIABLE} to a long random text for clients to send as a bearer token, "
            "or give only a port.",
        )
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, ValueError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        message = f"{host}:{port} could not be opened: {cause}."
        raise ToolhoneError("CANNOT_LISTEN", message, "Choose another port; 0 finds one.") from None
    # Connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve_http(
    server: Server[Any],
    listener: socket.socket,
    token: str | None,
    on_stream: Callable[[str], None] | None = None,
) -> None:
    """Until cancelled. `on_stream` is a proxy's, and gets each session that opens its stream."""
    host, port, *_ = listener.getsockname()
    name = f"[{host}]" if ":" in host else host
    local = [f"{n}{p}" for n in ("localhost", "127.0.0.1", "[::1]", name) for p in ("", ":*")]
    security = TransportSecuritySettings(
        allowed_hosts=local,
        allowed_origins=[f"{scheme}://{place}" for scheme in ("http", "https") for place in local],
        validate_host=not token,  # a page that rebinds its name to this address lacks the token
    )
    most = MOST_PROXIED_SESSIONS if on_stream else DEFAULT_MAX_SESSIONS
    sessions = StreamableHTTPSessionManager(server, security_settings=security, max_sessions=most)
    app = _gated(_watched(sessions.handle_request, on_stream), token)
    web = _Uvicorn(uvicorn.Config(app, lifespan="off", log_config=None, access_log=False))
    running = asyncio.create_task(web.serve([listener]))
    try:
        async with sessions.run():
            _log.info("Listening on http://%s:%d%s", name, port, PATH)
            await asyncio.shield(running)
    finally:
        web.should_exit = True
        web.config.timeout_graceful_shutdown = 1
        logging.getLogger("uvicorn.error").disabled = True  # it reports each stream that is cut
        await running


class _Uvicorn(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl-C must unwind all that is open, the upstream server included


def _watched(app: ASGIApp, on_stream: Callable[[str], None] | None) -> ASGIApp:
    async def watch(scope: Scope, receive: Receive, send: Send) -> None:
        async def note(message: Message) -> None:
            await send(message)
            if on_stream and message.get("status") == 200:
                # The SDK begins to fill the stream just after its headers.
                session = Headers(scope=scope).get("mcp-session-id", "")
                asyncio.get_running_loop().call_later(0.01, on_stream, session)

        await app(scope, receive, note if scope["method"] == "GET" else send)

    return watch


def _gated(app: ASGIApp, token: str | None) -> ASGIApp:
    async def gate(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        if token and not _bears(scope, token):
            text = "Send the header `Authorization: Bearer TOKEN`."
            answer = PlainTextResponse(text, 401, {"WWW-Authenticate": "Bearer"})
        elif scope["path"].rstrip("/") != PATH:
            answer = PlainTextResponse(f"The MCP endpoint is {PATH}.", 404)
        await answer(scope, receive, send)

    return gate


def _bears(scope: Scope, token: str) -> bool:
    scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
    matches = hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
    return matches and scheme.lower() == "bearer"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
