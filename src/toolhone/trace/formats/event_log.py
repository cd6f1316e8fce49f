"""toolhone's own event logs, as `run` and `eval` write them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import BUILT_IN_TOOLS, LOG_VERSION, Event
from toolhone.trace.logfile import LogFile
from toolhone.trace.transcripts import Format, Transcripts

_OF_RESULTS = ("run.json", "results.json", "trials.jsonl", "junit.xml", "report.html", ".lock")


def accompanies(path: Path) -> bool:
    return path.name in _OF_RESULTS and (path.parent / "trials").is_dir()


def recognises(row: Any) -> bool:
    return isinstance(row, dict) and {"version", "id", "kind", "agent_id"} <= row.keys()


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    version = next(filter(recognises, file.first_rows()))["version"]
    if version != LOG_VERSION:
        raise ToolhoneError(
            "NEWER_VERSION",
            f"{file.path} is a log of version {version}; this toolhone reads {LOG_VERSION}.",
            "Upgrade toolhone.",
        )
    events: list[Event] = []
    for event in file.rows(Event):
        if event.kind == "start" and event.parent_event_id is None and events:
            yield events  # logs that were appended or joined
            events = []
        events.append(event)
    if events:
        yield events


FORMAT = Format(
    "toolhone",
    recognises,
    read,
    accompanies=accompanies,
    file_per_trial=True,
    is_built_in=BUILT_IN_TOOLS.__contains__,
)
