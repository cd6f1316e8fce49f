"""Follow the links and paths in skills and instruction files."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Bundle, Library, Text
from toolhone.checks.skills.markdown import Link
from toolhone.checks.skills.mentions import Mention, is_placeholder, mentions
from toolhone.checks.skills.paths import Finder
from toolhone.core.findings import Severity
from toolhone.core.rule import Problem
from toolhone.core.text import listing, nearest, shorten

Fault = Literal["link", "anchor", "case", "file"]

MOST_FAULTS = 200  # of links, and of paths, in one file

_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|/|www\.|[\w-]+\.(?:com|org|io|dev|net|ai)(?:/|$)")
_SAMPLES = re.compile(r"(?:^|/)(?:assets|templates?|examples?)/|template|example", re.I)


class Broken(NamedTuple):
    fault: Fault
    source: Text
    line: int
    written: str
    meant: str | None = None
    sure: bool = True


def broken_references(corpus: Corpus) -> list[Broken]:
    library, finder = corpus.derive(Library), Finder()
    by_name = {skill.name: bundle for skill, bundle in library.bundles.items()}
    found: list[Broken] = []
    for text in library.pages:
        follower = _Follower(text, library, finder)
        found += islice(filter(None, map(follower.link, text.page.links)), MOST_FAULTS)
        if text.skill:
            missing = islice(filter(None, map(follower.mention, follower.mentions)), MOST_FAULTS)
            found += (broken for broken in missing if not _is_borrowed(broken, by_name))
    return found


def _is_borrowed(broken: Broken, by_name: dict[str, Bundle]) -> bool:
    """Whether it is a file of another skill that the page has named."""
    above = broken.source.content.split("\n", broken.line + 2)[: broken.line + 2][-200:]
    named = map(by_name.get, set(re.findall(r"[\w-]+", " ".join(above))))
    return any(bundle and broken.written in bundle.files for bundle in named)


def problems(corpus: Corpus, fault: Fault, one: str, many: str) -> Iterator[Problem]:
    """One problem for each file that has such faults. `one` and `many` word it around `{}`."""
    groups: dict[tuple[Text, bool], dict[str, Broken]] = defaultdict(dict)
    for broken in corpus.derive(broken_references):
        if broken.fault == fault:
            groups[broken.source, broken.sure].setdefault(broken.written, broken)
    for (source, sure), group in groups.items():
        advice = " (the file is `{}`)" if fault == "case" else " (did you mean `{}`?)"
        named = listing(
            f"`{shorten(b.written)}`" + advice.format(b.meant) * bool(b.meant)
            for b in group.values()
        )
        yield Problem(
            subject=source.subject,
            at=source.locate(min(broken.line for broken in group.values())),
            message=f"{source.path.name} {(many if len(group) > 1 else one).format(named)}",
            parts=group,
            severity=None if sure else Severity.HINT,
        )


def linked_files(text: Text, root: Path) -> set[Path]:
    """Every file that a page links to or names, from its own folder, its skill's or `root`."""
    paths = [_split(link.target)[0] for link in text.page.links]
    paths += [mention.path for mention in mentions(text.page)]
    bases = [root, text.path.parent, *([text.skill.folder] if text.skill else [])]
    bases += Finder().roots(text.path.parent)
    return {Path(os.path.abspath(base / path)) for base in bases for path in paths}  # noqa: PTH100


