"""Codex CLI rollouts: JSONL of `{timestamp, type, payload}`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.events import Call, Event, Kind, Text, Thinking
from toolhone.trace.content import call_of, exit_code_in, text_of, usage_with_cache, with_exit_code
from toolhone.trace.logfile import LogFile, looks_like_call, parse
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts, agent_home, first_with, is_within

_ROWS = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_BOOKKEEPING = ("world_state", "token_usage_record")
_SAID = ("message", "reasoning", "additional_tools")
_FAILURES = (
    "failed in sandbox",
    "patch rejected",
    "write_stdin failed",
    "execution error",
    "Script failed",
    "apply_patch verification failed",
    "exec command rejected",
    "failed to parse function arguments",
    "unsupported call",
)
_INJECTED = ("<environment_context>", "<user_instructions>", "# AGENTS.md")


class Tokens(msgspec.Struct, frozen=True):
    input_tokens: int = 0
    output_tokens: int = 0
    cached_input_tokens: int = 0


class _Info(msgspec.Struct):
    total_token_usage: Tokens | None = None
    last_token_usage: Tokens | None = None


class CodexItem(msgspec.Struct):
    """A finished piece of work, as rollouts and `codex exec --json` report it."""

    type: str = ""
    id: str = ""
    status: Any = None
    text: Any = None
    server: str = ""
    tool: str = ""
    arguments: Any = None
    result: Any = None
    error: Any = None
    command: Any = None
    source: Any = None
    aggregated_output: str | None = None
    stdout: str | None = None
    exit_code: int | None = None
    changes: Any = None
    query: Any = None
    path: Any = None
    prompt: Any = None
    duration: Any = None

    def as_call(self) -> tuple[Call, str, bool] | None:
        """The call, its result and whether it failed, if this is a call."""
        failed = self.status in ("failed", "declined")
        error = self.error.get("message") if isinstance(self.error, dict) else self.error
        text = text_of(error or self.aggregated_output or self.stdout)
        if self.status == "declined":
            text = text or "Rejected by the user."
        match self.type.replace("_", "").lower():
            case "mcptoolcall":
                result = self.result if isinstance(self.result, dict) else {}
                call = call_of(self.id, f"mcp__{self.server}__{self.tool}", self.arguments)
                failed = failed or bool(error or result.get("isError"))
                return call, text or text_of(result.get("content")), failed
            case "commandexecution" if self.source != "user_shell":
                text, exited = with_exit_code(self.exit_code, text)
                return (
                    call_of(self.id, "exec_command", {"cmd": self.command}),
                    text,
                    exited or failed,
                )
            case "filechange":
                return call_of(self.id, "apply_patch", {"changes": self.changes}), text, failed
            case "websearch":
                return call_of(self.id, "web_search", {"query": self.query}), text, failed
            case "imageview":
                return call_of(self.id, "view_image", {"path": self.path}), text, failed
            case "collabtoolcall" | "collabagenttoolcall" | "dynamictoolcall":
                return call_of(self.id, self.tool, self.arguments or self.prompt), text, failed
        return None

    @property
    def seconds(self) -> float | None:
        match self.duration:
            case {"secs": int(seconds), "nanos": int(nanoseconds)}:
                return seconds + nanoseconds / 1e9
        return None


class _Invocation(msgspec.Struct):
    server: str = ""
    tool: str = ""
    arguments: Any = None


class _Payload(msgspec.Struct):
    type: str = ""
    role: str | None = None
    name: str | None = None
    namespace: str | None = None
    id: Any = None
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
    item: CodexItem | None = None
    invocation: _Invocation | None = None
    result: Any = None
    duration: Any = None

    def finished(self) -> CodexItem | None:
        if self.type == "item_completed":
            return self.item
        if self.type != "mcp_tool_call_end" or not (asked := self.invocation):
            return None
        outcome = self.result if isinstance(self.result, dict) else {}
        return CodexItem(
            "mcp_tool_call",
            self.call_id or "",
            **msgspec.structs.asdict(asked),
            result=outcome.get("Ok"),
            error=outcome.get("Err"),
            duration=self.duration,
        )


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
        self.total: Tokens | None = None
        self.response: Event | None = None
        self.mentions: dict[str, tuple[str | None, str | None]] = {}  # results that name a child
        self.asked: set[int] = set()  # the ids of the model's own calls
        self.open: dict[str, Call] = {}  # those with no output yet
        self.failed: set[str] = set()  # of those, the ones whose end was reported as a failure
        # An `exec` script stands for the calls that it made. It counts itself only if it made
        # none or it failed, so it is held back until its output.
        self.scripts: dict[str, tuple[Call, float | None, int]] = {}
        self.inner_calls = 0

    def events(self) -> Iterator[Event]:
        children = {_meta(LogFile(p), "id"): p for p in parts(self.file, self.transcripts)}
        for row in self.file.rows(_Row):
            self._row(row, children)
            if len(self.agent.recorder.events) > 256:
                yield from self.agent.recorder.drain(keep=128)
        for call, time, before in self.scripts.values():
            if before == self.inner_calls:
                self.agent.write(self.agent.response(time), [call], time)
        self.inherited |= self.own
        for child, path in children.items():
            for part in self.transcripts.part(path, FORMAT):
                cause = self.mentions.get(child, (self.agent.last.id, None))
                agent = Agent(self.agent.recorder, cause=cause)
                yield from _Thread(part, agent, self.transcripts).events()
        yield from self.agent.recorder.drain()

    def _row(self, row: _Row, children: dict[str, Path]) -> None:
        payload = row.payload
        if row.type == "response_item":
            if payload.type.endswith("_call"):
                self.asked.add(hash(str(payload.call_id or payload.id)))
            if not self._replayed(_key(payload)):
                self._item(payload, seconds_of(row.timestamp))
                self._note_children(payload, children)
        elif item := payload.finished():
            self._finished(item, seconds_of(row.timestamp))
        elif payload.info and (total := payload.info.total_token_usage):
            self._count(total, payload.info.last_token_usage or total)
        elif row.type == "turn_context":
            self.agent.setup.model = self.agent.setup.model or payload.model or ""
        elif row.type == "compacted":
            self.agent.add("note", "The context was compacted.").stop_reason = "compacted"
        elif row.type not in (*_ROWS, *_BOOKKEEPING):
            self.file.skip()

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
            self._output(item.call_id or "", *_outcome(item.output or item.tools), time)
        elif item.type == "message" and item.role != "assistant":
            text = text_of(item.content)
            kind: Kind = (
                "user" if item.role == "user" and not text.startswith(_INJECTED) else "system"
            )
            agent.add(kind, text, time)
        elif item.type.endswith("_call"):
            self._call(item, time)
        elif text := text_of(item.content or item.summary):
            self.response = agent.response(time)
            agent.write(self.response, [Thinking(text) if item.type == "reasoning" else Text(text)])
        elif item.type not in _SAID and (item.call_id or item.arguments):
            self.file.skip({"type": "tool_call"})

    def _call(self, item: _Payload, time: float | None) -> None:
        name = item.name or item.type.removesuffix("_call")
        if item.namespace and item.namespace.startswith("mcp__"):
            name = f"{item.namespace.rstrip('_')}__{name.lstrip('_')}"
        call = call_of(item.call_id, name, item.arguments or item.input or item.action)
        self.response = self.agent.response(time)
        if (item.type, name) == ("custom_tool_call", "exec"):
            self.scripts[call.id] = call, time, self.inner_calls
            return
        self.agent.write(self.response, [call], time)
        if item.type == "web_search_call":  # the provider ran it, and no output follows
            self.agent.answer(call.id, "", item.status == "failed").time = time
        else:
            self.open[call.id] = call

    def _output(self, call_id: str, text: str, failed: bool, time: float | None) -> None:
        if script := self.scripts.pop(call_id, None):
            call, began, before = script
            if before != self.inner_calls and not failed:
                return
            if text.startswith("Script completed") and "tools.mcp__" in str(call.arguments):
                self.file.skip({"type": "mcp_tool_call"})  # some versions do not log them
            self.agent.write(self.response or self.agent.response(began), [call], began)
        self.open.pop(call_id, None)
        self.agent.answer(call_id, text, failed or call_id in self.failed, time)
        self.failed.discard(call_id)

    def _finished(self, item: CodexItem, time: float | None) -> None:
        """The only record of a call that a script made, and of an MCP call's failure."""
        is_asked = hash(item.id) in self.asked
        if not (found := item.as_call()):
            if not is_asked and looks_like_call({"type": item.type}):
                self.file.skip()
            return
        call, text, failed = found
        if is_asked:
            if item.server and (asked := self.open.get(item.id)):
                asked.name = call.name  # as the server spells it
                self.failed.update([item.id] if failed else [])
        elif (self.scripts or item.server or item.id.startswith("exec-")) and not self._replayed(
            hash((item.id, call.name))
        ):
            self.inner_calls += 1
            under_way = self.response if self.scripts else None
            self.agent.write(under_way or self.agent.response(time), [call])
            self.agent.answer(call.id, text, failed, time).seconds = item.seconds

    def _count(self, total: Tokens, last: Tokens) -> None:
        """Totals are cumulative and get repeated. A child's may start from its parent's."""
        before, self.total = self.total, total
        if self._replayed(hash(total)) or total == before:
            return
        if before and total.input_tokens >= before.input_tokens:
            pairs = zip(*map(msgspec.structs.astuple, (total, before)), strict=True)
            last = Tokens(*(now - then for now, then in pairs))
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
        return with_exit_code(data["metadata"].get("exit_code"), text_of(data.get("output")))
    header = text[:1000].partition("Output:")[0]
    return text, bool(exit_code_in(header)) or text.startswith(_FAILURES)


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


def logs_of(project: Path) -> Iterator[Path]:
    for path in agent_home("CODEX_HOME", ".codex").glob("*sessions/**/rollout-*.jsonl*"):
        if is_within(first_with(path, "payload", "cwd"), project):
            yield path


FORMAT = Format(
    "Codex", recognises, read, parts, is_built_in=lambda name: "__" not in name, logs_of=logs_of
)
