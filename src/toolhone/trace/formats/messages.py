"""Lists of messages, as OpenAI, Anthropic, Bedrock, Gemini and the Vercel AI SDK write them.

A file holds a list, a request body, or JSONL of either or of single messages.
"""

from collections.abc import Iterator
from typing import Any

import msgspec

from toolhone.core.events import Call, Event, Kind, Setup, Thinking
from toolhone.trace.content import (
    AnthropicUsage,
    ContentPart,
    answer_all,
    blocks_of,
    call_of,
    definitions_of,
    text_of,
)
from toolhone.trace.logfile import LogFile, looks_like_call
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts

_KINDS: dict[str, Kind] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "assistant": "assistant",
    "model": "assistant",
    "tool": "tool",
    "function": "tool",
}
# The Responses API runs these itself, so no output item follows.
_HOSTED = ("mcp", "web_search", "file_search", "code_interpreter", "image_generation")


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(msgspec.Struct):
    function: _Function | str = ""  # Inspect gives the name here
    id: str | None = None
    name: str | None = None
    arguments: Any = None
    args: Any = None
    custom: dict[str, Any] | None = None

    def call(self) -> Call:
        if self.custom:
            return call_of(self.id, text_of(self.custom.get("name")), self.custom.get("input"))
        if isinstance(self.function, str):
            return call_of(self.id, self.function or self.name, self.arguments or self.args)
        return call_of(self.id, self.function.name, self.function.arguments)


class Message(msgspec.Struct):
    role: str = ""
    content: Any = None
    parts: list[Any] | None = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None
    tool_call_id: str | None = None
    tool_call_ids: list[str] | None = None
    usage: AnthropicUsage | None = None
    error: Any = None
    # Items of the Responses API have no role.
    type: str = ""
    id: Any = None
    call_id: str | None = None
    name: str | None = None
    server_label: str | None = None
    status: Any = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    summary: Any = None

    @property
    def kind(self) -> Kind | None:
        return _KINDS.get(self.role.strip().lower())

    def outcome(self, flagged: bool) -> tuple[str, bool]:
        error = self.error.get("message") if isinstance(self.error, dict) else self.error
        text = text_of(error) or text_of(self.content or self.output or self.error)
        failed = bool(self.error) or self.status in ("failed", "error")
        return text, failed or (not flagged and text.startswith("Error"))


def record(
    agent: Agent,
    messages: list[Any],
    file: LogFile,
    transcripts: Transcripts,
    *,
    flagged: bool = False,
) -> None:
    """Add messages to a run, one event each. `flagged` says that the format marks its errors."""
    for given in messages:
        for message in file.each([given], Message):
            content = message.parts or message.content
            listed = content if isinstance(content, list) else [text_of(content)]
            parts = list(
                file.each([new for old in listed for new in _as_anthropic(old)], ContentPart)
            )
            if message.kind == "tool" and not any(part.tool_use_id for part in parts):
                call_id = message.tool_call_id or next(iter(message.tool_call_ids or ()), "")
                agent.answer(call_id, *message.outcome(flagged))
            elif message.kind:
                unread = file.unread_calls
                for part in parts:
                    if part.server_name and part.name:
                        part.name = transcripts.hosted_name(part.server_name, part.name)
                has_calls = _turn(agent, message, parts, file)
                if not has_calls and unread == file.unread_calls and looks_like_call(given):
                    file.skip(given)
            elif not _item(agent, message, transcripts, flagged):
                file.skip(given)


def _turn(agent: Agent, message: Message, parts: list[ContentPart], file: LogFile) -> bool:
    """Record a message, and say whether it had calls or results."""
    blocks = blocks_of(parts, file)
    if message.kind != "assistant":
        answered = answer_all(agent, parts)
        if blocks or not answered:
            agent.add("system" if message.kind == "system" else "user").content_blocks += blocks
        return bool(answered)
    if message.reasoning_content:
        blocks.insert(0, Thinking(message.reasoning_content))
    older = [_ToolCall(message.function_call)] if message.function_call else []
    blocks += [call.call() for call in message.tool_calls or older]
    agent.write(event := agent.add("assistant"), blocks)
    if message.usage:
        event.usage = message.usage.plain()
    answer_all(agent, parts)
    return bool(event.calls)


