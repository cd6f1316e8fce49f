"""A server at a URL, spoken to through the SDK's HTTP transports."""

import asyncio
import json
import logging
import re
import time
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from contextvars import ContextVar, copy_context
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import Any

import httpx2
import mcp_types as types
from mcp.client.oauth import OAuthError
from mcp.client.sse import sse_client
from mcp.client.streamable_http import streamable_http_client
from mcp.shared import inbound
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from mcp.shared.message import ClientMessageMetadata, SessionMessage

from toolhone.core.aio import first_cause
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import MAX_BYTES
from toolhone.mcp import oauth
from toolhone.mcp.address import Address
from toolhone.mcp.link import SESSION_LOST, VERSION, Hear, Json, Link, LinkError, object_at

BUSY = (408, 429, 502, 503, 504)

_CHECK_URL = "Check that the server runs and that this is its MCP endpoint, which is often /mcp."

# The SDK sends a message, and reads what answers it, in the context of its sender.
_asking: ContextVar[int | None] = ContextVar("asking", default=None)

# Without a handler, Python would print the SDK's tracebacks. They are reported as errors instead.
logging.getLogger("mcp").addHandler(logging.NullHandler())


class Remote(Link):
    """`schemas` are those of the tools, which may ask for arguments as headers."""

    def __init__(
        self, address: Address, hear: Hear, schemas: Mapping[str, Json], *, sse: bool
    ) -> None:
        super().__init__(address, hear)
        self._schemas, self._sse = schemas, sse
        self._url, self._given = url_of(address), _given_headers(address)
        self._outgoing: asyncio.Queue[Json] = asyncio.Queue()
        self._account = oauth.Account(self._url)
        # The user's own credentials are never replaced.
        self._may_sign_in = not httpx2.URL(self._url).userinfo and not any(
            name.lower() == "authorization" for name in self._given
        )

    async def sign_in(self) -> bool:
        if not (self._may_sign_in and await self._account.sign_in()):
            return False
        self._client.auth = self._account.auth
        return True

    def refusal(self, response: httpx2.Response) -> LinkError:
        return self._account.refusal(response, self._may_sign_in)

    def _write(self, message: Json, line: bytes) -> None:
        self._outgoing.put_nowait(message)

    async def _hold(self, opened: "asyncio.Future[None]") -> None:
        try:
            async with await self._transport() as (read, write), asyncio.TaskGroup() as tasks:
                work = [tasks.create_task(self._read(read)), tasks.create_task(self._post(write))]
                opened.set_result(None)
                await self._ended.wait()
                for task in work:
                    task.cancel()
        except Exception as error:
            failure = self._as_failure(first_cause(error))
            self._end(failure)
            raise failure from None

    async def _transport(self) -> AbstractAsyncContextManager[Any]:
        client = self._client = _Client(self, headers=self._given, timeout=None)
        if self._may_sign_in and await self._account.is_signed_in():
            client.auth = self._account.auth
        if self._sse:
            return sse_client(
                self._url,
                httpx_client_factory=lambda *_, **__: client,
                max_sse_event_size=MAX_BYTES,
            )
        return _streamable(self._url, client)

    async def _post(self, write: Any) -> None:
        while True:
            message = await self._outgoing.get()
            _asking.set(message.get("id") if "method" in message else None)
            with suppress(ValueError):  # a client's answer that is no JSON-RPC
                typed = types.jsonrpc_message_adapter.validate_python(message, by_name=False)
                metadata = ClientMessageMetadata(headers=self._headers(message))
                await write.send(SessionMessage(typed, metadata))

    async def _read(self, read: Any) -> None:
        async for item in read:
            if isinstance(item, Exception):
                continue
            related = (read.last_context or copy_context()).get(_asking)
            kind = getattr(item.metadata, "error_type", None)
            if kind is ConnectionClosedError:
                self.fail(item.message.id, item.metadata.cause or EOFError())
            else:
                self._receive(item.message.model_dump(by_alias=True, exclude_unset=True), related)
        self._end(self._as_failure(EOFError()))

    def fail(self, number: int, error: BaseException) -> None:
        failure = self._as_failure(error)
        self._settle(number, failure)
        if failure.code == SESSION_LOST:
            self._end(LinkError("SERVER_DOWN", failure.what, failure.fix))

    def _as_failure(self, error: BaseException) -> LinkError:
        if isinstance(error, LinkError):
            return error
        if isinstance(error, SessionNotFoundError):
            return LinkError(SESSION_LOST, "no longer knows our session", "Call again.")
        if isinstance(error, OAuthError):
            return self._account.failure(error)
        why = self.address.mask(str(error)).rstrip(".") or "it closed the connection"
        if isinstance(error, EOFError | httpx2.ReadError | httpx2.RemoteProtocolError):
            return LinkError("SERVER_EXITED", f"broke off its answer ({why})", "Look at its log.")
        return LinkError("SERVER_UNREACHABLE", f"could not be reached ({why})", _CHECK_URL)

    def _headers(self, message: Json) -> dict[str, str]:
        params, method = object_at(message, "params"), message.get("method")
        version = object_at(params, "_meta").get(VERSION)
        if not isinstance(version, str) or not method:
            return {inbound.MCP_PROTOCOL_VERSION_HEADER: self.version} if self.version else {}
        headers = {inbound.MCP_PROTOCOL_VERSION_HEADER: version, inbound.MCP_METHOD_HEADER: method}
        if isinstance(name := params.get(inbound.NAME_BEARING_METHODS.get(method, "taskId")), str):
            headers[inbound.MCP_NAME_HEADER] = inbound.encode_header_value(name)
            schema = self._schemas.get(name) if method == "tools/call" else None
            if schema and not inbound.find_invalid_x_mcp_header(schema):
                asked = inbound.x_mcp_header_map(schema)
                headers |= inbound.mcp_param_headers(asked, object_at(params, "arguments"))
        return headers


