"""OpenAI's Chat Completions, which most servers speak."""

import re
from dataclasses import dataclass, replace
from typing import Any

from toolhone.core.events import Block, Call, Event, Text, Thinking, Usage
from toolhone.core.prompt import Prompt
from toolhone.core.tools import ToolSpec, compact_json
from toolhone.models import wire
from toolhone.models.adapter import Adapter, Api
from toolhone.models.base import OnCall, Reply
from toolhone.models.provider import Body, Endpoint

_PATH = "/chat/completions"
_FAILED = ("error", "insufficient_system_resource")  # OpenRouter's and DeepSeek's finish reasons
_REASONING_FIELDS = ("reasoning_content", "reasoning")


def request(prompt: Prompt, *, length_field: str = "max_tokens") -> Body:
    messages: list[Body] = [{"role": "system", "content": prompt.system}] if prompt.system else []
    messages += map(_message, wire.turns(prompt))
    # Some templates need turns to alternate.
    if prompt.attachment and messages[-1]["role"] == "user":
        messages[-1]["content"] += f"\n\n{prompt.attachment}"
    elif prompt.attachment:
        messages.append({"role": "user", "content": prompt.attachment})
    options = prompt.setup.options
    body = {
        "model": wire.model_id(prompt),
        "messages": messages,
        "tools": [_tool(ToolSpec(definition)) for definition in prompt.setup.tools] or None,
        "temperature": options.get("temperature"),
        "seed": options.get("seed"),
        "reasoning_effort": options.get("thinking"),
        length_field: options.get("max_output_tokens"),
        "stream": True,
        "stream_options": {"include_usage": True},
    }
    return {key: value for key, value in body.items() if value is not None}


def _tool(tool: ToolSpec) -> Body:
    parameters = tool.input_schema or {"type": "object", "properties": {}}
    function = {"name": tool.name, "description": tool.description, "parameters": parameters}
    if "strict" in tool.definition:
        function["strict"] = tool.definition["strict"]
    return {"type": "function", "function": function}


def _message(event: Event) -> Body:
    if event.kind == "tool":
        return {
            "role": "tool",
            "tool_call_id": event.tool_call_id,
            "content": event.results[0].text,
        }
    message: Body = {"role": event.kind, "content": event.text}
    for block in event.content_blocks:
        if isinstance(block, Thinking) and block.replay:  # back in the fields that it came in
            message |= {
                key: block.text if kept is True else kept for key, kept in block.replay.items()
            }
    if event.calls:
        message["tool_calls"] = list(map(_call, event.calls))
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

    def whole(self) -> dict[str, Any] | None:
        """The stream does not mark a call's end, but an object that has closed cannot go on."""
        closed = self.name and self.arguments.rstrip().endswith("}")
        arguments = wire.parse_arguments(self.arguments) if closed else ""
        return None if isinstance(arguments, str) else arguments


class _Reading:
    """A reply as its chunks arrive."""

    def __init__(self, on_call: OnCall) -> None:
        self.stop_reason = ""
        self._on_call = on_call
        self._text = self._thinking = ""
        self._replay: dict[str, Any] = {}
        self._refused = False
        self._usage = Usage()
        self._drafts: list[_Draft] = []
        self._by_index: dict[int, _Draft] = {}
        self._calls: list[Call] = []

    def take(self, event: Body) -> None:
        if usage := event.get("usage"):
            details = usage.get("prompt_tokens_details") or {}
            read, written = (details.get(k) or 0 for k in ("cached_tokens", "cache_write_tokens"))
            fresh = max((usage.get("prompt_tokens") or 0) - read - written, 0)
            self._usage = Usage(fresh, usage.get("completion_tokens") or 0, read, written)
        for choice in event.get("choices") or ():
            self.stop_reason = choice.get("finish_reason") or self.stop_reason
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
        self.take(answer | {"choices": [choice | {"delta": message | {"tool_calls": calls}}]})

    def reply(self) -> Reply | None:
        if self.stop_reason in _FAILED:
            return None
        refused = self._refused or self.stop_reason == "content_filter"
        cut = self.stop_reason == "length"
        for draft in self._drafts[len(self._calls) :]:
            unwritten = cut and not draft.arguments.strip()
            self._add_call(draft, "" if unwritten else wire.parse_arguments(draft.arguments))
        blocks: list[Block] = [Thinking(self._thinking, self._replay)] if self._replay else []
        blocks += [Text(self._text)] if self._text else []
        return Reply(
            [*blocks, *self._calls],
            self._usage,
            self.stop_reason,
            "refusal" if refused else "output_limit" if cut else None,
        )

    def _take_thinking(self, delta: Body) -> None:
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
        if index is None:
            same = [d for d in self._drafts if d.id and d.id == piece.get("id")] or self._drafts
            draft = same[-1] if same else None
        else:
            draft = self._by_index.get(index)
        if not draft or _opens_another(draft, piece, name, more):
            self._drafts.append(draft := _Draft(piece.get("id")))
        if index is not None:
            self._by_index[index] = draft
        draft.id = draft.id or piece.get("id")
        if not draft.arguments and name != draft.name:  # a name comes in parts, or again and again
            draft.name += name
        draft.name = draft.name or name
        draft.arguments += more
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


def connect(endpoint: Endpoint) -> Adapter:
    address = endpoint.base_url and endpoint.base_url.rstrip("/").removesuffix(_PATH)
    # Most servers have the API under /v1, and people often leave that out of the address.
    has_version = not address or re.search(r"/v\d\w*(/|$)", address)
    paths = [_PATH] if has_version else [_PATH, f"/v1{_PATH}"]
    api = Api(sdk="openai", client="AsyncOpenAI", paths=paths, reading=_Reading)
    return Adapter(replace(endpoint, base_url=address), api)
