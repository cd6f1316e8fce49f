"""Passages that stand in more than one file, word for word or nearly so."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from toolhone.checks.budgets.project import Project
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import TextFile
from toolhone.checks.skills.markdown import Block
from toolhone.core.words import has_cjk

NEAR = 0.75  # the share of their pairs of words that near duplicates have in common
FEWEST_WORDS = 25
FEWEST_CODE_CHARACTERS = 400

_PROBES = 4
_WINDOW = 6  # a passage meets only so many others for each probe, which keeps the time linear


@dataclass(eq=False)
class Passage:
    text: TextFile
    line: int
    content: str
    is_code: bool
    words: list[str]  # of prose

    @cached_property
    def pairs(self) -> set[tuple[str, str]]:
        return set(pairwise(self.words))

    @property
    def normal(self) -> str:
        return self.content if self.is_code else " ".join(self.words)


@dataclass(eq=False)
class Duplicate:
    copies: list[Passage]

    @property
    def is_exact(self) -> bool:
        first = self.copies[0].normal
        return all(copy.normal == first for copy in self.copies)

    @cached_property
    def key(self) -> str:
        return content_key(copy.content for copy in self.copies)


_Probed = dict[tuple[str, str], list[Duplicate]]


def content_key(contents: Iterable[str]) -> str:
    """It changes when any of the texts is edited, but not when one is moved or rewrapped."""
    joined = "\n".join(sorted(" ".join(content.split()) for content in contents))
    return hashlib.sha256(joined.encode("utf-8", "replace")).hexdigest()[:10]


def scope(corpus: Corpus) -> list[TextFile]:
    """What this run read, and with a budget the whole of its corpus."""
    project = corpus.derive(Project)
    if "budget" not in corpus.config.data and not corpus.instructions:
        # A copy in a guide could then be no more than a hint, which is not worth parsing them all.
        return [bundle.main for bundle in project.library.bundles.values()]
    declared = project.texts if "budget" in corpus.config.data else []
    return list(dict.fromkeys([*project.library.pages, *declared]))


def duplicates(corpus: Corpus) -> list[Duplicate]:
    groups: dict[str, Duplicate] = {}
    probed: _Probed = {}
    is_declared = "budget" in corpus.config.data
    # Guides for sibling cases are meant to be alike, and are read one at a time. So with no budget
    # they come last, and are compared only with SKILL.md and instruction files.
    texts = list(_without_mirrors(scope(corpus)))
    for text in texts if is_declared else sorted(texts, key=lambda text: text.given is None):
        leads = is_declared or text.given is not None
        for passage in _passages(text):
            normal = passage.normal
            group = groups.get(normal) or _group_for(passage, probed, leads)
            group.copies.append(passage)
            if leads:
                groups[normal] = group
    return [
        group
        for group in dict.fromkeys(groups.values())
        if any(copy.text is not group.copies[0].text for copy in group.copies)
    ]


def _group_for(passage: Passage, probed: _Probed, leads: bool) -> Duplicate:
    """The group of an earlier passage that this one is near, found by their longest words."""
    words = passage.words
    if not words:
        return Duplicate([])
    # Where all are as long, as in Chinese, the last in alphabetical order do as well.
    longest = sorted(words, key=len if words[0].isascii() else None)[-_PROBES:]
    probes = [(words[words.index(word) - 1], word) for word in longest]
    for probe in filter(probed.__contains__, probes):
        for group in probed[probe][-_WINDOW:]:
            if _is_near(group.copies[0], passage):
                return group
    group = Duplicate([])
    for probe in probes if leads else ():
        probed.setdefault(probe, []).append(group)
    return group


def _is_near(a: Passage, b: Passage) -> bool:
    if a.text is b.text or not 0.6 < len(a.words) / len(b.words) < 1.6:
        return False
    # Only a group's first passage keeps its pairs; the other's are counted by its length.
    common = len(a.pairs.intersection(pairwise(b.words)))
    return 2 * common >= NEAR * len(a.pairs) * (1 + len(b.words) / len(a.words))


def _without_mirrors(texts: list[TextFile]) -> Iterable[TextFile]:
    """One skill installed for several hosts, or CLAUDE.md kept equal to AGENTS.md, is one file."""
    distinct: dict[tuple[str, str], TextFile] = {}
    for text in texts:
        owner = text.skill.name if text.skill else ""
        is_instruction = not text.skill and text.given is not None
        place = "" if is_instruction else text.path.name if text.skill else str(text.path)
        distinct.setdefault((f"{owner}/{place}", text.content), text)
    return distinct.values()


def _passages(text: TextFile) -> Iterator[Passage]:
    """Paragraphs, code blocks, and lists and tables. A long item stands by itself."""
    for first, content in _pieces(text.page.blocks):
        if first.kind == "code":
            if len(content) >= FEWEST_CODE_CHARACTERS:
                yield Passage(text, first.line, content, True, [])
        elif len(content) > (4 if content.isascii() else 1.5) * FEWEST_WORDS:
            words = _words(content)
            if len(words) >= FEWEST_WORDS:
                yield Passage(text, first.line, content, False, words)


def _pieces(blocks: list[Block]) -> Iterator[tuple[Block, str]]:
    run: list[Block] = []
    for block in blocks:
        kind = block.kind
        if kind == "row" or (block.depth and kind != "code" and len(block.text) < 200):
            run.append(block)
            continue
        if run:
            yield run[0], "\n".join([entry.text for entry in run])
            run = []
        if kind != "heading":
            yield block, block.text
    if run:
        yield run[0], "\n".join([entry.text for entry in run])


def _words(text: str) -> list[str]:
    """Chinese has no spaces, so there each character counts as a word."""
    if text.isascii() or not has_cjk(text):
        return text.lower().replace("| ", "").split()
    return re.findall(r"[a-z0-9_]+|\w", text.lower())