# Reading them takes longer than the rest of connecting, which an eval does for every trial.
_certificates = cache(httpx2.create_ssl_context)


class _Client(httpx2.AsyncClient):
    """The SDK makes every bad status a JSON-RPC error, so failures are taken out before it."""

    def __init__(self, remote: Remote, **options: Any) -> None:
        super().__init__(verify=_certificates(), **options)
        self._remote = remote

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        options["stream"] = True
        try:
            response = await super().send(request, **options)
            try:
                return await self._checked(response)
            except BaseException:
                await response.aclose()
                raise
        except (LinkError, OAuthError, SessionNotFoundError, httpx2.RequestError) as error:
            if request.method != "POST":
                raise
            if (number := _asking.get()) is not None:
                self._remote.fail(number, error)
            return httpx2.Response(202, request=request)

    async def _checked(self, response: httpx2.Response) -> httpx2.Response:
        if response.is_success and "text/event-stream" in response.headers.get("content-type", ""):
            return response  # the SDK bounds each event
        if isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Bounded(response.stream)
        await response.aread()
        status, sent = response.status_code, response.request
        if status < 400 or (sent.method != "POST" and "mcp-session-id" in sent.headers):
            return response
        what = f"answered with HTTP {status}"
        if status in (401, 403):
            raise self._remote.refusal(response)
        if status in BUSY:
            wait = response.headers.get("retry-after", "")
            fix = "It is busy or down. Wait, or make fewer calls at once."
            raise LinkError("SERVER_BUSY", what, fix, status, _seconds(wait))
        # The TypeScript SDK's examples, and so many servers, say this with 400.
        is_lost = status == 404 or (status == 400 and b"session" in response.content.lower())
        if is_lost and "mcp-session-id" in sent.headers:
            raise SessionNotFoundError(types.INVALID_REQUEST, "Session not found")
        if sent.method == "POST" and _is_rpc_error(response):
            return response
        if status >= 500:
            raise LinkError("SERVER_ERROR", what, "Look at its log.", status)
        raise LinkError("SERVER_UNREACHABLE", what, _CHECK_URL, status)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream) -> None:
        self._body = body

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._body:
            if (size := size + len(chunk)) > MAX_BYTES:
                what = f"sent a reply of over {MAX_BYTES // 2**20} MB"
                raise LinkError("SERVER_ERROR", what, "Have it cut or page what it sends.", 200)
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()


@asynccontextmanager
async def _streamable(url: str, client: httpx2.AsyncClient) -> AsyncIterator[Any]:
    async with (
        client,
        streamable_http_client(
            url, http_client=client, max_sse_event_size=MAX_BYTES, keep_open_on_network_error=True
        ) as streams,
    ):
        yield streams


def url_of(address: Address) -> str:
    with suppress(httpx2.InvalidURL, ValueError):
        url = httpx2.URL(str(address.target))
        if url.host and (url.port or 0) < 2**16:
            return str(url)
    message = f"{address.label} is not a valid URL."
    raise ToolhoneError("BAD_SOURCE", message, "Write it as http://HOST:PORT/PATH.")


def _given_headers(address: Address) -> dict[str, str]:
    for name, value in address.headers.items():
        if not re.fullmatch(r"[!-9;-~]+", name) or not re.fullmatch(r"[\t -~]*", value.strip()):
            message = f"The header `{name}` has a character that HTTP does not allow."
            raise ToolhoneError("BAD_SOURCE", message, "Use printable ASCII, on one line.")
    return {name: value.strip() for name, value in address.headers.items()}


def _is_rpc_error(response: httpx2.Response) -> bool:
    try:
        return isinstance(object_at(json.loads(response.content), "error").get("code"), int)
    except (ValueError, RecursionError):
        return False


def _seconds(retry_after: str) -> float | None:
    """The header has seconds or a date."""
    if retry_after.isdecimal():
        return float(retry_after)
    when = parsedate_tz(retry_after)
    return max(mktime_tz(when) - time.time(), 0) if when else None