class _Follower:
    def __init__(self, text: Text, library: Library, finder: Finder) -> None:
        self.text, self.library, self.finder = text, library, finder
        self.files = library.bundles[text.skill].files if text.skill else {}
        self.home = text.skill.folder if text.skill else text.path.parent

    def link(self, link: Link) -> Broken | None:
        path, anchor = _split(link.target)
        if _ELSEWHERE.match(link.target) or is_placeholder(path):
            return None
        target = self.text
        if path:
            base, actual = self._resolve(path)
            if actual is None:
                return self._missing_link(link, path)
            if actual != path:
                return Broken("case", self.text, link.line, path, actual)
            target = self.library.text(Path(os.path.normpath(base / path)))
        if not anchor or not target.is_markdown or re.fullmatch(r"L\d+(?:-L?\d+)?", anchor):
            return None
        if target.page.has_anchor(anchor) or target.error or is_placeholder(anchor):
            return None
        titles = target.page.titles[:MOST_FAULTS]
        meant = nearest(anchor, ("#" + "-".join(re.findall(r"\w+", t.lower())) for t in titles))
        return Broken("anchor", self.text, link.line, link.target, meant, not self._is_sample)

    def mention(self, mention: Mention) -> Broken | None:
        path = mention.path
        if f"/{path}\n" in self._listing:
            return None
        folded = self._by_fold.get(path.removeprefix("./").casefold())
        if not (folded or path.startswith("../") or mention.is_ours(self._folders)):
            return None
        actual = self._resolve(path)[1]
        if actual == path or mention.is_foreign:
            return None
        if actual:
            return Broken("case", self.text, mention.line, path, actual)
        # The page may elsewhere treat the file as an output, or as the user's.
        if not mention.is_ours(self._folders) or path in self._foreign or self._is_made(path):
            return None
        # A reference file mostly shows the reader's own project, scripts and assets included.
        is_clear = "/" in path and (mention.is_pointed_to or path.startswith("reference"))
        if not (mention.is_main or mention.anchored or (is_clear and not self._is_sample)):
            return None
        # A skill about writing skills is full of paths that are only examples.
        if self.text.content.count("SKILL.md") >= 5:
            return None
        return Broken("file", self.text, mention.line, path, self._meant(path))

    def _missing_link(self, link: Link, path: str) -> Broken | None:
        if "." not in path and not path.endswith("/"):  # [text](link), a[i](x) or a site's route
            return None
        return Broken("link", self.text, link.line, path, self._meant(path), not self._is_sample)

    def _resolve(self, path: str) -> tuple[Path, str | None]:
        """The first base from which the path is right, or else right but for its letter case."""
        near: tuple[Path, str | None] = (self.home, None)
        for base in self._bases():
            actual = self.finder.find(base, path)
            if actual == path:
                return base, actual
            if actual and not near[1]:
                near = base, actual
        return near

    def _bases(self) -> Iterator[Path]:
        yield self.text.path.parent
        yield self.home
        yield from self.finder.roots(self.home)

    @cached_property
    def _listing(self) -> str:
        """The skill's files, so that one search tells whether any ends in a path."""
        return "".join(f"/{name}\n" for name in self.files)

    @cached_property
    def _by_fold(self) -> dict[str, str]:
        return {name.casefold(): name for name in self.files}

    @cached_property
    def _folders(self) -> set[str]:
        return {name.partition("/")[0] for name in self.files if "/" in name}

    def _meant(self, path: str) -> str | None:
        name = path.rpartition("/")[2]
        moved = (file for file in self.files if file.rpartition("/")[2] == name)
        return next(moved, None) or nearest(path, self.files, cutoff=0.85)

    def _is_made(self, path: str) -> bool:
        """Whether a command of the page writes it, by an option or a redirection."""
        writes = rf"(?:\s-(?:o|-out[\w-]*)[ =]|\S +>>?|\btee) *\S{{0,100}}?{re.escape(path)}"
        return re.search(writes, self.text.content) is not None

    @cached_property
    def _foreign(self) -> set[str]:
        return {mention.path for mention in self.mentions if mention.is_foreign}

    @cached_property
    def mentions(self) -> list[Mention]:
        return list(mentions(self.text.page, is_main=self.text.given is not None))

    @property
    def _is_sample(self) -> bool:
        """A template's links are meant for the place that it is copied to."""
        return bool(_SAMPLES.search("/".join(self.text.path.parts[len(self.home.parts) :])))


def _split(target: str) -> tuple[str, str]:
    path, _, anchor = target.partition("#")
    return unquote(path.partition("?")[0]).replace("\0", ""), unquote(anchor)
