"""OpenAI's Chat Completions, which most servers speak."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from toolhone.core.events import Block, Call, Event, Text, Thinking, Usage
from toolhone.core.prompt import Prompt
from toolhone.core.tools import compact_json
from toolhone.models import wire
from toolhone.models.adapter import Adapter, Route
from toolhone.models.base import OnCall, Reply
from toolhone.models.provider import Body, Endpoint

# Finish reasons by which gateways and servers say that they gave up on a reply.
_FAILED = re.compile(r"(?i)error|abort|cancel|fail|time_?out|insufficient")
_REASONING_FIELDS = ("reasoning_content", "reasoning")
_REPLAYED = (*_REASONING_FIELDS, "reasoning_details", "extra_content")
_OF_CALLS = "calls"  # in `Thinking.replay`: more fields for each call, such as Gemini's signature


def request(prompt: Prompt, *, length_field: str = "max_tokens") -> Body:
    messages: list[Body] = [{"role": "system", "content": prompt.system}] if prompt.system else []
    for _, group in groupby(wire.turns(prompt), lambda event: event.kind):
        events = list(group)
        messages += map(message_of, events)
        # Only a user's message can hold an image, and none may come between a step's results.
        if parts := [part for event in events for part in _image_parts(event)]:
            messages.append({"role": "user", "content": parts})
    # Some templates need turns to alternate.
    if prompt.attachment and messages[-1]["role"] == "user":
        last = messages[-1]
        is_text = isinstance(last["content"], str)
        last["content"] += f"\n\n{prompt.attachment}" if is_text else [_part(prompt.attachment)]
    elif prompt.attachment:
        messages.append({"role": "user", "content": prompt.attachment})
    options = prompt.setup.options
    body = {
        "model": wire.model_id(prompt),
        "messages": messages,
        "tools": tools_of(prompt),
        "temperature": options.get("temperature"),
        "seed": options.get("seed"),
        "reasoning_effort": options.get("thinking"),
        length_field: options.get("max_output_tokens"),
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return wire.given(body)


def tools_of(prompt: Prompt) -> list[Body] | None:
    return [{"type": "function", "function": wire.function(t)} for t in prompt.setup.tools] or None


def _part(text: str) -> Body:
    return {"type": "text", "text": text}


def _image_parts(event: Event) -> list[Body]:
    urls = map(wire.data_url, wire.images(event))
    parts: list[Body] = [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    return parts and [_part(f"From the result of {event.results[0].name}:"), *parts]


def message_of(event: Event) -> Body:
    if event.kind == "tool":
        return {
            "role": "tool",
            "tool_call_id": event.tool_call_id,
            "content": event.results[0].text,
        }
    message: Body = {"role": event.kind, "content": event.text}
    extras: Body = {}
    for block in event.content_blocks:
        if isinstance(block, Thinking) and block.replay:  # back in the fields that it came in
            extras = block.replay.get(_OF_CALLS, {})
            for key, kept in block.replay.items():
                if key in _REPLAYED:
                    message[key] = block.text if kept is True else kept
    if event.calls:
        message["tool_calls"] = [_call(call) | extras.get(call.id, {}) for call in event.calls]
    return message


def _call(call: Call) -> Body:
    # Servers refuse a history with broken arguments. The error result quotes them.
    arguments = compact_json(call.arguments) if isinstance(call.arguments, dict) else "{}"
    return {
        "id": call.id,
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }


@dataclass
class _Draft:
    id: str | None
    name: str = ""
    arguments: str = ""
    extra: Any = None

    def whole(self) -> dict[str, Any] | None:
        """The stream does not mark a call's end, but an object that has closed cannot go on."""
        closed = self.name and self.arguments.rstrip().endswith("}")
        arguments = wire.parse_arguments(self.arguments) if closed else ""
        return None if isinstance(arguments, str) else arguments


