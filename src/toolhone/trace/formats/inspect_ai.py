"""Inspect AI logs: one JSON document, or a `.eval` zip with a document for each sample."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, Any, cast

import msgspec

from toolhone.core.errors import needs_extra
from toolhone.core.events import Event, Failure, Setup, Usage, Verdict
from toolhone.core.files import too_large
from toolhone.trace.content import definitions_of, text_of
from toolhone.trace.formats.messages import record
from toolhone.trace.logfile import MAX_VALUE_BYTES, LogFile, parse, refuse_bomb
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts

_ZIP = b"PK\x03\x04"
_ZSTANDARD = 93  # zipfile reads it only from Python 3.14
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
        try:
            with row.open() as stream, zipfile.ZipFile(cast(IO[bytes], stream)) as archive:
                return any(name in _HEADERS for name in archive.namelist())
        except zipfile.BadZipFile:
            return False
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
    began = seconds_of(sample.events[0].timestamp) if sample.events else None
    took = {str(h.id): h.working_time for h in sample.events if h.event == "tool"}
    for event in events:
        event.time, event.seconds = began, took.get(event.tool_call_id or "")
    if responses := [event for event in events if event.kind == "assistant"]:
        responses[-1].usage = sum((u.counted_once() for u in sample.model_usage.values()), Usage())
    if verdict := _verdict(sample):
        agent.judge(verdict)
    return events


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
    with file.open() as opened, zipfile.ZipFile(stream := cast(IO[bytes], opened)) as archive:
        entries = {entry.filename: entry for entry in archive.infolist()}
        first = next(entries[name] for name in _HEADERS if name in entries)
        header = parse(_member(archive, stream, first), dict) or {}
        for name, entry in entries.items():
            if name.startswith("samples/") and name.endswith(".json"):
                yield header | {"samples": [parse(_member(archive, stream, entry), dict)]}


def _member(archive: zipfile.ZipFile, stream: IO[bytes], entry: zipfile.ZipInfo) -> bytes:
    """An entry's bytes, or none if it is damaged."""
    if entry.file_size > MAX_VALUE_BYTES:
        raise too_large(entry.filename, MAX_VALUE_BYTES)
    if entry.compress_type != _ZSTANDARD:  # which packs a log's repeated history far better
        refuse_bomb(entry.filename, entry.compress_size, entry.file_size)
        try:
            return archive.read(entry)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
            return b""
    with needs_extra("inspect", "Reading this .eval file"):
        import zstandard
    try:
        stream.seek(entry.header_offset + 26)  # the lengths of the name and the extra field
        stream.seek(sum(struct.unpack("<HH", stream.read(4))), 1)
        packed = stream.read(entry.compress_size)
        reader = zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True)
        return reader.read(entry.file_size)
    except (zstandard.ZstdError, struct.error):
        return b""


FORMAT = Format("Inspect", recognises, read, magic=_ZIP)
