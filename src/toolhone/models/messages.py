"""Anthropic's Messages API."""

import json
import re

from toolhone.core.events import Block, Call, Event, Result, Text, Thinking, Usage
from toolhone.core.prompt import Prompt
from toolhone.core.tools import ToolSpec
from toolhone.models import wire
from toolhone.models.adapter import Adapter, Route
from toolhone.models.base import CutShort, OnCall, Reply
from toolhone.models.provider import Body, Endpoint

MAX_OUTPUT_TOKENS = 16_000  # the API has no default

_BINDING_BETA = {"anthropic-beta": "thinking-binding-controls-2026-08-01"}
# Sonnet 5.5 and later refuse `disabled`. Their least is short notes between calls.
_NO_DISABLED = re.compile(r"sonnet-(5[-.][5-9]\b|[6-9]\b)")
_CACHE = {"cache_control": {"type": "ephemeral"}}
_CUT_SHORT: dict[str, CutShort] = {
    "refusal": "refusal",
    "max_tokens": "output_limit",
    "model_context_window_exceeded": "context_full",
}
_FAILED = re.compile(r"error|abort|cancel|fail")  # in a stop reason: its calls must not be run
_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


def request(prompt: Prompt) -> Body:
    messages: list[Body] = []
    for event in wire.turns(prompt):
        role = "assistant" if event.kind == "assistant" else "user"
        if not messages or messages[-1]["role"] != role:
            messages.append({"role": role, "content": []})
        messages[-1]["content"] += filter(None, (_block(b, event) for b in event.content_blocks))
    tools = [_tool(ToolSpec(definition)) for definition in prompt.setup.tools]
    if tools:
        # Other runs share the tools, and the next step shares all but the attachment.
        tools[-1] |= _CACHE
        for last in messages[-1]["content"][-1:]:
            last |= _CACHE
    if prompt.attachment:
        messages[-1]["content"].append({"type": "text", "text": prompt.attachment})
    options = prompt.setup.options
    body: Body = {
        "model": wire.model_id(prompt),
        "system": prompt.system or None,
        "messages": messages,
        "tools": tools or None,
        "temperature": options.get("temperature"),
        **_lengths(prompt),
        "stream": True,
    }
    if options.get("thinking") != "none" and _thinking_is_unbound(prompt):
        binding = {"block_binding": {"prefix_mismatch_behavior": "drop_block"}}
        body["thinking"] = body.get("thinking", {"type": "adaptive"}) | binding
    return wire.given(body)


def _thinking_is_unbound(prompt: Prompt) -> bool:
    """Newer models tie thinking to all that came before it, which a skill that moves changes.

    They then refuse the request, unless it lets them drop that thinking.
    """
    after_skill = (event for event in prompt.history if event.skills or "<skill " in prompt.system)
    return any(isinstance(b, Thinking) for event in after_skill for b in event.content_blocks)


def _lengths(prompt: Prompt) -> Body:
    """Newer models take an effort. Older ones take a budget, which `max_tokens` includes."""
    thinking = prompt.setup.options.get("thinking")
    answer = prompt.setup.options.get("max_output_tokens", MAX_OUTPUT_TOKENS)
    if thinking is None:
        return {"max_tokens": answer}
    if thinking == "none":
        off = "between_tools" if _NO_DISABLED.search(wire.model_id(prompt)) else "disabled"
        return {"max_tokens": answer, "thinking": {"type": off}}
    if thinking.isdecimal():
        budget = {"type": "enabled", "budget_tokens": int(thinking)}
        return {"max_tokens": answer + int(thinking), "thinking": budget}
    adaptive = {"type": "adaptive", "display": "summarized"}
    return {"max_tokens": answer, "thinking": adaptive, "output_config": {"effort": thinking}}


def _tool(tool: ToolSpec) -> Body:
    schema = tool.input_schema or {"type": "object", "properties": {}}
    more: Body = {
        key: tool.definition[key] for key in ("strict", "input_examples") if key in tool.definition
    }
    return {"name": tool.name, "description": tool.description, "input_schema": schema, **more}


