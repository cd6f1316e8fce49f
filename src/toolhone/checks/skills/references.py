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
from toolhone.checks.skills.library import Bundle, Library, TextFile
from toolhone.checks.skills.markdown import Hyperlink
from toolhone.checks.skills.mentions import BUNDLE_FOLDERS, Mention, is_placeholder, mentions
from toolhone.core.files import may_read
from toolhone.core.findings import Severity
from toolhone.core.rule import Problem
from toolhone.core.text import listing, nearest, shorten
from toolhone.core.words import words

Fault = Literal["link", "anchor", "section", "case", "file"]

MOST_FAULTS = 200  # of links, and of paths, in one file

_ELSEWHERE = re.compile(r"[a-zA-Z][\w+.-]*:|/|www\.|[\w-]+\.(?:com|org|io|dev|net|ai)(?:/|$)")
_SECTION = re.compile(
    r'ee (?:the )?(?:\*\*|")([A-Z][\w -]{3,60})(?:\*\*|") (?:section )?(?:below|above)'
)
_WRITES = re.compile(r"(?:\s-(?:o|-out[\w-]*)[ =]|\S +>>?|\btee) *\S{0,100}\Z")
_LINK = re.compile(r"\]\((?!https?:)")
_SAMPLES = re.compile(r"(?:^|/)(?:assets|templates?|examples?)/|template|example", re.I)


class Broken(NamedTuple):
    fault: Fault
    source: TextFile
    line: int
    written: str
    meant: str | None = None
    sure: bool = True
    is_exact: bool = False  # whether `meant` is certain


def broken_references(corpus: Corpus) -> list[Broken]:
    library, finder = corpus.derive(Library), _Finder()
    found: list[Broken] = []
    for text in library.pages:
        follower = _Follower(text, library, finder)
        if not follower.may_refer:
            continue
        found += islice(filter(None, map(follower.link, text.page.links)), MOST_FAULTS)
        if text.skill:
            found += islice(filter(None, map(follower.mention, follower.mentions)), MOST_FAULTS)
    return found + [broken for each in library.bundles.values() for broken in _sections(each)]


def problems(corpus: Corpus, fault: Fault, one: str, many: str) -> Iterator[Problem]:
    """One problem for each file that has such faults. `one` and `many` word it around `{}`."""
    groups: dict[tuple[TextFile, bool], list[Broken]] = defaultdict(list)
    for broken in corpus.derive(broken_references):
        if broken.fault == fault:
            groups[broken.source, broken.sure].append(broken)
    for (source, sure), group in groups.items():
        meant = {broken.written: broken.meant for broken in group}
        named = listing(f"`{shorten(written)}`" for written in meant)
        changes = listing(f"`{new}` for `{shorten(old)}`" for old, new in meant.items() if new)
        rest = "" if all(meant.values()) else " Add the rest, or remove the mentions."
        exact = [(b.line, b.written, b.meant or "") for b in group if b.is_exact]
        yield Problem(
            subject=source.subject,
            at=source.locate(min(broken.line for broken in group)),
            message=f"{source.path.name} {(many if len(meant) > 1 else one).format(named)}",
            fix=f"Write {changes}.{rest}" if changes else "",
            edit=source.replacing(exact),
            parts=meant,
            severity=None if sure else Severity.HINT,
        )


def _sections(bundle: Bundle) -> Iterator[Broken]:
    """Titles that SKILL.md sends the reader to, and that stand nowhere else in the skill."""
    content = bundle.main.content
    for found in islice(_SECTION.finditer(content), MOST_FAULTS):
        title = found[1]
        wanted = set(words(title))
        is_titled = any(wanted <= set(words(each)) for each in bundle.main.page.titles)
        others = (text.content.lower().count(title.lower()) for text in bundle.pages)
        if not is_titled and sum(others) == 1:
            line = content.count("\n", 0, found.start()) + 1
            yield Broken(
                "section", bundle.main, line, title, nearest(title, bundle.main.page.titles)
            )


def linked_files(text: TextFile, root: Path) -> set[Path]:
    """Every file that a page links to or names, from its own folder, its skill's or `root`."""
    paths = [_split(link.target)[0] for link in text.page.links]
    paths += [mention.path for mention in mentions(text.page)]
    bases = [root, text.path.parent, *([text.skill.folder] if text.skill else [])]
    bases += _Finder().roots(text.path.parent)
    return {Path(os.path.abspath(base / path)) for base in bases for path in paths}  # noqa: PTH100


