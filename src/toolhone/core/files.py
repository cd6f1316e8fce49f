"""Read files as people save them, and write them whole or not at all."""

import codecs
import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import did_you_mean, listing

MAX_BYTES = 64 * 2**20

_ROOT: ContextVar[Path | None] = ContextVar("root", default=None)
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def encoding_of(start: bytes) -> str:
    """The encoding that a file's first bytes show. It is plain `utf-8` where they show none."""
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    if len(start) >= 4 and start[0] and not start[1] and not start[3]:
        return "utf-16-le"
    if len(start) >= 4 and start[1] and not start[0] and not start[2]:
        return "utf-16-be"
    return "utf-8"


def exact_encoding(data: bytes) -> str:
    """One that gives the same bytes back, since it reads a byte order mark as a character."""
    encoding = encoding_of(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return encoding + ("-le" if data.startswith(b"\xff") else "-be")
    return encoding


def decode(data: bytes, name: str) -> str:
    """Text with no byte order mark and with `\\n` line ends."""
    encoding = encoding_of(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ToolhoneError(
            "BAD_ENCODING",
            f"{name}:{line} is not valid {encoding[:6].rstrip('-').upper()} text "
            f"(byte 0x{error.object[error.start]:02X}).",
            "Save the file as UTF-8.",
        ) from None
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def confined(root: Path) -> Iterator[None]:
    """Within this, no file outside `root` is read and no folder outside it is walked."""
    token = _ROOT.set(root.resolve())
    try:
        yield
    finally:
        _ROOT.reset(token)


def may_read(path: str | Path) -> bool:
    root = _ROOT.get()
    return root is None or Path(os.path.realpath(path)).is_relative_to(root)


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    if not may_read(path):
        fix = "Give a path inside the root."
        raise ToolhoneError("OUTSIDE_ROOT", f"{path} leads outside the root.", fix)
    try:
        with path.open("rb") as file:
            if (size := os.fstat(file.fileno()).st_size) > limit:
                raise too_large(str(path), limit)
            data = file.read() if size else file.read(limit + 1)  # a pipe states no size
    except OSError as error:
        raise unreadable(path, error) from None
    if len(data) > limit:
        raise too_large(str(path), limit)
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def read_stdin(limit: int = MAX_BYTES) -> str:
    if len(data := sys.stdin.buffer.read(limit + 1)) > limit:
        raise too_large("stdin", limit)
    return decode(data, "stdin")


def has_terminal() -> bool:
    """Whether a person can be asked."""
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


def too_large(name: str, limit: int) -> ToolhoneError:
    return ToolhoneError(
        "TOO_LARGE",
        f"{name} is over the limit of {limit / 2**20:g} MB.",
        "Check that it is the right file, or split it.",
    )


def unreadable(path: Path, error: OSError) -> ToolhoneError:
    if isinstance(error, FileNotFoundError | NotADirectoryError):
        return not_found(path)
    return ToolhoneError(
        "UNREADABLE",
        f"{path} could not be read: {error.strerror or error}.",
        "Name a file that you are allowed to read.",
    )


def not_found(path: Path) -> ToolhoneError:
    """Say which part of `path` is missing, and what is there."""
    missing = path
    while not missing.parent.is_dir() and missing.parent != missing:
        missing = missing.parent
    try:
        names = sorted(entry.name for entry in missing.parent.iterdir())
    except OSError:
        names = []
    holds = listing((name for name in names if not name.startswith(".")), most=6)
    return ToolhoneError(
        "NOT_FOUND",
        f"No {missing.name} in {missing.parent.absolute()}."
        + (f" The folder has {holds}." if holds else ""),
        did_you_mean(missing.name, names).strip() or "Check the path.",
    )


def write_atomic(path: Path, content: str | bytes) -> None:
    """Replace `path` in one step, so that a crash or a full disk leaves the old file."""
    data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
    try:
        if path.exists() and not path.is_file():
            path.write_bytes(data)  # a pipe or a device must not be replaced
        else:
            _replace(path.resolve(), data)
    except OSError as error:
        raise unwritable(path, error) from None


def patch_name(path: Path) -> str:
    return Path(os.path.relpath(path.resolve(), Path.cwd().resolve())).as_posix()


def unified_diff(path: Path, old: str, new: str) -> str:
    """For `git apply` or `patch -p1`, in the working folder."""
    import difflib

    name = patch_name(path)
    name += "\t" if " " in name else ""  # which ends a name with spaces
    before, after = (re.findall(r".*\n|.+", text) for text in (old, new))
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(before, after, f"a/{name}", f"b/{name}")
    )


def require_replaceable(path: Path, kind: str, is_kind: Callable[[str], bool]) -> None:
    """Refuse to write over a file, unless `is_kind` knows its text as an earlier `kind`."""
    if not path.is_file() or not path.stat().st_size:
        return
    with suppress(ToolhoneError, ValueError):
        if is_kind(read_text(path, limit=2**31)):
            return
    message = f"{path} exists and is not {kind}, so it was left as it is."
    raise ToolhoneError("WOULD_OVERWRITE", message, "Name another file, or remove that one first.")


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(6).hex()}.tmp")
    try:
        # The copy of a private file is private from its first byte.
        mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
        draft.touch(0o666 if mode is None else 0o600, exist_ok=False)
        draft.write_bytes(data)
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def unwritable(path: Path, error: OSError) -> ToolhoneError:
    return ToolhoneError(
        "UNWRITABLE",
        f"{path} could not be written: {error.strerror or error}.",
        "Free some space, or choose a place where you may write.",
    )
