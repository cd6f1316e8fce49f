"""The event log's writer."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any, Self

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import LOG_VERSION, Event, Kind, Verdict, encode_event
from toolhone.core.files import unwritable
from toolhone.core.secrets import Masker, map_text

_OPENING = b'{"version":%d,"id":' % LOG_VERSION


class EventLog:
    """The events of one run: kept in memory, and with a path appended to it as they happen.

    `events` are the real ones, which requests are built from and graders read. The file,
    `on_event` and `masked` get them with `secrets`, and whatever else is secret, masked.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        on_event: Callable[[Event], None] = lambda event: None,
        secrets: Iterable[str] = (),
    ) -> None:
        self.events: list[Event] = []
        self._path = path
        self._on_event = on_event
        self.masked: list[Event] = []
        self.mask = Masker(secrets)
        self._run = os.urandom(5).hex()  # so that ids differ between runs in one file
        self._file = _open(path) if path else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._file:
            self._file.close()

    def add(self, kind: Kind, agent_id: str | None, parent: str | None, **fields: Any) -> Event:
        """Record one step. With no `agent_id`, the event opens an agent."""
        own = f"{self._run}-{len(self.events) + 1}"
        event = Event(
            version=LOG_VERSION,
            id=own,
            kind=kind,
            agent_id=agent_id or own,
            parent_event_id=parent,
            time=round(time.time(), 3),
            **fields,
        )
        try:
            encode_event(event)
        except UnicodeEncodeError:  # a lone surrogate, which no request could carry either
            event = map_text(event, lambda text, _: text.encode("utf-8", "replace").decode())
        masked = self.mask(event)
        self.events.append(event)
        self.masked.append(masked)
        if self._file:
            self._write(encode_event(masked))
        self._on_event(masked)
        return event

    def add_verdict(self, verdict: Verdict) -> Event:
        """Close a finished run with its grade."""
        return self.add("verdict", self.events[0].agent_id, self.events[-1].id, verdict=verdict)

    def _write(self, line: bytes) -> None:
        written = 0
        try:
            while self._file and written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            with suppress(OSError):  # a full disk leaves no half of a line
                if self._file and written:
                    self._file.truncate(self._file.tell() - written)
            self.__exit__()
            self._file = None  # the run now ends, and must be able to say why
            raise unwritable(self._path or Path(), error) from None


def _open(path: Path) -> FileIO:
    """Unbuffered, so that a killed run loses nothing. An existing log is added to."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        torn = path.is_file() and path.stat().st_size > 0 and _ends_torn(path)
        file = FileIO(path, "a")
        if torn:
            file.write(b"\n")
    except OSError as error:
        raise unwritable(path, error) from None
    return file


def _ends_torn(path: Path) -> bool:
    with path.open("rb") as old:
        if not _OPENING.startswith(old.read(len(_OPENING))):
            raise ToolhoneError(
                "NOT_A_LOG",
                f"{path} exists, and is not an event log of version {LOG_VERSION}.",
                "Name a new file. This one was not changed.",
            )
        old.seek(-1, os.SEEK_END)
        return old.read() != b"\n"
