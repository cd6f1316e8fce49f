"""Phrases that open a clause, and the pieces that they are written with."""

import re
from functools import cached_property

from toolhone.checks.wording.phrases import Phrases, plain

FEW = r"(?:[^ \n]{1,60} ){0,4}?"  # words
ZH_FEW = r"[^\n不勿别別]{0,14}?"
USER = r"(?:user|human|they|them|their|owner|requester|operator|customer|author|partner|person)"


class Opening:
    """Phrases that count only at the start of a clause, where they are orders and not topics.

    They are written as for `Phrases`, and matched in text that has one clause a line.
    """

    def __init__(self, english: str, chinese: str) -> None:
        self._sources = [re.sub(r"\n\s*", "", source) for source in (english, chinese)]

    def starts(self, clauses: str, chinese: bool) -> list[int]:
        patterns = (self._english, self._chinese) if chinese else (self._english,)
        return sorted(found.start() + 1 for p in patterns for found in p.finditer(clauses))

    @cached_property
    def _english(self) -> re.Pattern[str]:
        return re.compile(rf"\n(?:{self._sources[0]})(?![a-z0-9_-])")

    @cached_property
    def _chinese(self) -> re.Pattern[str]:
        return re.compile(rf"\n(?:{self._sources[1]})")


def without(phrases: Phrases, text: str) -> str:
    """`text` as it is matched, less those phrases."""
    rest = plain(text)
    for found in phrases.finditer(text):
        rest = rest.replace(found[0], "")
    return rest