def _item(agent: Agent, item: Message, transcripts: Transcripts, flagged: bool) -> bool:
    """Record an item of the Responses API, if it is one."""
    call_id = item.call_id or text_of(item.id)
    if item.type.endswith("_output"):
        agent.answer(call_id, *item.outcome(flagged))
    elif item.type.endswith("_call"):
        kind = item.type.removesuffix("_call")
        call = call_of(call_id, item.name or kind, item.arguments or item.input or item.action)
        if item.server_label:
            call.name = transcripts.hosted_name(item.server_label, call.name)
        agent.write(agent.response(), [call])
        if kind in _HOSTED:
            agent.answer(call_id, *item.outcome(flagged=True))
    elif item.type == "reasoning" and (text := text_of(item.content or item.summary)):
        agent.write(agent.response(), [Thinking(text)])
    return item.type.endswith(("_output", "_call", "reasoning", "mcp_list_tools"))


def _as_anthropic(block: Any) -> list[Any]:
    """A content block in Anthropic's notation. One that has a call and its result gives two."""
    match block:
        case str():
            return [{"text": block}]
        case {"toolUse": dict(use)}:  # Bedrock
            return [_use(use.get("toolUseId"), use.get("name"), use.get("input"))]
        case {"toolResult": dict(end)}:
            return [_result(end.get("toolUseId"), end.get("content"), end.get("status") == "error")]
        case {"functionCall": dict(use)} | {"function_call": dict(use)}:  # Gemini
            return [_use(use.get("id") or use.get("name"), use.get("name"), use.get("args"))]
        case {"functionResponse": dict(end)} | {"function_response": dict(end)}:
            said = end.get("response")
            failed = isinstance(said, dict) and bool(said.get("error"))
            return [_result(end.get("id") or end.get("name"), said, failed)]
        case {"toolInvocation": dict(inner)}:  # the Vercel AI SDK, from here on
            return _vercel("", inner)
        case {"type": str(kind), "toolCallId": _}:
            return _vercel(kind, block)
    return [block]


def _vercel(kind: str, block: dict[str, Any]) -> list[Any]:
    call_id, name = block.get("toolCallId"), block.get("toolName") or kind.removeprefix("tool-")
    found = []
    if kind not in ("tool-result", "tool-error"):
        found.append(_use(call_id, name, block.get("input", block.get("args"))))
    if ends := [key for key in ("errorText", "error", "output", "result") if key in block]:
        said, failed = block[ends[0]], ends[0].startswith("error") or bool(block.get("isError"))
        if isinstance(said, dict) and {"type", "value"} <= said.keys():
            said, failed = said["value"], failed or str(said["type"]).startswith("error")
        found.append(_result(call_id, said, failed))
    return found


def _use(call_id: Any, name: Any, arguments: Any) -> dict[str, Any]:
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def _result(call_id: Any, content: Any, failed: bool) -> dict[str, Any]:
    return {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": failed}


def _is_message(row: Any) -> bool:
    if not isinstance(row, dict):
        return False
    is_item = str(row.get("type")).endswith("_call") and "name" in row
    return is_item or str(row.get("role")) in _KINDS


def _messages_in(row: Any) -> list[Any]:
    keys = ("messages", "history", "input", "contents", "output")
    found = [row.get(key) for key in keys] if isinstance(row, dict) else [row]
    lists = [x for x in found if isinstance(x, list) and any(map(_is_message, x[:5]))]
    # A logged request may have its response beside it.
    return (
        lists[0] + lists[-1] if len(lists) > 1 and lists[-1] is found[-1] else next(iter(lists), [])
    )


def _bodies(row: Any) -> list[Any]:
    """The conversations in a value, which may be a list of them."""
    return [row] if _messages_in(row) or not isinstance(row, list) else row


def recognises(row: Any) -> bool:
    return _is_message(row) or any(map(_messages_in, _bodies(row)[:5]))


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    loose = Agent(Recorder())
    for row in file.rows(object):
        for body in _bodies(row):
            if not (messages := _messages_in(body)):
                record(loose, [body], file, transcripts)
                continue
            request = body if isinstance(body, dict) else {}
            setup = Setup(text_of(request.get("model")), definitions_of(request.get("tools")))
            agent = Agent(Recorder(), setup)
            if system := text_of(request.get("system") or request.get("instructions")):
                agent.add("system", system)
            record(agent, messages, file, transcripts)
            if not any(event.calls for event in agent.recorder.events):
                beside = {key: value for key, value in request.items() if value is not messages}
                if looks_like_call(beside):
                    file.skip(beside)
            yield agent.recorder.events
    if loose.last.kind != "start":
        yield loose.recorder.events


FORMAT = Format("OpenAI or Anthropic messages", recognises, read)
