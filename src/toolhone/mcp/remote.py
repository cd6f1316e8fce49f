"""A server at a URL, spoken to over streamable HTTP."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import httpx2
from mcp.client.streamable_http import streamable_http_client

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import MAX_BYTES
from toolhone.mcp.address import Address

_CHECK_URL = "Check that the server runs and that this is its MCP endpoint, which is often /mcp."


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, body: httpx2.AsyncByteStream) -> None:
        self._body = body

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._body:
            if (size := size + len(chunk)) > MAX_BYTES:
                raise httpx2.StreamError(f"the reply is over {MAX_BYTES // 2**20} MB")
            yield chunk

    async def aclose(self) -> None:
        await self._body.aclose()


class Remote:
    def __init__(self, address: Address) -> None:
        self.address = address
        self.noise: list[str] = []  # HTTP has none
        self.ended = asyncio.Event()
        self.status = 0  # of the last POST; the SDK does not pass it on

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[tuple[Any, Any]]:
        async with (
            httpx2.AsyncClient(
                headers=self._headers(), timeout=None, event_hooks={"response": [self._note]}
            ) as http,
            streamable_http_client(
                self._url(),
                http_client=http,
                max_sse_event_size=MAX_BYTES,
                keep_open_on_network_error=True,
            ) as streams,
        ):
            yield streams

    async def failure(self, doing: str, cause: BaseException | None) -> ToolhoneError:
        """Why the connection ended."""
        while cause and cause.__cause__:
            cause = cause.__cause__
        why = self.address.mask(str(cause or "")).rstrip(".") or "it closed the connection"
        message = f"{self.address.label} could not be reached {doing}: {why}."
        return ToolhoneError("SERVER_UNREACHABLE", message, _CHECK_URL)

    def refusal(self) -> ToolhoneError | None:
        """What the last status says of a failed greeting."""
        message = f"{self.address.label} answered with HTTP {self.status}."
        if self.status in (401, 403):
            fix = "Send a valid token with --header 'Authorization: Bearer TOKEN'."
            return ToolhoneError("SERVER_REFUSED", message, fix)
        if self.status >= 404:
            fix = f"{_CHECK_URL} The older HTTP+SSE transport is not supported."
            return ToolhoneError("SERVER_UNREACHABLE", message, fix)
        return None

    def last_words(self) -> str:
        return ""

    async def _note(self, response: httpx2.Response) -> None:
        if response.request.method == "POST":
            self.status = response.status_code
        # The SDK bounds each event of a stream, but reads any other body whole.
        is_stream = response.is_success and "text/event-stream" in response.headers.get(
            "content-type", ""
        )
        if not is_stream and isinstance(response.stream, httpx2.AsyncByteStream):
            response.stream = _Bounded(response.stream)

    def _url(self) -> str:
        try:
            url = httpx2.URL(str(self.address.target))
            if url.host and (url.port or 0) < 2**16:
                return str(url)
        except (httpx2.InvalidURL, ValueError):
            pass
        message = f"{self.address.label} is not a valid URL."
        raise ToolhoneError("BAD_SOURCE", message, "Write it as http://HOST:PORT/PATH.")

    def _headers(self) -> dict[str, str]:
        for name, value in self.address.headers.items():
            if not re.fullmatch(r"[!-9;-~]+", name) or not re.fullmatch(r"[\t -~]*", value.strip()):
                message = f"The header `{name}` has a character that HTTP does not allow."
                raise ToolhoneError("BAD_SOURCE", message, "Use printable ASCII, on one line.")
        return {name: value.strip() for name, value in self.address.headers.items()}