class _Finder:
    """Looks paths up as a case-sensitive file system would, whatever this one does."""

    def __init__(self) -> None:
        self._folders: dict[str, list[str]] = {}

    def find(self, base: Path, path: str) -> str | None:
        """`path` in the letter case that it has on disk, if it is under `base` in any case."""
        folder, found = str(base), []
        for part in path.split("/"):
            if part not in ("", ".", "..") and part not in (names := self.names(folder)):
                part = next((name for name in names if name.casefold() == part.casefold()), "")
                if not part:
                    return None
            found.append(part)
            folder = f"{folder}/{part}"
        return "/".join(found)

    def names(self, folder: str) -> list[str]:
        if folder not in self._folders:
            try:
                names = os.listdir(folder) if may_read(folder) else []  # noqa: PTH208
                self._folders[folder] = sorted(names)
            except (OSError, ValueError):
                self._folders[folder] = []
        return self._folders[folder]

    def roots(self, folder: Path) -> list[Path]:
        """The plugin and the repository around a folder, from which authors also write paths."""
        found = []
        folder = folder.absolute()
        for parent in (folder, *folder.parents):
            if parent.name == "skills":
                above = parent.parent
                found.append(above.parent if above.name.startswith(".") else above)
            if "SKILL.md" in self.names(str(parent)):  # a skill that holds others
                found.append(parent)
            if ".git" in self.names(str(parent)):
                return [*found, parent]
        return found


class _Follower:
    def __init__(self, text: TextFile, library: Library, finder: _Finder) -> None:
        self.text, self.library, self.finder = text, library, finder
        self.files = library.bundles[text.skill].files if text.skill else {}
        self.home = text.skill.folder if text.skill else text.path.parent

    @property
    def may_refer(self) -> bool:
        """A cheap test that spares parsing most guides."""
        content = self.text.content
        if self.text.given is not None or _LINK.search(content):
            return True
        folders = (f"{folder}/" for folder in (*BUNDLE_FOLDERS, *self._folders))
        return any(sign in content for sign in (".md", "SKILL", "\n[", "<a ", "<img ", *folders))

    def link(self, link: Hyperlink) -> Broken | None:
        path, anchor = _split(link.target)
        if _ELSEWHERE.match(link.target) or is_placeholder(path):
            return None
        target = self.text
        if path:
            base, actual = self._resolve(path)
            if actual is None:
                return self._missing_link(link, path)
            if actual != path:
                return Broken("case", self.text, link.line, path, actual, is_exact=True)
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
        if path in self.files or f"/{path}\n" in self._listing:
            return None
        folded = self._by_fold.get(path.removeprefix("./").casefold())
        if not (folded or path.startswith("../") or mention.is_ours(self._folders)):
            return None
        actual = self._resolve(path)[1]
        if actual == path or mention.is_foreign:
            return None
        if actual:
            return Broken("case", self.text, mention.line, path, actual, is_exact=True)
        # The page may elsewhere treat the file as an output, or as the user's.
        if not mention.is_ours(self._folders) or path in self._foreign or self._is_made(path):
            return None
        # A reference file mostly shows the reader's own project, scripts and assets included.
        is_clear = "/" in path and mention.is_pointed_to
        if not (mention.is_main or mention.anchored or (is_clear and not self._is_sample)):
            return None
        # A skill about writing skills is full of paths that are only examples.
        if self.text.content.count("SKILL.md") >= 5:
            return None
        return self._missing_file(mention)

    def _missing_file(self, mention: Mention) -> Broken | None:
        path, home = mention.path, self.home.absolute().parent
        names = self.finder.names(str(home))
        siblings = [name for name in names if self.finder.find(home, f"{name}/{path}")]
        if any(name in self.text.content for name in siblings):
            return None
        meant, is_exact = self._meant(path)
        if len(siblings) == 1 and not meant:  # a name that many skills use proves nothing
            return Broken("file", self.text, mention.line, path, f"../{siblings[0]}/{path}", False)
        return Broken("file", self.text, mention.line, path, meant, is_exact=is_exact)

    def _missing_link(self, link: Hyperlink, path: str) -> Broken | None:
        if "." not in path and not path.endswith("/"):  # [text](link), a[i](x) or a site's route
            return None
        meant, is_exact = self._meant(path)
        if meant:  # a link starts from its own file
            meant = Path(os.path.relpath(self.home / meant, self.text.path.parent)).as_posix()
        sure = not self._is_sample
        return Broken("link", self.text, link.line, path, meant, sure, is_exact and sure)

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
        yield from self._roots

    @cached_property
    def _roots(self) -> list[Path]:
        roots = self.finder.roots(self.home)
        if not (self.text.path.is_symlink() or self.home.is_symlink()):
            return roots
        real = self.text.path.resolve().parent
        return [*roots, real, *self.finder.roots(real)]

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

    def _meant(self, path: str) -> tuple[str | None, bool]:
        """The likely file, and whether it is certain: the skill's only one of that name."""
        name = path.rpartition("/")[2]
        moved = [file for file in self.files if file.rpartition("/")[2] == name]
        if len(moved) == 1 and name.lower() not in ("readme.md", "skill.md"):
            return moved[0], not path.startswith("../")
        # The name must be close too, or a long folder makes `java.md` pass for `javascript.md`.
        close = nearest(path, self.files, cutoff=0.85)
        return close if close and nearest(name, [close.rpartition("/")[2]], 0.8) else None, False

    def _is_made(self, path: str) -> bool:
        """Whether a command of the page writes it, by an option or a redirection."""
        pieces = self.text.content.split(path, MOST_FAULTS)[:-1]
        return any(_WRITES.search(piece[-130:]) for piece in pieces)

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
