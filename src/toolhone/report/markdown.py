"""Markdown in which users' text stays text."""

import re
from collections.abc import Sequence

from toolhone.report.terminal import one_line

_CODE = re.compile(r"(?<!`)`([^`|]+)`(?!`)")
_ACTIVE = re.compile(r"[\\`*_\[\]<>|~&#!$]")


def escape(text: str) -> str:
    """One line of inline text. Code spans stay, since nothing inside them is markup."""
    pieces = _CODE.split(one_line(text))
    return "".join(
        f"`{piece}`" if index % 2 else _ACTIVE.sub(r"\\\g<0>", piece).replace("@", "@&#8203;")
        for index, piece in enumerate(pieces)
    )


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    lines = ["| " + " | ".join(map(escape, row)) + " |" for row in (header, *rows)]
    return [lines[0], "|" + "---|" * len(header), *lines[1:]]
