"""Inspect AI logs: one JSON document, or a `.eval` zip with a document for each sample."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any, cast

import msgspec

from toolhone.core.events import Event, Failure, Setup, Usage, Verdict
from toolhone.core.files import too_large
from toolhone.trace.content import call_of, definitions_of, text_of
from toolhone.trace.formats.messages import record
from toolhone.trace.logfile import MAX_VALUE_BYTES, LogFile, parse, refuse_bomb
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

_ZIP = b"PK\x03\x04"
_ZSTANDARD = 93
_HEADERS = ("header.json", "_journal/start.json")  # only the second, while a run is under way


class _Usage(msgspec.Struct):
    input_tokens: int = 0
    output_tokens: int = 0
    total_tokens: int = 0
    input_tokens_cache_read: int | None = None
    input_tokens_cache_write: int | None = None

    def counted_once(self) -> Usage:
        cached = self.input_tokens_cache_read or 0
        # Older logs count cached tokens in the input, which the total gives away.
        twice = cached if self.input_tokens + self.output_tokens == self.total_tokens else 0
        written = self.input_tokens_cache_write or 0
        return Usage(max(self.input_tokens - twice, 0), self.output_tokens, cached, written)


class _Happening(msgspec.Struct):
    event: str = ""
    id: Any = None
    timestamp: Any = None
    working_time: float | None = None
    tools: Any = None
    type: Any = None
    span_id: str | None = None
    parent_id: str | None = None
    function: Any = None
    arguments: Any = None
    result: Any = None
    error: Any = None
    events: "list[_Happening]" = []  # older logs nest what happened inside a tool


class _Sample(msgspec.Struct):
    id: int | str
    epoch: int = 1
    messages: list[Any] = []
    events: list[_Happening] = []
    scores: dict[str, dict[str, Any]] | None = None
    model_usage: dict[str, _Usage] = {}
    attachments: dict[str, str] = {}
    error: Any = None


def recognises(row: Any) -> bool:
    if isinstance(row, LogFile):
        with _archive(row) as archive:
            return archive is not None and any(name in _HEADERS for name in archive.namelist())
    return isinstance(row, dict) and isinstance(row.get("eval"), dict) and "samples" in row


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    for log in _unzipped(file) if file.head.startswith(_ZIP) else file.rows(dict):
        about, samples = log.get("eval"), log.get("samples")
        model = text_of(about.get("model")) if isinstance(about, dict) else ""
        for sample in file.each(samples if isinstance(samples, list) else [], _Sample):
            yield _events(sample, model, file, transcripts)


def _events(sample: _Sample, model: str, file: LogFile, transcripts: Transcripts) -> list[Event]:
    offered = next((happening.tools for happening in sample.events if happening.tools), None)
    tools = definitions_of(_attached(offered, sample.attachments))
    agent = Agent(Recorder(), Setup(model, tools, task_id=str(sample.id), trial=sample.epoch))
    record(agent, _attached(sample.messages, sample.attachments), file, transcripts, flagged=True)
    events = agent.recorder.events
    responses = [event for event in events if event.kind == "assistant"]
    _add_sub_agents(agent, sample)
    began = seconds_of(sample.events[0].timestamp) if sample.events else None
    took = {str(h.id): h.working_time for h in sample.events if h.event == "tool"}
    for event in events:
        event.time, event.seconds = began, took.get(event.tool_call_id or "")
    if responses:
        responses[-1].usage = sum((u.counted_once() for u in sample.model_usage.values()), Usage())
    if verdict := _verdict(sample):
        agent.judge(verdict)
    return events


def _add_sub_agents(main: Agent, sample: _Sample) -> None:
    """Add the calls that only `events` has: an inner agent's, and any that were cut out."""
    events = main.recorder.events
    holders = {call.id: event.id for event in events for call in event.calls}
    in_messages = Counter(call.id for event in events for call in event.calls)
    agents: dict[str | None, Agent] = {None: main}
    for happening, outer in _tool_events(sample.events):
        call = call_of(str(happening.id), text_of(happening.function), happening.arguments)
        if in_messages[call.id]:
            in_messages[call.id] -= 1
            continue
        if outer not in agents:
            cause = (holders[outer], outer) if outer in holders else (main.last.id, None)
            agents[outer] = Agent(main.recorder, cause=cause)
        call.arguments = _attached(call.arguments, sample.attachments)
        error = happening.error
        said = error.get("message") if isinstance(error, dict) else happening.result
        text = text_of(_attached(said, sample.attachments))
        holders[call.id] = agents[outer].use(call, text, bool(error)).parent_event_id or ""


