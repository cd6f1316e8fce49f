"""OpenAI and Anthropic messages: a list, a request body, or JSONL of either or of messages."""

from collections.abc import Iterator
from typing import Any

import msgspec

from toolhone.core.events import Call, Event, Kind, Setup, Thinking
from toolhone.trace.content import (
    AnthropicUsage,
    Part,
    answer_all,
    blocks_of,
    call_of,
    definitions_of,
    parts_of,
    text_of,
)
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts

_KINDS: dict[str, Kind] = {"system": "system", "developer": "system", "user": "user"}


class _Function(msgspec.Struct):
    name: str | None = None
    arguments: Any = None


class _ToolCall(msgspec.Struct):
    function: _Function | str = ""  # Inspect gives the name here
    id: str | None = None
    arguments: Any = None
    custom: dict[str, Any] | None = None

    def call(self) -> Call:
        if self.custom:
            return call_of(self.id, text_of(self.custom.get("name")), self.custom.get("input"))
        if isinstance(self.function, str):
            return call_of(self.id, self.function, self.arguments)
        return call_of(self.id, self.function.name, self.function.arguments)


class Message(msgspec.Struct):
    role: str = ""
    content: Any = None
    reasoning_content: str | None = None
    tool_calls: list[_ToolCall] | None = None
    function_call: _Function | None = None
    tool_call_id: str | None = None
    tool_call_ids: list[str] | None = None
    usage: AnthropicUsage | None = None
    error: Any = None
    # Items of the Responses API have no role.
    type: str | None = None
    call_id: str | None = None
    name: str | None = None
    arguments: Any = None
    output: Any = None

    def __post_init__(self) -> None:
        self.role = self.role.strip().lower()


def record(
    agent: Agent,
    messages: list[Any],
    file: LogFile,
    transcripts: Transcripts,
    *,
    flagged: bool = False,
) -> None:
    """Add messages to a run, one event each. `flagged` says that the format marks its errors."""
    for message in file.each(messages, Message):
        if message.role in ("tool", "function") or message.type == "function_call_output":
            ids = [message.tool_call_id or message.call_id, *(message.tool_call_ids or [])]
            error = message.error
            text = text_of(error.get("message") if isinstance(error, dict) else error)
            text = text or text_of(message.content or message.output)
            failed = bool(error) or (not flagged and text.startswith("Error"))
            agent.answer(next(filter(None, ids), ""), text, failed)
        elif message.type == "function_call":
            call = call_of(message.call_id, message.name, message.arguments)
            agent.write(agent.response(), [call])
        elif message.role in (*_KINDS, "assistant"):
            content = message.content
            parts = list(file.each(content, Part)) if isinstance(content, list) else None
            _turn(agent, message, parts_of(text_of(content) if parts is None else parts))
            for part in parts or []:
                if part.server_name and part.name:
                    transcripts.servers[part.name] = part.server_name
        else:
            file.skipped += 1


def _turn(agent: Agent, message: Message, parts: list[Part]) -> None:
    blocks = blocks_of(parts)
    if message.role != "assistant":
        if not answer_all(agent, parts) or blocks:
            agent.add(_KINDS[message.role]).content_blocks.extend(blocks)
        return
    if message.reasoning_content:
        blocks.insert(0, Thinking(message.reasoning_content))
    older = [_ToolCall(message.function_call)] if message.function_call else []
    blocks += [call.call() for call in message.tool_calls or older]
    agent.write(event := agent.add("assistant"), blocks)
    if message.usage:
        event.usage = message.usage.plain()
    answer_all(agent, parts)


def _is_message(row: Any) -> bool:
    return isinstance(row, dict) and row.get("role") in (*_KINDS, "assistant", "tool")


def _messages_in(row: Any) -> list[Any]:
    found = (
        [row.get(key) for key in ("messages", "history", "input")]
        if isinstance(row, dict)
        else [row]
    )
    return next((x for x in found if isinstance(x, list) and any(map(_is_message, x[:5]))), [])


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
            yield agent.recorder.events
    if loose.last.kind != "start":
        yield loose.recorder.events


FORMAT = Format("OpenAI or Anthropic messages", recognises, read)
