"""Word lists and set phrases, written once for English and once for Chinese."""

import re
from collections.abc import Iterator
from functools import cached_property

from toolhone.core.words import has_cjk

MOST_READ = 20_000  # characters of one text; clients cut a description long before that

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|[。！？；\n]+")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def sentences(text: str) -> list[str]:
    """Sentences and lines, none empty."""
    return [part for piece in _SENTENCE_END.split(text[:MOST_READ]) if (part := piece.strip())]


class Phrases:
    """Regular expressions in lower case, each compiled when it is first needed.

    Text is matched in lower case, and English only from the start of a word to the end of one. A
    space stands for any white space, and a line break, with its indent, for nothing. Give Chinese
    both forms of a character: `[当當]前`. Bound every repeat, so that matching stays linear.
    """

    def __init__(self, english: str, chinese: str = "") -> None:
        self._sources = [re.sub(r"\n\s*", "", source) for source in (english, chinese)]

    def search(self, text: str) -> re.Match[str] | None:
        return next(self.finditer(text), None)

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        return self.scan(plain(text))

    def scan(self, text: str) -> Iterator[re.Match[str]]:
        """Matches in text that `plain` has already been through."""
        if self._sources[0]:
            yield from self._english.finditer(text)
        if self._sources[1] and not text.isascii() and has_cjk(text):
            yield from self._chinese.finditer(text)

    @cached_property
    def _english(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{self._sources[0]})(?![a-z0-9_])", re.ASCII)

    @cached_property
    def _chinese(self) -> re.Pattern[str]:
        return re.compile(self._sources[1])


def plain(text: str) -> str:
    """Lower case, with single spaces."""
    return " ".join(text[:MOST_READ].lower().split())
