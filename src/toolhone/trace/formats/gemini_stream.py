"""What `gemini -o stream-json` prints. Results are as displayed, and have no exit code."""

from collections.abc import Iterator
from typing import Any

import msgspec

from toolhone.core.events import Event, Text
from toolhone.trace.content import call_of, text_of, usage_with_cache
from toolhone.trace.formats import gemini
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts


class _Stats(msgspec.Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    cached: int = 0


class _Row(msgspec.Struct):
    type: str
    timestamp: Any = None
    model: str = ""
    role: str = ""
    content: str = ""
    tool_name: str = ""
    tool_id: str = ""
    parameters: Any = None
    status: str = ""
    output: Any = None
    error: dict[str, Any] = {}
    stats: _Stats | None = None


def recognises(row: Any) -> bool:
    if not isinstance(row, dict):
        return False
    return "tool_id" in row or (row.get("type") == "init" and "session_id" in row)


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    agent = Agent(Recorder())
    for row in file.rows(_Row):
        if row.type == "init" and agent.last.kind != "start":
            yield agent.recorder.events  # runs that were appended to one file
            agent = Agent(Recorder())
        agent.setup.model = agent.setup.model or row.model
        if row.tool_name.startswith("mcp_"):
            transcripts.servers.setdefault(row.tool_name, row.tool_name.split("_")[1])
        _record(agent, row, file)
    yield agent.recorder.events


def _record(agent: Agent, row: _Row, file: LogFile) -> None:
    time, error = seconds_of(row.timestamp), text_of(row.error.get("message"))
    if row.type == "tool_use":
        call = call_of(row.tool_id, row.tool_name, row.parameters)
        agent.write(agent.response(time), [call], time)
    elif row.type == "tool_result":
        text = gemini.error_text(error) or text_of(row.output)
        agent.answer(row.tool_id, text, row.status == "error", time)
    elif row.role == "user":
        agent.add("user", row.content, time)
    elif row.type == "message":
        blocks = agent.response(time).content_blocks
        if blocks and isinstance(blocks[-1], Text):  # it comes in pieces
            blocks[-1].text += row.content
        else:
            blocks.append(Text(row.content))
    elif row.type == "result":
        if row.stats:
            agent.response(time).usage = usage_with_cache(*msgspec.structs.astuple(row.stats))
        if error:
            agent.add("note", error, time)
    elif row.type not in ("init", "error"):
        file.skip()


FORMAT = Format("Gemini CLI stream", recognises, read, is_built_in=gemini.FORMAT.is_built_in)
