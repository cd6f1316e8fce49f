"""List a folder's files as git would see them."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import may_read, read_text, unreadable

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_IGNORE_FILES = (".gitignore", ".ignore")
_NEVER = frozenset({".git", ".hg", ".svn", "node_modules", "__pycache__"})

_Ignores = tuple[tuple[str, "GitIgnoreSpec"], ...]  # (folder with a final slash, its patterns)


def walk(
    root: Path,
    on_error: Callable[[Path, ToolhoneError], None] = lambda path, error: None,
    *,
    ignore: bool = True,
    within: Path | None = None,
) -> Iterator[Path]:
    """Files under `root`, in name order, less what ignore files and virtual environments hold.

    Links are followed, but a folder is entered once. `root` itself is read even if it is ignored,
    since the user named it. Broken links are listed, so that reading them reports them.
    `ignore=False` passes over ignore files. No link to a folder outside `within` is followed.
    """
    seen: set[object] = set()
    pending = [(root, _inherited(Path(_prefix(root))) if ignore else ())]
    while pending:
        folder, ignores = pending.pop()
        if (real := identity(folder)) in seen or not may_read(folder):
            continue
        seen.add(real)
        try:
            with os.scandir(folder) as scan:
                entries = sorted(scan, key=lambda entry: entry.name)
        except OSError as error:
            on_error(folder, unreadable(folder, error))
            continue
        names = {entry.name for entry in entries}
        if "pyvenv.cfg" in names and folder != root:
            continue
        base = _prefix(folder)
        if ignore:
            ignores += _patterns(base, [folder / name for name in _IGNORE_FILES if name in names])
        below = []
        for entry, is_folder in _kept(entries, base, ignores):
            path, is_link = folder / entry.name, entry.is_symlink()
            if is_folder:
                if not (within and is_link) or path.resolve().is_relative_to(within):
                    below.append((path, ignores))
            elif (is_link and not path.exists()) or entry.is_file():
                yield path
        pending += reversed(below)


def _kept(
    entries: list[os.DirEntry[str]], base: str, ignores: _Ignores
) -> Iterator[tuple[os.DirEntry[str], bool]]:
    """Those that are not ignored, and whether each is a folder."""
    for entry in entries:
        # Only a link costs a look at the disk.
        is_folder = Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()
        name = f"{entry.name}/" if is_folder else entry.name
        if entry.name not in _NEVER and not _ignored(base + name, ignores):
            yield entry, is_folder


def identity(path: Path) -> object:
    """What is equal for every name of one file or folder."""
    try:
        found = path.stat()
    except OSError:
        return path
    return (found.st_dev, found.st_ino) if found.st_ino else path.resolve()


def _prefix(folder: Path) -> str:
    return os.path.abspath(folder).replace(os.sep, "/").rstrip("/") + "/"  # noqa: PTH100


def _inherited(root: Path) -> _Ignores:
    """The patterns that hold at `root` because of the repository around it."""
    chain = [root, *root.parents]
    top = next((folder for folder in chain if (folder / ".git").exists()), None)
    if top is None:
        return ()
    ignores = _patterns(_prefix(top), [top / ".git/info/exclude"])
    for folder in reversed(chain[1 : chain.index(top) + 1]):
        ignores += _patterns(_prefix(folder), [folder / ".gitignore"])
    return () if _ignored(_prefix(root), ignores) else ignores


def _patterns(base: str, files: list[Path]) -> _Ignores:
    found: _Ignores = ()
    for file in filter(os.path.isfile, files):
        with suppress(ToolhoneError):
            found += ((base, _compile(read_text(file))),)
    return found


@lru_cache(maxsize=256)
def _compile(text: str) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in text.splitlines():
        # Git passes over a malformed pattern, where pathspec raises.
        with suppress(ValueError, re.error):
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)


def _ignored(path: str, ignores: _Ignores) -> bool:
    for base, spec in reversed(ignores):  # the nearest file decides
        if (verdict := spec.check_file(path.removeprefix(base)).include) is not None:
            return verdict
    return False
