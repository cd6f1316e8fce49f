"""One request to a provider. Its SDK sends and retries it, and a `Reading` takes the reply."""

import asyncio
import json
import logging
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any, Literal, Protocol, Self

from toolhone.core.errors import ToolhoneError, needs_extra
from toolhone.core.prompt import Prompt
from toolhone.models import failures, wire
from toolhone.models.base import OnCall, Reply
from toolhone.models.provider import Body, Endpoint
from toolhone.models.retry import OutageError, retries

MAX_WAIT_SECONDS = 120
MAX_RETRIED = 3  # requests in a row that an outage outlasts; after that, each gets one try

_LINGER_SECONDS = 0.5  # a body that is read to its end leaves its connection free for the next
_MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_NO_IMAGES = re.compile(r"(?i)image|vision|multi-?modal")
_CLIENTS = {"openai": "AsyncOpenAI", "anthropic": "AsyncAnthropic"}

_log = logging.getLogger("toolhone.models")


class ReplyReader(Protocol):
    """A reply as it arrives."""

    stop_reason: str

    def take(self, event: Body) -> None:
        """One event of a stream."""

    def take_whole(self, answer: Body) -> None:
        """The answer of a server that does not stream."""

    def reply(self) -> Reply | None:
        """None if it broke off, or the stop reason says that the provider failed."""


@dataclass(frozen=True)
class Route:
    """One API at one address."""

    root: str
    path: str
    request: Callable[[Prompt], Body]
    reading: Callable[[OnCall], ReplyReader]
    headers: Callable[[Body], Mapping[str, str]] = lambda body: {}
    on_advice: bool = False  # to be taken only when the server's refusal names its path


