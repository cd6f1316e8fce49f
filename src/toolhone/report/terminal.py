"""Plain text for terminals: colour, tables and figures. Users' text is made safe here."""

import unicodedata
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from toolhone.core.text import printable

_CODES = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def one_line(text: str) -> str:
    """Text that can neither steer the terminal nor pass for another line of the report."""
    return printable(text).replace("\n", "\\n").replace("\t", " ")


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{_CODES[style]}m{text}\x1b[0m" if colour and text else text


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def table(header: Sequence[str], rows: Sequence[Sequence[str]], align: str = "") -> list[str]:
    """Lines of a table. `align` has `<`, `^` or `>` for each column, and defaults to `<`."""
    cells = [[one_line(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    sides = align.ljust(len(widths), "<")
    return [
        "  ".join(
            f"{cell:{side}{size - width(cell) + len(cell)}}"
            for cell, side, size in zip(row, sides, widths, strict=True)
        ).rstrip()
        for row in cells
    ]


def unused(name: str) -> str:
    """A name for a new file in the working folder, so that the line works when it is pasted."""
    first = Path(name)
    others = (first.with_stem(f"{first.stem}-{number}") for number in count(2))
    return str(next(path for path in others if not path.exists()) if first.exists() else first)


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def duration(seconds: float | None) -> str:
    if not seconds:
        return "-"
    if seconds < 1:
        return f"{max(seconds * 1000, 1):.0f} ms"
    return f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
