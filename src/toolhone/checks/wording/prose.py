"""One piece of text, read once for all the rules that ask about it."""

import re
from collections.abc import Iterator, Set
from functools import cached_property

from toolhone.checks.wording.language import language
from toolhone.checks.wording.mentions import Mention, mentions
from toolhone.checks.wording.phrases import MOST_READ, Phrases, plain

_WORD = re.compile(r"[a-z]+")


class Prose:
    def __init__(self, text: str) -> None:
        self.text = text[:MOST_READ].strip()
        self.plain = plain(self.text)
        self.words = frozenset(_WORD.findall(self.plain))  # its runs of Latin letters
        self.is_chinese = not self.text.isascii() and language(self.text) == "zh"

    def __bool__(self) -> bool:
        return bool(self.text)

    @cached_property
    def judged(self) -> bool:
        """Whether it is in a language that the word lists cover."""
        return language(self.text) != "other"

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(mentions(self.text))

    def may_have(self, words: Set[str]) -> bool:
        """A quick test that spares most English text a search, and the search its compiling."""
        return not self.words.isdisjoint(words) or self.is_chinese

    def find(self, phrases: Phrases) -> re.Match[str] | None:
        return next(phrases.scan(self.plain), None) if self.plain else None

    def find_all(self, phrases: Phrases) -> Iterator[re.Match[str]]:
        return phrases.scan(self.plain)

    def before(self, match: re.Match[str], width: int = 80) -> str:
        """What leads up to a match in its sentence."""
        text = match.string[max(0, match.start() - width) : match.start()]
        return text[max(text.rfind(". "), text.rfind("。"), text.rfind("; ")) + 1 :]

    def after(self, match: re.Match[str], width: int = 80) -> str:
        """The rest of a match's sentence."""
        return match.string[match.end() : match.end() + width].split(". ")[0].split("。")[0]