class ChunkReader:
    """A reply as its chunks arrive."""

    def __init__(self, on_call: OnCall) -> None:
        self.stop_reason = ""
        self._on_call = on_call
        self._text = self._thinking = ""
        self._replay: dict[str, Any] = {}
        self._refused = self._is_whole = False
        self._usage = Usage()
        self._drafts: list[_Draft] = []
        self._by_index: dict[int, _Draft] = {}
        self._calls: list[Call] = []

    def take(self, event: Body) -> None:
        if usage := event.get("usage"):
            keys = ("prompt_tokens", "completion_tokens", "prompt_tokens_details")
            self._usage = wire.usage(*map(usage.get, keys))
        for choice in event.get("choices") or ():
            reason = "error" if choice.get("error") else choice.get("finish_reason")
            self.stop_reason = str(reason or self.stop_reason)
            delta = choice.get("delta") or {}
            self._text += _text_of(delta.get("content")) or delta.get("refusal") or ""
            self._refused |= bool(delta.get("refusal"))
            self._take_thinking(delta)
            for piece in delta.get("tool_calls") or ():
                self._take_call(piece)

    def take_whole(self, answer: Body) -> None:
        choice = answer["choices"][0]
        message = choice["message"]
        calls = [call | {"index": at} for at, call in enumerate(message.get("tool_calls") or ())]
        self._is_whole = True
        self.take(answer | {"choices": [choice | {"delta": message | {"tool_calls": calls}}]})

    def reply(self) -> Reply | None:
        if self._has_broken_off():
            return None
        refused = self._refused or self.stop_reason == "content_filter"
        cut = self.stop_reason == "length"
        for draft in self._drafts[len(self._calls) :]:
            unwritten = cut and not draft.arguments.strip()
            self._add_call(draft, "" if unwritten else wire.parse_arguments(draft.arguments))
        made = zip(self._calls, self._drafts, strict=True)
        if extras := {call.id: {"extra_content": d.extra} for call, d in made if d.extra}:
            self._replay[_OF_CALLS] = extras
        blocks: list[Block] = [Thinking(self._thinking, self._replay)] if self._replay else []
        blocks += [Text(self._text)] if self._text else []
        return Reply(
            [*blocks, *self._calls],
            self._usage,
            self.stop_reason,
            "refusal" if refused else "output_limit" if cut else None,
        )

    def _has_broken_off(self) -> bool:
        if self.stop_reason == "tool_calls" and not (self._drafts or self._text):
            return True
        # Arguments that do not close are the model's mistake only where it is said to have ended.
        in_a_call = len(self._calls) < len(self._drafts) and not self._is_whole
        return bool(_FAILED.search(self.stop_reason)) if self.stop_reason else in_a_call

    def _take_thinking(self, delta: Body) -> None:
        if extra := delta.get("extra_content"):
            self._replay["extra_content"] = extra
        if field := next((field for field in _REASONING_FIELDS if delta.get(field)), None):
            self._thinking += delta[field]
            self._replay[field] = True
        for piece in delta.get("reasoning_details") or ():  # OpenRouter's, which may be signed
            details = self._replay.setdefault("reasoning_details", [])
            text = next((key for key in ("text", "summary") if piece["type"].endswith(key)), None)
            if (
                text
                and details
                and all(details[-1].get(k) == piece.get(k) for k in ("type", "index"))
            ):
                whole = (details[-1].get(text) or "") + (piece.get(text) or "")
                details[-1] |= {key: value for key, value in piece.items() if value} | {text: whole}
            else:
                details.append(piece)

    def _take_call(self, piece: Body) -> None:
        function, index = piece.get("function") or {}, piece.get("index")
        name, more = function.get("name") or "", function.get("arguments")
        more = more if isinstance(more, str) else "" if more is None else compact_json(more)
        draft = self._by_index.get(index) if index is not None else self._by_id(piece.get("id"))
        if not draft or _opens_another(draft, piece, name, more):
            self._drafts.append(draft := _Draft(piece.get("id")))
        if index is not None:
            self._by_index[index] = draft
        draft.id = draft.id or piece.get("id")
        draft.extra = piece.get("extra_content") or draft.extra
        if not draft.arguments and name != draft.name:  # a name comes in parts, or again and again
            draft.name += name
        draft.name = draft.name or name
        draft.arguments += more
        self._offer_whole_calls()

    def _by_id(self, own: str | None) -> _Draft | None:
        same = [draft for draft in self._drafts if own and draft.id == own] or self._drafts
        return same[-1] if same else None

    def _offer_whole_calls(self) -> None:
        for waiting in self._drafts[len(self._calls) :]:
            if (arguments := waiting.whole()) is None:
                break
            self._on_call(self._add_call(waiting, arguments))

    def _add_call(self, draft: _Draft, arguments: dict[str, Any] | str) -> Call:
        own = wire.call_id(draft.id, [call.id for call in self._calls])
        self._calls.append(Call(own, draft.name, arguments))
        return self._calls[-1]


def _opens_another(draft: _Draft, piece: Body, name: str, arguments: str) -> bool:
    """Some servers give every call the same index, or none, and some give no id."""
    if not (name and draft.name):
        return False
    if piece.get("id") and draft.id and piece["id"] != draft.id:
        return True
    if name != draft.name:
        return bool(draft.arguments) or piece.get("index") is None
    return arguments.lstrip().startswith("{") and draft.whole() is not None


def _text_of(content: Any) -> Any:
    """A few servers write it as a list of parts."""
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    return content


def routes(address: str, request: Callable[[Prompt], Body]) -> list[Route]:
    address = address.rstrip("/").removesuffix("/chat/completions").removesuffix("/responses")
    # Most servers have the API under /v1, and people often leave that out of the address.
    roots = [address] if re.search(r"[^/]/v\d\w*(/|$)", address) else [address, f"{address}/v1"]
    return [Route(root, "/chat/completions", request, ChunkReader) for root in roots]


def connect(endpoint: Endpoint) -> Adapter:
    return Adapter(endpoint, "openai", routes(endpoint.base_url, endpoint.request))
