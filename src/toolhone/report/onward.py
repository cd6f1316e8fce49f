"""Parts of the `Next:` lines that end reports."""

from itertools import count
from pathlib import Path


def unused(name: str) -> str:
    """A name for a new file in the working folder, so that the line works when it is pasted."""
    first = Path(name)
    others = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    return str(next(path for path in others if not path.exists()) if first.exists() else first)
