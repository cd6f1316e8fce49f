"""Store the end of a search, so that a folder's test only ever sees one candidate."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes, unreadable, write_atomic
from toolhone.core.text import listing
from toolhone.tune.result import Found

_FOUND = "search.json"
_OF_A_SEARCH = {"search", "writer"}
_ANOTHER = "Name another folder with --out."


def store_found(folder: Path, found: Found) -> None:
    write_atomic(folder / _FOUND, msgspec.json.format(msgspec.json.encode(found)))


def stored_found(folder: Path, marks: Mapping[str, str]) -> Found | None:
    """None if the search has not ended. Any other use of the folder is refused."""
    if not (folder / _FOUND).exists():
        if folder.exists() and not (folder.is_dir() and _entries(folder) <= _OF_A_SEARCH):
            message = f"{folder} holds something that is not a run of `toolhone tune`."
            raise ToolhoneError("RESULTS_DIFFER", message, _ANOTHER)
        return None
    found = _read(folder / _FOUND)
    if changed := [part for part, mark in marks.items() if found.marks.get(part) != mark]:
        message = f"{folder} holds a finished search, and the {listing(changed)} changed since."
        raise ToolhoneError("RESULTS_DIFFER", message, _ANOTHER)
    return found


def _entries(folder: Path) -> set[str]:
    try:
        return {entry.name for entry in folder.iterdir() if not entry.name.startswith(".")}
    except OSError as error:
        raise unreadable(folder, error) from None


def _read(path: Path) -> Found:
    try:
        data = msgspec.json.decode(read_bytes(path))
        if isinstance(data, dict) and data.get("version", Found.version) != Found.version:
            message = f"{path} has version {data['version']}; this toolhone reads {Found.version}."
            raise ToolhoneError("NEWER_VERSION", message, "Upgrade toolhone.")
        return msgspec.convert(data, Found)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ToolhoneError("NOT_RESULTS", f"{path}: {error}.", _ANOTHER) from None
