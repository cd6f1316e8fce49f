"""The event log's writer."""

import os
import re
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from io import FileIO
from pathlib import Path
from typing import Any, Self

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import LOG_VERSION, Event, Kind, Verdict, encode_event
from toolhone.core.files import unwritable
from toolhone.core.secrets import mask_known

_SECRET_NAME = re.compile(r"(?i)(?:key|token|secret|password|authorization|cookie)$")
_OPENING = b'{"version":%d,"id":' % LOG_VERSION


class EventLog:
    """The events of one run: kept in memory, and with a path appended to it as they happen.

    Keys are masked as an event is made. Requests are built from the events, so a model is not
    sent them either. They are the secret values of the environment and of `secrets`.
    """

    def __init__(
        self,
        path: Path | None = None,
        *,
        on_event: Callable[[Event], None] = lambda event: None,
        secrets: Mapping[str, str] | None = None,
    ) -> None:
        self.events: list[Event] = []
        self._path = path
        self._on_event = on_event
        self._keys = _keys_in(os.environ) | _keys_in(secrets or {})
        self._encoded_keys = [msgspec.json.encode(key)[1:-1] for key in self._keys]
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
            line = encode_event(event)
        except UnicodeEncodeError:  # a lone surrogate
            line = b""
        if not line or any(key in line for key in self._encoded_keys):
            event = msgspec.convert(self._cleaned(msgspec.to_builtins(event)), Event)
            line = encode_event(event)
        self.events.append(event)
        self._write(line)
        self._on_event(event)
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

    def _cleaned(self, value: Any) -> Any:
        if isinstance(value, str):
            return mask_known(value, self._keys).encode("utf-8", "replace").decode()
        if isinstance(value, dict):
            return {self._cleaned(key): self._cleaned(inner) for key, inner in value.items()}
        return list(map(self._cleaned, value)) if isinstance(value, list | tuple) else value


def _keys_in(named: Mapping[str, str]) -> set[str]:
    """Values whose names say that they are secret. `Bearer KEY` gives the key."""
    words = (word for name in named if _SECRET_NAME.search(name) for word in named[name].split())
    # A short or plain word is a placeholder, and masking it would garble ordinary text.
    return {w for w in words if len(w) >= (20 if w.isalpha() else 8) and w.isascii()}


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