def _block(block: Block, event: Event) -> Body | None:
    if isinstance(block, Result):
        content: str | list[Body] = block.text
        if block.is_error and not content:  # an empty error is refused
            content = "The tool failed."
        if images := wire.images(event):
            sources = [
                {"type": "base64", "media_type": i.media_type, "data": i.data} for i in images
            ]
            content = [{"type": "text", "text": block.text}]
            content += [{"type": "image", "source": source} for source in sources]
        answer = {"tool_use_id": block.call_id, "content": content, "is_error": block.is_error}
        return {"type": "tool_result", **answer}
    if isinstance(block, Call):
        arguments = block.arguments if isinstance(block.arguments, dict) else {}
        return {"type": "tool_use", "id": block.id, "name": block.name, "input": arguments}
    if isinstance(block, Thinking):
        if block.replay and block.replay.get("type") == "thinking":
            return {**block.replay, "thinking": block.text}
        return dict(block.replay or {})
    return {"type": "text", "text": block.text} if block.text.strip() else None  # blank is refused


class _Reading:
    """A reply as its events arrive."""

    def __init__(self, on_call: OnCall) -> None:
        self.stop_reason = ""
        self._on_call = on_call
        self._open: dict[int, Body] = {}
        # A call with nothing written has no arguments, or was cut off. Only what follows tells.
        self._bare: Body | None = None
        self._blocks: list[Block] = []
        self._usage: dict[str, int] = {}
        self._is_whole = False

    def take(self, event: Body) -> None:
        usage = event.get("usage") or (event.get("message") or {}).get("usage") or {}
        self._usage |= {key: n for key in _USAGE if (n := wire.count(usage.get(key)))}
        if event["type"] == "content_block_start":
            self._release()
            self._open[event["index"]] = event["content_block"]
        elif event["type"] == "content_block_delta":
            block = self._open[event["index"]]
            for key in event["delta"].keys() & {"text", "thinking", "signature", "partial_json"}:
                block[key] = (block.get(key) or "") + event["delta"][key]
        elif event["type"] == "content_block_stop":
            self._stop(self._open.pop(event["index"]))
        elif event["type"] == "message_delta":
            self.stop_reason = str(event["delta"].get("stop_reason") or self.stop_reason)

    def take_whole(self, answer: Body) -> None:
        for block in answer["content"]:
            self._stop(block)
        self._is_whole = True
        self.take({"type": "message_delta", "delta": answer, "usage": answer.get("usage")})

    def reply(self) -> Reply | None:
        if not (self.stop_reason or self._is_whole) or _FAILED.search(self.stop_reason):
            return None
        for block in self._open.values():  # the limit on length can end a reply inside one
            self._stop(block)
        if self._bare and self.stop_reason in _CUT_SHORT:
            self._bare["partial_json"] = "{"
        self._release()
        usage = Usage(*(self._usage.get(key, 0) for key in _USAGE))
        return Reply(self._blocks, usage, self.stop_reason, _CUT_SHORT.get(self.stop_reason))

    def _stop(self, block: Body) -> None:
        self._release()
        if block.get("type") == "tool_use" and not (
            block.get("partial_json") or block.get("input")
        ):
            self._bare = block
        else:
            self._close(block)

    def _release(self) -> None:
        if bare := self._bare:
            self._bare = None
            self._close(bare)

    def _close(self, block: Body) -> None:
        kind = block.get("type")
        if kind == "tool_use":
            written = block.get("partial_json") or json.dumps(block.get("input") or {})
            arguments = wire.parse_arguments(written)
            own = wire.call_id(block.get("id"), [b.id for b in self._blocks if isinstance(b, Call)])
            self._blocks.append(call := Call(own, block.get("name") or "", arguments))
            self._on_call(call)
        elif kind == "thinking":
            signed = {"type": "thinking", "signature": block.get("signature", "")}
            self._blocks.append(Thinking(block.get("thinking") or "", signed))
        elif kind == "redacted_thinking":
            self._blocks.append(Thinking("", block))
        elif block.get("text"):
            self._blocks.append(Text(str(block["text"])))


def _headers(body: Body) -> dict[str, str]:
    return _BINDING_BETA if "block_binding" in body.get("thinking", ()) else {}


def connect(endpoint: Endpoint) -> Adapter:
    # One address should serve for both adapters, so it may have /v1 already.
    root = re.sub(r"(/v1(/messages)?)?/*$", "", endpoint.base_url)
    route = Route(root, "/v1/messages", endpoint.request, _Reading, _headers)
    return Adapter(endpoint, "anthropic", [route])
