"""Cut directions into clauses, and find those that give a certain order."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

from toolhone.checks.skills.markdown import Block
from toolhone.checks.skills.openings import Opening
from toolhone.checks.wording.phrases import MOST_READ
from toolhone.core.text import shorten

MOST_ORDERS = 100  # of one kind; a rule reports only the first
_MOST = 2000  # characters of one block
_BREAKS = (". ", ", ", ": ", "; ", "? ", "! ", " — ", " - ", " → ", " and ", " then ", " or ")
_ZH_BREAK = re.compile(r"[。，：；？！、]|然[后後]|[并並]且?|接[着著]")
_LEAD_IN = re.compile(
    r"\n(?:(?:then|and|now|next|finally|first|just|always|simply|please|immediately|also"
    r"|afterwards?|automatically|directly|lastly|you (?:must|should|will|need to)|\[[ x]\]|\d+) )+"
)


class Order(NamedTuple):
    """A clause that tells the agent to do something."""

    clause: str
    block: Block

    @property
    def sentence(self) -> str:
        """The one that holds it, as the author wrote it. In code, the line."""
        text = self.block.text[:MOST_READ]
        if self.block.kind == "code":
            sentences = text.split("\n")
        else:
            sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])", text.replace("\n", " "))
        return next((s for s in sentences if self.clause[:30].lower() in s.lower()), self.clause)

    @property
    def lead(self) -> str:
        """What governs it: its sentence up to it, less any opening condition."""
        before = self.sentence.lower().partition(self.clause[:30])[0]
        return re.sub(r"^\W*(?:if|when|once|for|after)\b[^,]*,", "", before)

    @property
    def quoted(self) -> str:
        return f'"{shorten(self.sentence.strip().rstrip(".:。"), 90)}"'


class Clauses:
    """Blocks as one text, so that one search serves them all."""

    def __init__(self, blocks: list[Block], chinese: bool) -> None:
        self._blocks, self._chinese = blocks, chinese
        texts = _cut((block.text for block in blocks), chinese)
        self._text = "\0".join(texts)
        self._ends = list(accumulate(len(text) + 1 for text in texts))

    def orders(self, opening: Opening) -> list[Order]:
        text = self._text
        return [
            Order(text[at : text.index("\n", at)], self._blocks[bisect_right(self._ends, at)])
            for at in opening.starts(text, self._chinese)[:MOST_ORDERS]
        ]


def _cut(texts: Iterable[str], chinese: bool) -> list[str]:
    """Each text in lower case, with a line break before and after each of its clauses."""
    whole = "\0".join(f"\x01{text[:_MOST].replace(chr(0), '')} \x01" for text in texts).lower()
    whole = whole.replace("\n", " ").replace("\x01", "\n").replace("’", "'")
    for mark in _BREAKS:
        whole = whole.replace(mark, "\n")
    whole = whole.replace(" should be ", "\nbe ").replace(" must be ", "\nbe ")
    whole = whole.replace(" until ", "\nuntil ").replace(" \n", "\n")
    if chinese:
        whole = _ZH_BREAK.sub("\n", whole)
    return _LEAD_IN.sub("\n", whole).split("\0")