def _tool_events(
    happenings: list[_Happening], outer: str | None = None
) -> Iterator[tuple[_Happening, str | None]]:
    """Each call, with the id of the call inside which it was made."""
    inside: dict[str | None, str | None] = {}  # by span
    opened: dict[str | None, str] = {}  # a tool's span, by its own id and by its parent's
    for happening in happenings:
        if happening.event == "span_begin":
            span = str(happening.id)
            inside[span] = inside.get(happening.parent_id, outer)
            if happening.type == "tool":
                opened[span] = opened[happening.parent_id] = span
        elif happening.event == "tool":
            yield happening, inside.get(happening.span_id, outer)
            if own := opened.pop(happening.span_id, None):
                inside[own] = str(happening.id)
            yield from _tool_events(happening.events, str(happening.id))


def _verdict(sample: _Sample) -> Verdict | None:
    """A sample passes if every scorer that gives one value gives full marks."""
    scores = {name: score.get("value") for name, score in (sample.scores or {}).items()}
    marks = {name: value for name, value in scores.items() if isinstance(value, str | int | float)}
    if not marks:
        return Verdict("error") if sample.error else None
    failures = [
        Failure("function", f"The scorer {name} gave {value}.")
        for name, value in marks.items()
        if not (value.lower() in ("c", "yes", "true") if isinstance(value, str) else value >= 1)
    ]
    return Verdict("fail" if failures else "pass", failures)


def _attached(value: Any, attachments: dict[str, str]) -> Any:
    if isinstance(value, str) and value.startswith("attachment://"):
        return attachments.get(value.removeprefix("attachment://"), value)
    if isinstance(value, dict):
        return {key: _attached(item, attachments) for key, item in value.items()}
    return [_attached(item, attachments) for item in value] if isinstance(value, list) else value


def _unzipped(file: LogFile) -> Iterator[dict[str, Any]]:
    """A log for each sample, so that only one is in memory."""
    with _archive(file) as archive:
        assert archive  # it was recognised
        entries = {entry.filename: entry for entry in archive.infolist()}
        first = next(entries[name] for name in _HEADERS if name in entries)
        header = parse(_member(archive, first), dict) or {}
        for name, entry in entries.items():
            if name.startswith("samples/") and name.endswith(".json"):
                yield header | {"samples": [parse(_member(archive, entry), dict)]}


def _member(archive: "ZipFile", entry: "ZipInfo") -> bytes:
    """An entry's bytes, or none if it is damaged."""
    if entry.file_size > MAX_VALUE_BYTES:
        raise too_large(entry.filename, MAX_VALUE_BYTES)
    if entry.compress_type != _ZSTANDARD:  # which packs a log's repeated history far better
        refuse_bomb(entry.filename, entry.compress_size, entry.file_size)
    try:
        return archive.read(entry)
    except Exception:  # each way of packing has errors of its own
        return b""


@contextmanager
def _archive(file: LogFile) -> Iterator["ZipFile | None"]:
    if sys.version_info >= (3, 14) or TYPE_CHECKING:
        import zipfile
    else:
        from backports.zstd import zipfile
    with file.open() as stream:
        try:
            archive = zipfile.ZipFile(cast(IO[bytes], stream))
        except zipfile.BadZipFile:
            archive = None
        yield archive


FORMAT = Format("Inspect", recognises, read, magic=_ZIP)
