"""Cursor's agent transcripts: JSONL of `{role, message}`. They hold calls, and no results."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolhone.core.events import Event
from toolhone.trace.content import call_of
from toolhone.trace.formats.messages import record
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts


def recognises(row: Any) -> bool:
    return isinstance(row, dict) and "role" in row and isinstance(row.get("message"), dict)


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    agent = Agent(Recorder())
    for row in file.rows(dict):
        if recognises(row):
            record(agent, [{"role": row["role"], **row["message"]}], file, transcripts)
        elif row.get("type") != "turn_ended":
            file.skip()
    for call in (call for event in agent.recorder.events for call in event.calls):
        match call.name, call.arguments:  # one tool of Cursor's stands for every server's
            case "CallMcpTool", {"server": server, "toolName": tool, **rest}:
                inner = call_of(call.id, f"mcp__{server}__{tool}", rest.get("arguments"))
                call.name, call.arguments = inner.name, inner.arguments
    yield agent.recorder.events


def logs_of(project: Path) -> Iterator[Path]:
    folder = re.sub(r"[^A-Za-z0-9]+", "-", str(project)).strip("-")
    return (Path.home() / ".cursor/projects" / folder).glob("agent-transcripts/**/*.jsonl")


FORMAT = Format(
    "Cursor",
    recognises,
    read,
    is_built_in=lambda name: not name.startswith("mcp_"),
    logs_of=logs_of,
)
