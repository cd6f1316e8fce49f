"""opencode: its SQLite database, `opencode export`, and what `opencode run --format json` prints.

All three hold messages that are made of the same parts.
"""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Block, Event, Setup, Text, Thinking, Usage
from toolhone.core.files import unreadable
from toolhone.trace.content import call_of, text_of, with_exit_code
from toolhone.trace.logfile import LogFile, looks_like_call, parse
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts, agent_home, is_within

if TYPE_CHECKING:
    from sqlite3 import Connection

_SQLITE = b"SQLite format 3\0"
_BUILT_IN = frozenset({
    "apply_patch", "bash", "batch", "codesearch", "edit", "glob", "grep", "invalid", "list", "lsp",
    "multiedit", "patch", "question", "read", "skill", "task", "todoread", "todowrite", "webfetch",
    "websearch", "write",
})  # fmt: skip


class _Tokens(msgspec.Struct):
    input: int | None = None
    output: int | None = None
    reasoning: int | None = None
    cache: dict[str, int | None] = {}

    def usage(self) -> Usage:
        cached = self.cache.get("read") or 0, self.cache.get("write") or 0
        return Usage(self.input or 0, (self.output or 0) + (self.reasoning or 0), *cached)


class _State(msgspec.Struct):
    status: str = ""
    input: Any = None
    output: Any = None
    error: Any = None
    metadata: dict[str, Any] | None = None
    time: dict[str, float] = {}


class _Part(msgspec.Struct):
    type: str
    text: str = ""
    tool: str = ""
    call_id: str = msgspec.field(default="", name="callID")
    state: _State | None = None
    tokens: _Tokens | None = None


class _Info(msgspec.Struct):
    role: str = "assistant"
    model_id: str = msgspec.field(default="", name="modelID")
    tokens: _Tokens | None = None
    time: dict[str, float | None] = {}


class _Message(msgspec.Struct):
    info: _Info
    parts: list[Any]


def recognises(row: Any) -> bool:
    if isinstance(row, LogFile):
        with _database(row.path) as database:
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
            return {"session", "message", "part"} <= tables
    match row:
        case {"sessionID": _, "type": _} | {"info": {"id": _}, "messages": [{"parts": _}, *_]}:
            return True
    return False


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    if file.head.startswith(_SQLITE):
        yield from _stored(file, transcripts)
        return
    streams: dict[str, dict[str, Any]] = {}  # the messages of each session, by id
    for row in file.rows(dict):
        match row:
            case {"messages": list(messages)}:
                yield _run(Setup(), messages, file)
            case {"sessionID": str(session), "part": dict(part)}:
                new = {"info": {"time": {"created": row.get("timestamp")}}, "parts": []}
                stream = streams.setdefault(session, {})
                stream.setdefault(str(part.get("messageID")), new)["parts"].append(part)
            case {"sessionID": str(session), "type": "error"}:
                streams.setdefault(session, {})
            case _:
                file.skip()
    for stream in streams.values():
        yield _run(Setup(), list(stream.values()), file)


def _run(
    setup: Setup,
    messages: list[Any],
    file: LogFile,
    child: Callable[[str], list[Any]] = lambda session: [],
) -> list[Event]:
    """`child` gives the messages of a sub-agent's session."""

    def record(agent: Agent, messages: list[Any]) -> None:
        for message in file.each(messages, _Message):
            event, used = _message(agent, message, file)
            for call_id, state in used:
                facts = state.metadata or {}
                if inner := child(str(facts.get("sessionId"))):
                    record(Agent(agent.recorder, cause=(event.id, call_id)), inner)
                if state.status in ("completed", "error"):
                    text, exited = with_exit_code(
                        facts.get("exit"), text_of(state.error or state.output)
                    )
                    began, ended = (state.time.get(key, 0) / 1000 for key in ("start", "end"))
                    result = agent.answer(
                        call_id, text, exited or state.status == "error", ended or None
                    )
                    result.seconds = max(ended - began, 0) if began and ended else None

    record(main := Agent(Recorder(), setup), messages)
    return main.recorder.events


def _message(
    agent: Agent, message: _Message, file: LogFile
) -> tuple[Event, list[tuple[str, _State]]]:
    info, used, counts = message.info, [], []
    blocks: list[Block] = []
    for given in message.parts:
        for part in file.each([given], _Part):
            if part.tool and part.state:
                blocks.append(call_of(part.call_id, part.tool, part.state.input))
                used.append((part.call_id, part.state))
            elif part.text:
                blocks.append(Thinking(part.text) if part.type == "reasoning" else Text(part.text))
            elif part.tokens:
                counts.append(part.tokens)
            elif looks_like_call(given):
                file.skip(given)
    time = (info.time.get("created") or 0) / 1000 or None
    agent.write(
        event := agent.add("user" if info.role == "user" else "assistant", time=time), blocks
    )
    agent.setup.model = agent.setup.model or info.model_id
    # A message repeats the count of its last step.
    if counts := counts or ([info.tokens] if info.tokens else []):
        event.usage = sum((tokens.usage() for tokens in counts), Usage())
    return event, used


def _stored(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    with _database(file.path) as database:
        # A sub-agent's session comes after its parent's, and is a run only if that passed it by.
        query = "SELECT id, directory FROM session ORDER BY parent_id IS NOT NULL, time_created"
        left = dict(database.execute(query))

        def take(session: str) -> list[Any]:
            return _messages(database, session) if left.pop(session, None) is not None else []

        for session, folder in list(left.items()):
            is_wanted = not transcripts.project or is_within(folder, transcripts.project)
            if is_wanted and (messages := take(session)):
                child = take if transcripts.follow else lambda session: []
                yield _run(Setup(options={"session": session}), messages, file, child)


def _messages(database: "Connection", session: str) -> list[Any]:
    query = "SELECT id, data FROM message WHERE session_id = ? ORDER BY time_created, id"
    rows = database.execute(query, [session])
    found: dict[str, Any] = {key: {"info": parse(data, dict), "parts": []} for key, data in rows}
    query = "SELECT message_id, data FROM part WHERE session_id = ? ORDER BY id"
    for key, data in database.execute(query, [session]):
        found.setdefault(key, {"info": {}, "parts": []})["parts"].append(parse(data, dict))
    return list(found.values())


@contextmanager
def _database(path: Path) -> Iterator["Connection"]:
    import sqlite3

    # Read-only alone would leave a journal beside a closed database. A live one's must be read.
    mode = "mode=ro" if path.with_name(f"{path.name}-wal").exists() else "immutable=1"
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            yield database
    except sqlite3.Error as error:
        raise unreadable(path, OSError(error)) from None


def logs_of(project: Path) -> Iterator[Path]:
    for path in agent_home("XDG_DATA_HOME", ".local/share").glob("opencode/opencode*.db"):
        try:
            with _database(path) as database:
                folders = database.execute("SELECT DISTINCT directory FROM session").fetchall()
        except ToolhoneError:
            continue
        if any(is_within(folder, project) for (folder,) in folders):
            yield path


FORMAT = Format(
    "opencode",
    recognises,
    read,
    accompanies=lambda path: path.name.endswith((".db-wal", ".db-shm")),
    magic=_SQLITE,
    is_built_in=_BUILT_IN.__contains__,
    logs_of=logs_of,
)
