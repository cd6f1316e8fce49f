"""Gemini CLI sessions: JSONL in which a message recurs as it grows, or one older JSON document."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.events import Block, Event, Text, Thinking
from toolhone.trace.content import call_of, exit_code_in, text_of, usage_with_cache
from toolhone.trace.logfile import LogFile, looks_like_call, parse
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts, agent_home, is_within, named

_WRAPPER = re.compile(r"\A<untrusted_context>\n|\n</untrusted_context>\Z")
_SERVER = re.compile(r"\((.+) MCP Server\)$")


class _Tokens(msgspec.Struct):
    input: int = 0
    output: int = 0
    cached: int = 0
    thoughts: int = 0


class _Call(msgspec.Struct, rename="camel"):
    name: str
    id: str = ""
    args: Any = None
    status: str = ""
    result: Any = None
    timestamp: Any = None
    display_name: str = ""
    agent_id: str | None = None


class _Message(msgspec.Struct, rename="camel"):
    type: str
    timestamp: Any = None
    content: Any = None
    model: str | None = None
    thoughts: list[dict[str, Any]] | None = None
    tokens: _Tokens | None = None
    tool_calls: list[_Call] | None = None


def recognises(row: Any) -> bool:
    if not isinstance(row, dict):
        return False
    return {"sessionId", "projectHash"} <= row.keys() or row.get("type") == "gemini"


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    agent = Agent(Recorder())
    _record(agent, file, transcripts)
    yield agent.recorder.events


def parts(file: LogFile, transcripts: Transcripts) -> list[Path]:
    """Sub-agents' files are in a folder that is named for the session."""
    first: dict[str, Any] = next(filter(recognises, file.first_rows()), {})
    folder = re.sub(r"[^\w-]", "_", str(first.get("sessionId")))
    return named((file.path.parent / folder).glob("*"), "*.json*")


def _messages(file: LogFile) -> list[Any]:
    """The last state of each. One that was rewound or patched away still ran, so it stays."""
    found: dict[str, Any] = {}
    for row in file.rows(dict):
        update = row.get("$set", row)
        listed = update.get("messages") if isinstance(update, dict) else None
        for message in listed if isinstance(listed, list) else [row]:
            if isinstance(message, dict) and {"id", "type"} <= message.keys():
                found[str(message["id"])] = found.get(str(message["id"]), {}) | message
            elif not row.keys() & {"sessionId", "$set", "$patch", "$rewindTo"}:
                file.skip()
    return list(found.values())


def _record(agent: Agent, file: LogFile, transcripts: Transcripts) -> None:
    causes: dict[str | None, tuple[str, str]] = {}
    for given in _messages(file):
        for message in file.each([given], _Message):
            time, text = seconds_of(message.timestamp), _said(message.content)
            if message.type == "gemini":
                event = _response(agent, message, text, transcripts)
                causes |= {c.agent_id: (event.id, c.id) for c in message.tool_calls or []}
                if not event.calls and looks_like_call(given):
                    file.skip(given)
            elif message.type != "user":
                agent.add("note", text, time)
            elif text:  # the others repeat results
                agent.add("system" if text.startswith("<session_context>") else "user", text, time)
    for path in parts(file, transcripts):
        for part in transcripts.part(path, FORMAT):
            cause = causes.get(path.name.partition(".")[0], (agent.last.id, None))
            _record(Agent(agent.recorder, cause=cause), part, transcripts)


def _response(agent: Agent, message: _Message, text: str, transcripts: Transcripts) -> Event:
    time, calls = seconds_of(message.timestamp), message.tool_calls or []
    thoughts = [f"{t.get('subject')}: {t.get('description')}" for t in message.thoughts or []]
    blocks: list[Block] = [*map(Thinking, thoughts), *([Text(text)] if text else [])]
    blocks += [call_of(call.id, call.name, call.args) for call in calls]
    agent.write(event := agent.add("assistant", time=time), blocks, time)
    agent.setup.model = agent.setup.model or message.model or ""
    if used := message.tokens:
        event.usage = usage_with_cache(used.input, used.output + used.thoughts, used.cached)
    for call in calls:
        if server := _SERVER.search(call.display_name):
            transcripts.servers[call.name] = server[1]
        if call.result or call.status in ("success", "error", "cancelled"):
            agent.answer(call.id, *_outcome(call), seconds_of(call.timestamp))
    return event


def _said(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    return text_of([part for part in parts if not isinstance(part, dict) or "text" in part])


def _outcome(call: _Call) -> tuple[str, bool]:
    match call.result:
        case [{"functionResponse": {"response": dict(response)}}, *rest]:
            said = response.get("error") or response.get("output", response)
            text = _WRAPPER.sub("", text_of([said, *rest]))
        case other:
            text = text_of(other)
    if call.status == "cancelled":
        return f"Cancelled by the user. {text}", True
    footer = text[-200:].rpartition("\nExit Code")[1:]
    exited = call.name == "run_shell_command" and exit_code_in("".join(footer))
    return error_text(text), call.status == "error" or bool(exited)


def error_text(text: str) -> str:
    """A server's own words, where Gemini CLI has wrapped them in a report of the call."""
    if text.startswith("MCP tool '"):
        match parse(text.partition(" with response: ")[2], list):
            case [{"functionResponse": {"response": {"content": content}}}]:
                return text_of(content)
    return text


def logs_of(project: Path) -> Iterator[Path]:
    hashed = hashlib.sha256(bytes(project)).hexdigest()  # the name in older versions
    for folder in agent_home("GEMINI_CLI_HOME", "").glob(".gemini/tmp/*"):
        mark = folder / ".project_root"
        root = mark.read_text("utf-8", "replace").strip() if mark.is_file() else None
        if folder.name == hashed or is_within(root, project):
            yield from folder.glob("chats/session-*.json*")


FORMAT = Format(
    "Gemini CLI",
    recognises,
    read,
    parts,
    is_built_in=lambda name: not name.startswith("mcp_"),
    logs_of=logs_of,
)
