"""`git:REV:PATH`: a file or a folder as it was at a revision."""

import subprocess
from io import BytesIO
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import MAX_BYTES, too_large

_FORM = "Write git:REV:PATH, as in git:main:tools.json, with PATH from the working folder."


def export(text: str, into: Path) -> Path:
    """Write it under `into`, and say where. No hook or filter runs, and links are left out."""
    revision, _, path = text.removeprefix("git:").partition(":")
    if not revision or revision.startswith("-") or not path:
        raise ToolhoneError("BAD_SOURCE", f"`{text}` does not name a revision and a path.", _FORM)
    listed = _git(text, "ls-tree", "-r", "-z", "--long", "--full-name", revision, "--", path)
    rows = (row.partition(b"\t") for row in listed.split(b"\0") if row.startswith(b"100"))
    files = {name.decode(errors="replace"): about.split()[2:] for about, _, name in rows}
    if not files:
        raise ToolhoneError("NOT_FOUND", f"There is no {path} at {revision}.", _FORM)
    if sum(int(size) for _, size in files.values()) > 4 * MAX_BYTES:
        raise too_large(text, 4 * MAX_BYTES)
    wanted = b"".join(blob + b"\n" for blob, _ in files.values())
    blobs = BytesIO(_git(text, "cat-file", "--batch", input=wanted))
    for name, (_, size) in files.items():
        blobs.readline()
        data, file = blobs.read(int(size) + 1)[:-1], into / name
        if file.resolve().is_relative_to(into.resolve()):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
    top = Path(_git(text, "rev-parse", "--show-toplevel").decode().strip())
    return into / Path(path).resolve().relative_to(top.resolve())


def _git(text: str, *words: str, input: bytes = b"") -> bytes:
    try:
        done = subprocess.run(["git", *words], input=input, capture_output=True, check=False)
    except OSError as error:
        message = f"git could not be started: {error.strerror}."
        raise ToolhoneError("NOT_FOUND", message, "Install git, or name a file.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
        fix = "Check the revision. A shallow clone, as in CI, has to fetch it first."
        raise ToolhoneError("NOT_FOUND", f"{text} could not be read: {said}", fix)
    return done.stdout
