"""Read a name or a sentence as a row of words, each with the meanings that it may have."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, NamedTuple, cast

from toolhone.core.words import has_cjk, stem, words

Consequence = Literal["read", "write", "destroy"]

_PLURAL = re.compile(r"\w{2,}[^sui]s")
_LONGEST_CHINESE_WORD = 5
_ENDINGS = (("s", ""), ("es", ""), ("ies", "y"))


class Verb(NamedTuple):
    """A class of verbs, such as `delete` for remove, erase and 删除."""

    name: str
    effect: Consequence | None  # None where the verb does not tell, as with `run`
    opposites: frozenset[str]


@dataclass(eq=False)
class Word:
    text: str  # in the singular
    concept: str  # its usual meaning; its stem if the vocabulary lacks it
    noun: str  # the same, but never a class of verbs
    senses: frozenset[str]  # two words can mean the same if these meet
    verbs: tuple[Verb, ...] = ()  # the usual class first
    kind: str = ""  # from small_words.txt: stop, link, light, variant or system
    is_noun: bool = False  # the vocabulary has it as one
    is_plural: bool = False

    @property
    def is_small(self) -> bool:
        return self.kind not in ("", "system")


@dataclass
class Vocabulary:
    verbs: dict[str, tuple[Verb, ...]] = field(default_factory=dict)
    nouns: dict[str, tuple[str, ...]] = field(default_factory=dict)
    kinds: dict[str, str] = field(default_factory=dict)
    choices: list[frozenset[str]] = field(default_factory=list)
    near: set[tuple[str, str]] = field(default_factory=set)  # classes of verbs, both ways round
    results: dict[str, frozenset[str]] = field(default_factory=dict)  # by class of verb
    known: frozenset[str] = frozenset()
    phrase_starts: frozenset[str] = frozenset()


def concepts(text: str) -> frozenset[str]:
    """What a text is about. Synonyms give one concept, in English and in Chinese."""
    return frozenset(word.concept for word in read(text) if not word.is_small)


def senses_of(words: Iterable[Word]) -> frozenset[str]:
    return frozenset().union(*[word.senses for word in words])


def lacking(words: Iterable[Word], senses: frozenset[str]) -> list[Word]:
    """The words that have none of these senses."""
    return [word for word in words if word.senses.isdisjoint(senses)]


@lru_cache(maxsize=50_000)
def read(text: str) -> tuple[Word, ...]:
    """The words of a text. A known phrase, such as `look up`, is one word."""
    starts = vocabulary().phrase_starts
    found: list[Word] = []
    for token in _tokens(text):
        if found and found[-1].text in starts:
            phrase = f"{found[-1].text}-{token}"
            if _singular(phrase) in vocabulary().known:
                found[-1] = _word(phrase)
                continue
        found.append(_word(token))
    return tuple(found)


@cache
def vocabulary() -> Vocabulary:
    found = Vocabulary()
    for line in _lines("verbs.txt"):
        head, members = line.split(":")
        name, effect, *opposites = head.split()
        known = None if effect == "any" else cast(Consequence, effect)
        verb = Verb(name, known, frozenset(opposites))
        for member in members.split():
            others = found.verbs.get(member, ())
            found.verbs[member] = (verb, *others) if member == name else (*others, verb)
    for group in map(str.split, _lines("nouns.txt")):
        for member in group:
            senses = found.nouns.get(member, ())
            found.nouns[member] = (member, *senses) if member == group[0] else (*senses, group[0])
    for kind, *group in map(str.split, _lines("small_words.txt")):
        if kind == "choice:":
            found.choices.append(frozenset(group))
        elif kind == "result:":
            found.results[group[0]] = frozenset(group[1:])
        elif kind == "near:":
            found.near.update(pair for v in group[1:] for pair in ((group[0], v), (v, group[0])))
        else:
            found.kinds |= dict.fromkeys(group, kind.removesuffix(":"))
    found.known = frozenset({*found.verbs, *found.nouns, *found.kinds})
    found.phrase_starts = frozenset(word.split("-")[0] for word in found.known if "-" in word)
    return found


def _lines(name: str) -> list[str]:
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]


def _tokens(text: str) -> list[str]:
    if text.isascii():
        return words(text)
    return [
        token
        for run in words(text)
        for token in (_segment(_simplifier()(run)) if has_cjk(run) else [run])
    ]


@cache
def _simplifier() -> Callable[[str], str]:
    from opencc import OpenCC

    convert: Callable[[str], str] = OpenCC("t2s").convert
    return convert


def _segment(run: str) -> Iterator[str]:
    """Cut Chinese at the longest known words. What lies between them is one unknown word."""
    known = vocabulary().known
    at = unknown = 0
    while at < len(run):
        sizes = range(min(_LONGEST_CHINESE_WORD, len(run) - at), 0, -1)
        size = next((size for size in sizes if run[at : at + size] in known), 0)
        if size:
            yield from filter(None, (run[unknown:at], run[at : at + size]))
            unknown = at + size
        at += size or 1
    if run[unknown:]:
        yield run[unknown:]


def _singular(token: str) -> str:
    known = vocabulary().known
    if token in known or not token.endswith("s"):
        return token
    forms = (token.removesuffix(end) + new for end, new in _ENDINGS if token.endswith(end))
    return next((form for form in forms if form in known), token)


def _guesses(text: str, root: str) -> Iterator[str]:
    """Senses for an unknown word: those of its stem, or in Chinese its pairs of characters."""
    if has_cjk(text):
        yield from (text[at : at + 2] for at in range(len(text) - 1))
    elif text.endswith(("ed", "ing")):
        for form in (root, root + "e"):
            yield from vocabulary().nouns.get(form, ())
            yield from (verb.name for verb in vocabulary().verbs.get(form, ())[:1])


@lru_cache(maxsize=100_000)
def _word(token: str) -> Word:
    known, text = vocabulary(), _singular(token)
    verbs, nouns = known.verbs.get(text, ()), known.nouns.get(text, ())
    root = stem(text)
    noun = nouns[0] if nouns else root
    concept = verbs[0].name if verbs and not nouns else noun
    senses = {root, concept, *nouns}
    if text not in known.known:
        senses.update(_guesses(text, root))
    kind = "variant" if text.isdigit() else known.kinds.get(text, "")
    if known.kinds.get(noun) == "system":
        kind = "system"
    plural = text != token or (text not in known.known and _PLURAL.fullmatch(text) is not None)
    if plural and text == token:
        text = text[:-1]
    return Word(text, concept, noun, frozenset(senses), verbs, kind, bool(nouns), plural)
