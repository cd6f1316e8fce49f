"""Codex CLI rollouts: JSONL of `{timestamp, type, payload}`."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.events import Event, Kind, Text, Thinking
from toolhone.trace.content import call_of, text_of, usage_with_cache
from toolhone.trace.logfile import LogFile, parse
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts

_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_EXIT_CODE = re.compile(r"(?:Process exited with code|Exit code:) (-?\d+)")
_FAILURES = (
    "failed in sandbox",
    "patch rejected",
    "write_stdin failed",
    "execution error",
    "Script failed",
)
_INJECTED = ("<environment_context>", "<user_instructions>", "# AGENTS.md")


class _Tokens(msgspec.Struct, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_input_tokens: int = 0


class _Info(msgspec.Struct):
    total_token_usage: _Tokens | None = None
    last_token_usage: _Tokens | None = None


class _Payload(msgspec.Struct):
    type: str = ""
    role: str | None = None
    name: str | None = None
    namespace: str | None = None
    call_id: str | None = None
    model: str | None = None
    status: Any = None
    content: Any = None
    summary: Any = None
    arguments: Any = None
    input: Any = None
    action: Any = None
    output: Any = None
    tools: Any = None
    info: _Info | None = None


class _Row(msgspec.Struct):
    type: str
    payload: _Payload
    timestamp: Any = None


class _Thread:
    """One file. A fork or a sub-agent replays its parent's rows, which are counted once."""

    def __init__(self, file: LogFile, agent: Agent, transcripts: Transcripts) -> None:
        self.file, self.agent, self.transcripts = file, agent, transcripts
        self.parent = _parent(file)
        family = (__name__, _first_ancestor(file, transcripts) or file.path)
        self.inherited: set[int] = transcripts.memo.setdefault(family, set())
        self.own: set[int] = set()
        self.total: _Tokens | None = None
        self.response: Event | None = None
        self.mentions: dict[str, tuple[str | None, str | None]] = {}  # results that name a child

    def events(self) -> Iterator[Event]:
        children = {_meta(LogFile(p), "id"): p for p in parts(self.file, self.transcripts)}
        for row in self.file.rows(_Row):
            payload = row.payload
            if row.type == "response_item" and not self._replayed(_key(payload)):
                self._item(payload, seconds_of(row.timestamp))
                self._note_children(payload, children)
                if len(self.agent.recorder.events) > 256:
                    yield from self.agent.recorder.drain(keep=128)
            elif payload.info and (total := payload.info.total_token_usage):
                self._count(total, payload.info.last_token_usage or total)
            elif row.type == "turn_context":
                self.agent.setup.model = self.agent.setup.model or payload.model or ""
            elif row.type == "compacted":
                self.agent.add("note", "The context was compacted.").stop_reason = "compacted"
            self.file.skipped += row.type not in _ROWS
        self.inherited |= self.own
        for child, path in children.items():
            for part in self.transcripts.part(path, FORMAT):
                cause = self.mentions.get(child, (self.agent.last.id, None))
                agent = Agent(self.agent.recorder, cause=cause)
                yield from _Thread(part, agent, self.transcripts).events()
        yield from self.agent.recorder.drain()

    def _replayed(self, key: int) -> bool:
        self.own.add(key)
        return key in self.inherited

    def _note_children(self, item: _Payload, children: dict[str, Path]) -> None:
        for child in children:
            if item.output and child in text_of(item.output):
                self.mentions.setdefault(child, (self.agent.last.parent_event_id, item.call_id))

    def _item(self, item: _Payload, time: float | None) -> None:
        agent = self.agent
        if item.type.endswith("_output"):
            agent.answer(item.call_id or "", *_outcome(item.output or item.tools), time)
        elif item.type == "message" and item.role != "assistant":
            text = text_of(item.content)
            kind: Kind = (
                "user" if item.role == "user" and not text.startswith(_INJECTED) else "system"
            )
            agent.add(kind, text, time)
        elif item.type.endswith("_call"):
            name = item.name or item.type.removesuffix("_call")
            call = call_of(item.call_id, name, item.arguments or item.input or item.action)
            self.response = agent.response(time)
            agent.write(self.response, [call], time)
            if item.namespace and item.namespace.startswith("mcp__"):
                self.transcripts.servers[name] = item.namespace.removeprefix("mcp__").strip("_")
            if item.type == "web_search_call":  # the provider ran it, and no output follows
                agent.answer(call.id, "", item.status == "failed").time = time
        elif text := text_of(item.content or item.summary):
            self.response = agent.response(time)
            agent.write(self.response, [Thinking(text) if item.type == "reasoning" else Text(text)])

    def _count(self, total: _Tokens, last: _Tokens) -> None:
        """Totals are cumulative and get repeated. A child's may start from its parent's."""
        before, self.total = self.total, total
        if self._replayed(hash(total)) or total == before:
            return
        if before and total.input_tokens >= before.input_tokens:
            pairs = zip(*map(msgspec.structs.astuple, (total, before)), strict=True)
            last = _Tokens(*(now - then for now, then in pairs))
        elif not before and not self.parent:
            last = total
        usage = usage_with_cache(*msgspec.structs.astuple(last))
        # Older versions write the count before the response that it is for.
        if not self.response or self.response.usage:
            self.response = self.agent.response(self.agent.last.time)
        self.response.usage = self.response.usage + usage if self.response.usage else usage


def _key(item: _Payload) -> int:
    body = item.content or item.summary or item.action or item.arguments or item.output
    return hash((item.type, item.call_id, item.name, str(body)))


def _outcome(output: Any) -> tuple[str, bool]:
    """A result's text, and whether it failed. Codex has no flag for that."""
    text = text_of(output)
    data = parse(text, dict) if text.startswith("{") else None
    if data and isinstance(data.get("metadata"), dict):
        status = data["metadata"].get("exit_code")
        failed = status not in (None, 0, "0")
        return f"Exit code: {status}\n" * failed + text_of(data.get("output")), failed
    code = _EXIT_CODE.search(text[:1000].partition("Output:")[0])
    return text, bool(code and int(code[1])) or text.startswith(_FAILURES)


def _meta(file: LogFile, *keys: str) -> str:
    value = next(file.first_rows(), None)
    for key in ("payload", *keys):
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def _spawner(file: LogFile) -> str:
    return _meta(file, "source", "subagent", "thread_spawn", "parent_thread_id")


def _parent(file: LogFile) -> str:
    return _spawner(file) or _meta(file, "forked_from_id")


def _first_ancestor(file: LogFile, transcripts: Transcripts) -> str:
    """Note where this thread came from, and go back as far as the threads noted so far allow."""
    parents: dict[str, str] = transcripts.memo.setdefault(__name__, {})
    line = [_meta(file, "id")]
    parents[line[0]] = _parent(file)
    while (parent := parents.get(line[-1])) and parent not in line:
        line.append(parent)
    return line[-1]


def recognises(row: Any) -> bool:
    return isinstance(row, dict) and row.get("type") in _ROWS and "payload" in row


def parts(file: LogFile, transcripts: Transcripts) -> list[Path]:
    _first_ancestor(file, transcripts)  # parts are sought for every file before any is read
    thread = _meta(file, "id")
    if not (thread and transcripts.follow):
        return []
    return transcripts.beside(file, "*.jsonl*", _spawner).get(thread, [])


def read(file: LogFile, transcripts: Transcripts) -> Iterator[Iterator[Event]]:
    yield _Thread(file, Agent(Recorder()), transcripts).events()


FORMAT = Format("Codex", recognises, read, parts)
