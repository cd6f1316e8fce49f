"""The files that skills and instructions bring with them, each read, parsed and counted once."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from toolhone.checks.corpus import Corpus
from toolhone.checks.counting import count_ahead
from toolhone.checks.skills.hosts import listing_entry
from toolhone.checks.skills.markdown import Page, parse
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text
from toolhone.core.findings import Edit, Location
from toolhone.core.rule import Subject
from toolhone.core.skills import MAX_SKILL_BYTES, Skill, is_skill_file
from toolhone.core.tokens import count_tokens
from toolhone.core.walk import walk

_MARKDOWN = (".md", ".markdown", ".mdx")
# Written for people, and never loaded unless a skill points to them.
_FOR_PEOPLE = (
    *("readme", "license", "licence", "notice", "copying", "changelog", "contributing"),
    *("authors", "security.md", "code_of_conduct", "third_party", "agents.md", "claude.md"),
)


@dataclass(eq=False)
class TextFile:
    """One file. If it cannot be read as text it is empty, and `error` says why."""

    path: Path
    skill: Skill | None = None  # the one that it belongs to
    given: str | None = None  # its content, where that has been read already
    error: ToolhoneError | None = None
    count: Callable[[str], int] = count_tokens

    @cached_property
    def content(self) -> str:
        try:
            return read_text(self.path, MAX_SKILL_BYTES) if self.given is None else self.given
        except ToolhoneError as error:
            self.error = error
            return ""

    @property
    def fault(self) -> ToolhoneError | None:
        """`error`, once reading has been tried."""
        self.content  # noqa: B018
        return self.error

    @cached_property
    def is_markdown(self) -> bool:
        return self.given is not None or self.path.name.lower().endswith(_MARKDOWN)

    @cached_property
    def page(self) -> Page:
        return parse(self.content) if self.is_markdown else Page()

    @cached_property
    def tokens(self) -> int:
        return self.count(self.content)

    @property
    def subject(self) -> Subject:
        return self.skill or str(self.path)

    def locate(self, line: int = 1) -> Location:
        return Location(str(self.path), line)

    def replacing(self, changes: Iterable[tuple[int, str, str]]) -> Edit | None:
        """An edit from (line, old, new). Text that is not on its line just once is left out."""
        if not self.skill:
            return None
        file = Path(os.path.relpath(self.path, self.skill.folder)).as_posix()
        lines = self.content.split("\n")
        replace = []
        for line, old, new in dict.fromkeys(changes):
            text = "".join(lines[line - 1 : line])
            if f"]({old}" in text:  # a link's label often repeats its target
                old, new = f"]({old}", f"]({new}"
            if text.count(old) == 1:
                replace.append({"file": file, "old": old, "new": new, "line": line})
        return {"replace": replace} if replace else None


@dataclass(eq=False)
class Bundle:
    """A skill and the other files in its folder, by their paths from there."""

    skill: Skill
    main: TextFile
    files: dict[str, TextFile]

    @cached_property
    def pages(self) -> list[TextFile]:
        """SKILL.md, and the Markdown files that an agent may be sent to."""
        others = (text for name, text in self.files.items() if not is_incidental(name))
        return [self.main, *(text for text in others if text.is_markdown)]


class Library:
    """Get it by `corpus.derive(Library)`."""

    def __init__(self, corpus: Corpus) -> None:
        self._texts: dict[str, TextFile] = {}
        mains = [self._add(TextFile(skill.path, skill, skill.text)) for skill in corpus.skills]
        walked = _by_skill(corpus.walked)
        self.bundles = {
            skill: Bundle(skill, main, self._files(skill, walked))
            for skill, main in zip(corpus.skills, mains, strict=True)
        }
        self.instructions = [
            self._add(TextFile(path, None, content))
            for path, content in corpus.instructions.items()
        ]
        entries = map(listing_entry, corpus.skills)
        first_needed = dict.fromkeys([*mains, *self.pages])
        self.count = count_ahead([*entries, *(text.content for text in first_needed)])
        for text in self.pages:
            text.count = self.count

    def text(self, path: Path) -> TextFile:
        return self._add(TextFile(path))

    @cached_property
    def pages(self) -> list[TextFile]:
        bundled = [text for bundle in self.bundles.values() for text in bundle.pages]
        return list(dict.fromkeys([*self.instructions, *bundled]))

    def _add(self, text: TextFile) -> TextFile:
        return self._texts.setdefault(os.path.abspath(text.path), text)  # noqa: PTH100

    def _files(
        self, skill: Skill, walked: dict[tuple[str, ...], list[Path]]
    ) -> dict[str, TextFile]:
        home = skill.folder.parts
        paths = walked.get(home) or _by_skill(walk(skill.folder)).get(home, [])
        return {
            "/".join(path.parts[len(home) :]): self._add(TextFile(path, skill))
            for path in paths
            if path.parts != skill.path.parts
        }


def _by_skill(files: Iterable[Path]) -> dict[tuple[str, ...], list[Path]]:
    """Files, by the parts of the nearest folder around them that has a SKILL.md."""
    paths = list(files)
    found: dict[tuple[str, ...], list[Path]] = {p.parts[:-1]: [] for p in paths if is_skill_file(p)}
    for path in paths:
        folders = (path.parts[:end] for end in reversed(range(len(path.parts))))
        if (home := next(filter(found.__contains__, folders), None)) is not None:
            found[home].append(path)
    return found


def is_incidental(name: str) -> bool:
    """Whether a path in a skill's folder is hidden, or a licence, a README or the like."""
    return name.lower().startswith(_FOR_PEOPLE) or "/." in f"/{name}"
