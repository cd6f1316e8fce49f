"""Plain text for terminals: colour, widths and tables. Users' text is made safe here."""

import unicodedata
from collections.abc import Sequence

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
