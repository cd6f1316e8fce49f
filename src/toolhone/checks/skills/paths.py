"""Look paths up as a case-sensitive file system would, whatever this one does."""

import os
from pathlib import Path

from toolhone.core.files import may_read


class Finder:
    def __init__(self) -> None:
        self._folders: dict[str, list[str]] = {}

    def find(self, base: Path, path: str) -> str | None:
        """`path` in the letter case that it has on disk, if it is under `base` in any case."""
        folder, found = str(base), []
        for part in path.split("/"):
            if part not in ("", ".", "..") and part not in (names := self.names(folder)):
                part = next((name for name in names if name.casefold() == part.casefold()), "")
                if not part:
                    return None
            found.append(part)
            folder = f"{folder}/{part}"
        return "/".join(found)

    def names(self, folder: str) -> list[str]:
        if folder not in self._folders:
            try:
                names = os.listdir(folder) if may_read(folder) else []  # noqa: PTH208
                self._folders[folder] = sorted(names)
            except (OSError, ValueError):
                self._folders[folder] = []
        return self._folders[folder]

    def roots(self, folder: Path) -> list[Path]:
        """The plugin and the repository around a folder, from which authors also write paths."""
        found = []
        for parent in (folder.absolute(), *folder.absolute().parents):
            if parent.name == "skills":
                above = parent.parent
                found.append(above.parent if above.name.startswith(".") else above)
            if ".git" in self.names(str(parent)):
                return [*found, parent]
        return found
