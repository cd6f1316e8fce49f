"""The folder that a kit works in."""

import os
from collections.abc import Iterator
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import not_found
from toolhone.core.text import show
from toolhone.core.walk import walk


class Root:
    """Writes always stay inside. So do reads, unless `confined` is False."""

    def __init__(self, path: Path, *, confined: bool = True) -> None:
        self.path = path.resolve()
        self.confined = confined

    def target(self, name: str | Path) -> Path:
        """Where `name` leads, links followed. It need not exist."""
        if not (path := self._resolve(name)).is_relative_to(self.path):
            raise ToolhoneError(
                "OUTSIDE_ROOT",
                f"{show(self.label(Path(name)), 200)} leads outside the root, {self.path}.",
                "Give a path inside the root, or ask the user to copy the file there.",
            )
        return path

    def existing(self, name: str | Path) -> Path:
        """A file or folder to read. A pipe or a device could block for ever, so it is refused."""
        path = self.target(name) if self.confined else self._resolve(name)
        if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on an overlong name)
            raise not_found(path)
        if not (path.is_file() or path.is_dir()):
            message = f"{self.label(path)} is a pipe, a socket or a device."
            raise ToolhoneError("UNREADABLE", message, "Name an ordinary file.")
        return path

    def files(self, path: Path) -> Iterator[Path]:
        """The file itself, or a folder's files, less those that are ignored or may not be read."""
        found = walk(path, within=self.path if self.confined else None) if path.is_dir() else [path]
        return filter(self._may_read, found)

    def _may_read(self, path: Path) -> bool:
        return not self.confined or Path(os.path.realpath(path)).is_relative_to(self.path)

    def label(self, path: Path) -> str:
        """A path as callers write it."""
        return (path.relative_to(self.path) if path.is_relative_to(self.path) else path).as_posix()

    def _resolve(self, name: str | Path) -> Path:
        try:
            if any(len(os.fsencode(part)) > 255 for part in Path(name).parts):
                raise ValueError("a name is over 255 bytes long")
            return (self.path / name).resolve()
        except (ValueError, RuntimeError, OSError) as error:  # a NUL, or a loop of links
            message = f"{show(str(name))} is not a usable path: {error}."
            raise ToolhoneError("BAD_PATH", message, "Give another path.") from None
