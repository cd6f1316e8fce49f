"""One request to a provider. Its SDK sends it, and its API's `Reading` takes what comes back."""

import asyncio
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any, Protocol, Self
from urllib.parse import urlsplit

from toolhone.core.errors import needs_extra
from toolhone.core.prompt import Prompt
from toolhone.models import failures
from toolhone.models.base import OnCall, Reply
from toolhone.models.provider import Body, Endpoint

_LINGER_SECONDS = 0.5  # a body that is read to its end leaves its connection free for the next
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class Reading(Protocol):
    """A reply as it arrives."""

    stop_reason: str

    def take(self, event: Body) -> None:
        """One event of a stream."""

    def take_whole(self, answer: Body) -> None:
        """The answer of a server that does not stream."""

    def reply(self) -> Reply | None:
        """None if the stop reason says that the provider failed."""


@dataclass(frozen=True, kw_only=True)
class Api:
    sdk: str
    client: str  # the name of its asynchronous client
    paths: Sequence[str]  # under the base URL; a later one is tried where an earlier is not there
    reading: Callable[[OnCall], Reading]
    headers: Callable[[Body], Mapping[str, str]] = lambda body: {}


class Adapter:
    """A `Model` behind an HTTP API."""

    def __init__(self, endpoint: Endpoint, api: Api) -> None:
        self.name = endpoint.name
        self.defaults = endpoint.defaults
        self.target = endpoint.target
        self.concurrency = endpoint.concurrency
        self._endpoint, self._api, self._paths = endpoint, api, api.paths
        with needs_extra("models", f"The model {endpoint.name}"):
            self._sdk = sdk = import_module(api.sdk)
            self._http = import_module("httpx2")
        # No proxy can reach this machine.
        here = urlsplit(endpoint.base_url or "").hostname in ("localhost", "127.0.0.1", "::1")
        self._client = getattr(sdk, api.client)(
            api_key=endpoint.key or "none",
            base_url=endpoint.base_url,
            max_retries=0,  # retries are ours, as they must cover a cut stream
            http_client=sdk.DefaultAsyncHttpxClient(trust_env=False) if here else None,
            **({"timeout": sdk.Timeout(None, connect=5)} if endpoint.patient else {}),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def reply(self, prompt: Prompt, on_call: OnCall) -> Reply:
        reading = self._api.reading(on_call)
        try:
            async with await self._send(self._endpoint.request(prompt)) as stream:
                ended = await self._read(stream.response, reading)
        except self._sdk.APIStatusError as error:
            status, headers = error.status_code, error.response.headers
            raise failures.refused(self._endpoint, error.body, status, headers) from None
        except (self._sdk.APIConnectionError, self._http.RequestError) as error:
            place = self._client.base_url.netloc.decode()
            raise failures.unreachable(self._endpoint, place, error) from None
        if (ended or reading.stop_reason) and (reply := reading.reply()):
            return reply
        raise failures.broken_off(self._endpoint, reading.stop_reason)

    async def _send(self, body: Body) -> Any:
        *others, last = self._paths
        for path in others:
            try:
                return await self._post(path, body)
            except self._sdk.APIStatusError as error:
                if error.status_code not in (404, 405) or "model" in str(error.body).lower():
                    raise
        stream = await self._post(last, body)
        self._paths = [last]
        return stream

    async def _post(self, path: str, body: Body) -> Any:
        """Unlike the SDK's typed methods, `post` sends the body untouched."""
        return await self._client.post(
            path,
            body=body,
            options={"headers": self._api.headers(body)},
            cast_to=object,
            stream=True,
            stream_cls=self._sdk.AsyncStream[object],
        )

    async def _read(self, response: Any, reading: Reading) -> bool:
        """Whether the server marked the end, which the SDKs' own iterators keep to themselves."""
        if "event-stream" not in response.headers.get("content-type", "").lower():
            text = (await response.aread()).decode("utf-8-sig", "replace").strip()
            if text and not text.startswith(("data:", "event:", "id:", ":")):
                self._take(text, reading.take_whole)
                return True
        response.headers["content-type"] = "text/event-stream"  # whatever it was called
        ended = False
        try:
            async with asyncio.timeout(None) as linger:
                async for event in self._http.EventSource(response, max_event_size=None):
                    if ended or not event.data.strip():
                        continue
                    if event.data.startswith("[DONE]") or event.event == "message_stop":
                        ended = True
                        linger.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
                    else:
                        self._take(event.data, reading.take, failed=event.event == "error")
        except (TimeoutError, self._http.RequestError):
            if not ended:
                raise
        return ended

    def _take(self, text: str, take: Callable[[Body], None], *, failed: bool = False) -> None:
        try:
            part = json.loads(text)
            if failed or part.get("error"):
                raise failures.refused(self._endpoint, part)
            take(part)
        except _MISSHAPEN as error:
            # Where a connection closes with no word, half an event is all that shows the cut.
            if isinstance(error, json.JSONDecodeError) and text.startswith("{"):
                raise failures.broken_off(self._endpoint, "") from None
            blame = failures.refused if failed else failures.malformed
            raise blame(self._endpoint, text) from None
