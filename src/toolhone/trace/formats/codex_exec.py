"""What `codex exec --json` prints. It has neither the prompt nor any times."""

from collections.abc import Iterator
from typing import Any

import msgspec

from toolhone.core.events import Event, Text, Thinking
from toolhone.trace.content import text_of, usage_with_cache
from toolhone.trace.formats import codex
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts

_ROWS = ("thread.", "turn.", "item.")


class _Row(msgspec.Struct):
    type: str
    item: codex.CodexItem | None = None
    usage: codex.Tokens | None = None
    error: dict[str, Any] = {}


def recognises(row: Any) -> bool:
    return isinstance(row, dict) and row.get("type") in ("thread.started", "item.completed")


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    agent = Agent(Recorder())
    for row in file.rows(_Row):
        if row.type == "thread.started" and agent.last.kind != "start":
            yield agent.recorder.events  # runs that were appended to one file
            agent = Agent(Recorder())
        elif row.item:
            _item(agent, row.item, row.type == "item.completed", file)
        elif row.usage:
            agent.response().usage = usage_with_cache(*msgspec.structs.astuple(row.usage))
        elif row.type == "turn.failed":
            agent.add("note", text_of(row.error.get("message")))
        elif not row.type.startswith((*_ROWS, "error")):
            file.skip()
    yield agent.recorder.events


def _item(agent: Agent, item: codex.CodexItem, is_done: bool, file: LogFile) -> None:
    if found := item.as_call():
        call, text, failed = found
        if not agent.awaits(call.id):
            agent.write(agent.response(), [call])
        if is_done:
            agent.answer(call.id, text, failed)
    elif is_done and (text := text_of(item.text)):
        agent.write(agent.response(), [Thinking(text) if item.type == "reasoning" else Text(text)])
    elif is_done and item.type not in ("error", "todo_list", "agent_message", "reasoning"):
        file.skip()


FORMAT = Format("Codex stream", recognises, read, is_built_in=codex.FORMAT.is_built_in)
