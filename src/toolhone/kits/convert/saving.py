"""Put files into a folder without overwriting any."""

import hashlib
import itertools
import re
from pathlib import Path

from toolhone.core.files import unwritable, write_atomic


def save_new(folder: Path, stem: str, suffix: str, data: bytes) -> Path:
    """`name.md`, or if that holds something else, `name-2.md`. The same content is saved once."""
    stem = re.sub(r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]+', "-", stem)[:60].strip(".- ") or "untitled"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        while True:
            path = folder / (next(names) + suffix)
            if _claim(path, data) or _holds(path, data):
                return path
    except OSError as error:
        raise unwritable(folder, error) from None


def save_image(folder: Path, data: bytes, suffix: str) -> Path:
    """Named by its content, so that documents can share one folder of images."""
    suffix = suffix.lower() if re.fullmatch(r"\.\w{1,5}", suffix) else ".bin"
    return save_new(folder, hashlib.sha256(data).hexdigest()[:12], suffix, data)


def _claim(path: Path, data: bytes) -> bool:
    try:
        path.touch(exist_ok=False)  # only one process can, and it follows no link
    except FileExistsError:
        return False
    try:
        write_atomic(path, data)
    except BaseException:
        path.unlink()
        raise
    return True


def _holds(path: Path, data: bytes) -> bool:
    is_plain = path.is_file() and not path.is_symlink()
    return is_plain and path.stat().st_size == len(data) and path.read_bytes() == data
