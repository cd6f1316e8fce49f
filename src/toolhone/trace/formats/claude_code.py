"""Claude Code sessions and `stream-json` output, with sub-agents inline or in their own files."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.events import Block, Call, Event, Kind, Usage
from toolhone.trace.content import (
    AnthropicUsage,
    ContentPart,
    answer_all,
    blocks_of,
    parts_of,
    text_of,
)
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts, agent_home, first_with, is_within, named

_BOOKKEEPING = frozenset({
    "agent-color", "agent-name", "agent-setting", "ai-title", "attachment", "custom-title",
    "file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "progress",
    "queue-operation", "summary", "system", "tag", "worktree-state",
    "api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch",
    "call-started", "cost-state", "tools-used",
    "rate_limit_event", "result", "stream_event", "tool_progress", "tool_use_summary",
})  # fmt: skip
_SPAWNING = ("Task", "Agent")
_SUB_AGENT = "agent-*.jsonl*"
_UNIQUE = 20  # characters of an id that a provider made, and not a counter such as `msg_1`
_OPEN_EVENTS = 64  # how far back a row may still add to a response, as sub-agents interleave

_Cause = tuple[str | None, str | None]


class _Message(msgspec.Struct, gc=False):
    id: str | None = None
    model: str | None = None
    content: str | list[ContentPart] | None = None
    usage: AnthropicUsage | None = None
    stop_reason: str | None = None


class _ToolUseResult(msgspec.Struct, rename="camel", gc=False):
    agent_id: Any = None


class _Row(msgspec.Struct, rename="camel", gc=False):
    type: str
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    timestamp: Any = None
    agent_id: str | None = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    message: _Message | str | None = None
    tool_use_result: _ToolUseResult | list[Any] | str | float | bool | None = None
    # Only in `stream-json`.
    spawned_by: str | None = msgspec.field(default=None, name="parent_tool_use_id")
    usage: AnthropicUsage | None = None


class _Session:
    def __init__(self, transcripts: Transcripts) -> None:
        self.recorder = Recorder()
        self.main = Agent(self.recorder)
        self.seen: set[int] = transcripts.memo.setdefault(__name__, set())
        self.chains: dict[str | None, Agent] = {}  # inline sub-agents, by the uuids of their rows
        self.responses: dict[str | None, Event] = {}  # by message id
        self.by_prompt: dict[int, _Cause] = {}  # what began each sub-agent, found either way
        self.by_agent_id: dict[str, _Cause] = {}
        self.by_call_id: dict[str | None, _Cause] = {}
        self.new_calls: dict[int, bool] = {}  # of this session, until their results
        self.output_tokens = 0  # that the main agent's responses state

    def read(self, file: LogFile, *, is_part: bool = False) -> Iterator[list[Event]]:
        owner = None if is_part else self.main
        has_main_thread = False
        for row in file.rows(_Row):
            message = row.message
            if type(message) is not _Message or row.type not in ("user", "assistant"):
                self._other(owner, row, file)
                continue
            parts = content if type(content := message.content) is list else parts_of(content)
            has_main_thread |= not row.is_sidechain
            if self._is_copy(row, message, parts) and message.id not in self.responses:
                continue
            agent = owner = owner or self._spawn(row, parts)
            if row.spawned_by or (row.is_sidechain and has_main_thread):
                agent = self._inline(row, parts)
            if row.type == "user":
                self._user(agent, row, parts, file)
                continue
            if len(self.recorder.events) > 8 * _OPEN_EVENTS and message.id not in self.responses:
                yield self.recorder.drain(keep=_OPEN_EVENTS)
                self.responses = dict(list(self.responses.items())[-_OPEN_EVENTS:])
            self._assistant(agent, row, message, parts, file)

    def _other(self, owner: Agent | None, row: _Row, file: LogFile) -> None:
        if row.type not in _BOOKKEEPING:
            file.skip()
        if row.parent_uuid in self.chains:
            self.chains[row.uuid] = self.chains[row.parent_uuid]
        if row.subtype == "compact_boundary" and owner:
            owner.add("note", "The context was compacted.").stop_reason = "compacted"
        elif row.type == "result" and row.usage and self.main.last.usage:
            # A stream's responses state their output as it began. Only this row has the total.
            missing = (row.usage.output_tokens or 0) - self.output_tokens
            self.main.last.usage += Usage(output_tokens=max(missing, 0))
            self.output_tokens = 0

    def _inline(self, row: _Row, parts: list[ContentPart]) -> Agent:
        known = row.spawned_by or row.agent_id
        agent = self.chains.get(known or row.parent_uuid) or self._spawn(row, parts)
        if name := known or row.uuid:
            self.chains[name] = agent
        return agent

    def _is_copy(self, row: _Row, message: _Message, parts: list[ContentPart]) -> bool:
        """Whether an earlier file had this row: a resumed session starts with its history."""
        first = parts[0] if parts else ContentPart()
        call_id = first.id or first.tool_use_id
        if call_id and len(call_id) >= _UNIQUE:
            key = hash(call_id)
            if not first.id:  # a result, which is new if its call was
                return key in self.seen and self.new_calls.pop(key, None) is None
            if key not in self.seen:
                self.new_calls[key] = True
        else:
            mark = call_id or (first.text or first.thinking or "")[:80]
            if not (name := message.id or first.tool_use_id or row.uuid):
                return False
            key = hash((name, mark, len(name) >= _UNIQUE or str(row.timestamp)))
        count = len(self.seen)
        self.seen.add(key)
        return len(self.seen) == count

    def _spawn(self, row: _Row, parts: list[ContentPart]) -> Agent:
        prompt = parts[0].text if parts else None
        named = self.by_call_id.get(row.spawned_by) or self.by_agent_id.get(row.agent_id or "")
        cause = named or self.by_prompt.get(hash(prompt))
        return Agent(self.recorder, cause=cause or (self.main.last.id, None))

    def _user(self, agent: Agent, row: _Row, parts: list[ContentPart], file: LogFile) -> None:
        time, extra = seconds_of(row.timestamp), row.tool_use_result
        if len(parts) == 1 and (part := parts[0]).type == "tool_result":  # nearly every row
            text = part.content if type(part.content) is str else text_of(part.content)
            results = [agent.answer(part.tool_use_id or "", text, bool(part.is_error), time)]
        else:
            results = answer_all(agent, parts, time)
            if blocks := blocks_of(parts, file):
                kind: Kind = "system" if row.is_meta else "user"
                agent.add(kind, time=time).content_blocks.extend(blocks)
        if type(extra) is _ToolUseResult and extra.agent_id and results:
            cause = (results[0].parent_event_id, results[0].tool_call_id)
            self.by_agent_id.setdefault(str(extra.agent_id), cause)

    def _assistant(
        self, agent: Agent, row: _Row, message: _Message, parts: list[ContentPart], file: LogFile
    ) -> None:
        """One response spans several rows. Its blocks are in all, and its usage in the last."""
        time = seconds_of(row.timestamp)
        if not (event := self.responses.get(message.id)):
            event = agent.add("assistant")
            if message.id:
                self.responses[message.id] = event
            agent.setup.model = agent.setup.model or message.model or ""
        for part in parts:
            if part.type == "tool_use" and part.id and part.name and type(part.input) is dict:
                blocks: list[Block] = [Call(part.id, part.name, part.input)]
                if part.name in _SPAWNING:
                    self.by_prompt[hash(str(part.input.get("prompt")))] = (event.id, part.id)
                    self.by_call_id[part.id] = (event.id, part.id)
            else:
                blocks = blocks_of([part], file)
                answer_all(agent, [part], time)
            if blocks and blocks[0] not in event.content_blocks:
                agent.write(event, blocks, time)
        event.time, event.stop_reason = time, message.stop_reason
        if message.usage:
            before = event.usage.output_tokens if event.usage else 0
            event.usage = message.usage.plain()
            if agent is self.main:
                self.output_tokens += event.usage.output_tokens - before


def recognises(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and row.get("type") in ("user", "assistant")
        and isinstance(row.get("message"), dict)
    )


def parts(file: LogFile, transcripts: Transcripts) -> list[Path]:
    if not transcripts.follow or named([file.path], _SUB_AGENT):
        return []
    known: dict[Path, list[Path]] = transcripts.memo.setdefault((__name__, "parts"), {})
    if file.path not in known:
        known[file.path] = _sub_agents(file, transcripts)
    return known[file.path]


def _sub_agents(file: LogFile, transcripts: Transcripts) -> list[Path]:
    folder, found = file.path.parent, []
    # A file is named for its session until it is renamed. Copied history keeps its first id.
    stem, own = _stem(file), _session_of(file)
    renamed = own and own != stem and not transcripts.beside(file, "*.jsonl*", _stem).get(own)
    for session in [stem, own] if renamed else [stem]:
        found += named((folder / session / "subagents").rglob("*"), _SUB_AGENT)
        found += transcripts.beside(file, _SUB_AGENT, _session_of).get(session, [])
    return found


def _stem(file: LogFile) -> str:
    return re.sub(r"(?i)\.\w+(\.gz)?$", "", file.path.name)


def _session_of(file: LogFile) -> str:
    row: dict[str, Any] = next(filter(recognises, file.first_rows()), {})
    return "".join(re.findall(r"[\w-]+", str(row.get("sessionId") or "")))  # it names a folder


def accompanies(path: Path) -> bool:
    """The model was given a preview of a result that was moved, and the session has that."""
    is_note = path.parent.name == "subagents" and path.name.endswith(".meta.json")
    return is_note or path.parent.name == "tool-results"


def read(file: LogFile, transcripts: Transcripts) -> Iterator[Iterator[Event]]:
    yield chain.from_iterable(_batches(file, transcripts))


def _batches(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    session = _Session(transcripts)
    yield from session.read(file)
    for path in parts(file, transcripts):
        for part in transcripts.part(path, FORMAT):
            yield from session.read(part, is_part=True)
    yield session.recorder.drain()


def logs_of(project: Path) -> Iterator[Path]:
    """Folders are named for the working folder, but `a/b` and `a-b` get the same name."""
    start = re.sub(r"[^A-Za-z0-9]", "-", str(project))[:200]
    for path in agent_home("CLAUDE_CONFIG_DIR", ".claude").glob(f"projects/{start}*/*.jsonl"):
        if is_within(first_with(path, "cwd"), project):
            yield path


FORMAT = Format(
    "Claude Code",
    recognises,
    read,
    parts,
    accompanies,
    is_built_in=lambda name: not name.startswith("mcp__"),
    logs_of=logs_of,
)