class Adapter:
    """A `Model` behind an HTTP API. It keeps to the first of its routes that the server takes."""

    def __init__(
        self, endpoint: Endpoint, sdk: Literal["openai", "anthropic"], routes: Sequence[Route]
    ) -> None:
        self.name = endpoint.name
        self.defaults = endpoint.defaults
        self.target = endpoint.target
        self.concurrency = endpoint.concurrency
        self._endpoint, self._routes = endpoint, list(routes)
        self._outages = 0
        with needs_extra("models", f"The model {endpoint.name}"):
            self._sdk = import_module(sdk)
            self._http = import_module("httpx2")
        self._cuts = (self._http.RequestError, self._sdk.APIConnectionError)
        self._address = self._http.URL(endpoint.base_url)
        self._client = getattr(self._sdk, _CLIENTS[sdk])(
            api_key=endpoint.key or "none",  # with none given, the SDK would look for its own
            base_url=endpoint.base_url,
            http_client=self._sdk.DefaultAsyncHttpxClient(
                # No proxy can reach this machine.
                trust_env=self._address.host not in ("localhost", "127.0.0.1", "::1"),
                event_hooks={"request": [self._withhold], "response": [self._limit_wait]},
            ),
            **({"timeout": self._sdk.Timeout(None, connect=5)} if endpoint.patient else {}),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def reply(self, prompt: Prompt, on_call: OnCall) -> Reply:
        if not any(map(wire.images, prompt.history)):
            return await self._reply(prompt, on_call)
        why = "it takes only text"
        try:
            if self._endpoint.images:
                return await self._reply(prompt, on_call)
        except ToolhoneError as error:
            # Servers word this in many ways, so a request without them is the test.
            is_named = _NO_IMAGES.search(error.message.removeprefix(self.name))
            if isinstance(error, OutageError) or not (is_named or error.code == "PROVIDER_ERROR"):
                raise
            why = error.message.rstrip(".")
        reply = await self._reply(wire.without_images(prompt), on_call)
        return replace(reply, notes=[f"Images in results were not sent to the model: {why}."])

    async def _reply(self, prompt: Prompt, on_call: OnCall) -> Reply:
        place = self._address.netloc.decode()
        try:
            route, stream = await self._send(prompt)
        except self._sdk.APIStatusError as error:
            self._outages = self._outages + 1 if error.status_code >= 500 else 0
            raise failures.refused(self._endpoint, error.body, error.status_code) from None
        except self._sdk.APIConnectionError as error:
            self._outages += 1
            raise ToolhoneError(*failures.unreachable(self._endpoint, place, error)) from None
        self._outages = 0
        reading = route.reading(on_call)
        try:
            async with stream:
                ended = await self._read(stream.response, reading)
        except self._cuts as error:
            raise OutageError(*failures.unreachable(self._endpoint, place, error)) from None
        reply = reading.reply() if ended or reading.stop_reason else None
        # A model that chooses to say nothing still spends a token on ending its turn.
        if reply and (reply.blocks or reply.cut_short or reply.usage.output_tokens):
            return reply
        raise failures.broken_off(self._endpoint, reading.stop_reason)

    async def _send(self, prompt: Prompt) -> tuple[Route, Any]:
        route, *others = self._routes
        while True:
            body = route.request(prompt)
            tries = retries() if self._outages < MAX_RETRIED else 0
            try:
                # Unlike the typed methods, `post` leaves schemas and other servers' fields alone.
                stream = await self._client.post(
                    route.root + route.path,
                    body=body,
                    options={"headers": route.headers(body), "max_retries": tries},
                    cast_to=object,
                    stream=True,
                    stream_cls=self._sdk.AsyncStream[object],
                )
            except self._sdk.APIStatusError as error:
                if not (following := _next_route(route, others, error.status_code, error.body)):
                    raise
                others.remove(route := following)
            else:
                self._routes = [route, *(o for o in others if o.on_advice)]
                return route, stream

    async def _withhold(self, request: Any) -> None:
        """Take out what is not meant for this address. It runs for a redirect too."""
        there, here = request.url, self._address
        is_here = there.netloc == here.netloc and there.scheme in (here.scheme, "https")
        if not (is_here and self._endpoint.sdk_headers):
            custom = os.environ.get(f"{self._sdk.__name__.upper()}_CUSTOM_HEADERS", "")
            named = [line.partition(":")[0].strip() for line in custom.splitlines()]
            for name in (*named, "openai-organization", "openai-project"):
                request.headers.pop(name, None)
        if not is_here:
            for name in ("authorization", "x-api-key"):
                request.headers.pop(name, None)
        elif self._endpoint.key:  # a header from the environment may have had its place
            request.headers.setdefault("authorization", f"Bearer {self._endpoint.key}")

    async def _limit_wait(self, response: Any) -> None:
        """Left alone, an SDK waits in silence, and Anthropic's for as many days as it is told."""
        if not response.is_error:
            return
        headers = response.headers
        seconds = wire.count(headers.get("retry-after-ms")) // 1000
        if not (seconds := seconds or wire.count(headers.get("retry-after"))):
            headers.pop("retry-after", None)  # a date, which the SDK's growing waits will do for
        if seconds > MAX_WAIT_SECONDS:
            headers["x-should-retry"] = "false"
        elif seconds >= 10:
            _log.warning("%s asks for a wait of %d s.", self.name, seconds)

    async def _read(self, response: Any, reading: ReplyReader) -> bool:
        """Whether the server marked the end. The SDKs' iterators end alike on that and on a cut."""
        if "event-stream" not in response.headers.get("content-type", "").lower():
            text = (await response.aread()).decode("utf-8-sig", "replace").strip()
            if text and not text.startswith(("data:", "event:", "id:", ":")):
                self._take(text, reading.take_whole, is_whole=True)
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
                    else:
                        self._take(event.data, reading.take, failed=event.event == "error")
                    if ended := ended or reading.stop_reason.startswith("response."):
                        linger.reschedule(asyncio.get_running_loop().time() + _LINGER_SECONDS)
        except (TimeoutError, *self._cuts):
            if not ended:
                raise
        return ended

    def _take(
        self,
        text: str,
        take: Callable[[Body], None],
        *,
        is_whole: bool = False,
        failed: bool = False,
    ) -> None:
        try:
            part = json.loads(text)
            if error := (part if failed else _error_in(part)):
                raise failures.refused(self._endpoint, error)
            take(part)
        except _MISSHAPEN as error:
            # Where a connection closes with no word, half an event is all that shows the cut.
            if isinstance(error, json.JSONDecodeError) and text.startswith("{"):
                raise failures.broken_off(self._endpoint, "") from None
            blame = failures.malformed if is_whole else failures.refused
            raise blame(self._endpoint, text) from None


def _next_route(route: Route, others: Sequence[Route], status: int, body: Any) -> Route | None:
    said = str(body).lower()
    for other in others:
        if other.on_advice and other.root == route.root and other.path in said:
            return other
    if status in (404, 405) and "model" not in said:
        return next((other for other in others if not other.on_advice), None)
    return None


def _error_in(part: Body) -> Any:
    """Servers that have answered 200 already have many ways to say that they failed."""
    inner = part.get("response")
    if isinstance(inner, dict) and inner.get("error"):
        return inner
    kinds = (part.get("type"), part.get("object"))
    is_bare = not any(kinds) and "choices" not in part
    says = isinstance(part.get("message") or part.get("detail"), str)
    return part if part.get("error") or "error" in kinds or (is_bare and says) else None
