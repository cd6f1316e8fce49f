"""The files and tools that a budget's patterns name, from the configuration's folder."""

import os
import posixpath
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from toolhone.checks.budgets.settings import read_settings
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import Library, TextFile, is_incidental
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text
from toolhone.core.findings import Location
from toolhone.core.rule import Subject
from toolhone.core.skills import is_skill_file
from toolhone.core.toolfiles import read_tools
from toolhone.core.tools import ToolSpec
from toolhone.core.walk import walk

INSTRUCTION_FILES = ("agents.md", "claude.md")
TOOL_FILES = (".json", ".jsonc", ".jsonl", ".ndjson", ".yaml", ".yml")


class Project:
    """Get it by `corpus.derive(Project)`.

    A budget is measured on the whole project, whichever of its files a run was given.
    """

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.settings = read_settings(corpus)
        self.library = corpus.derive(Library)
        self.root = corpus.config.root.absolute()
        self._matches: dict[str, list[TextFile]] = {}
        self._tools: dict[TextFile, list[ToolSpec]] = {}

    @cached_property
    def names(self) -> list[str]:
        start = len(self.root.parts)
        return ["/".join(path.parts[start:]) for path in walk(self.root)]

    def name(self, path: Path) -> str:
        """How the configuration would write a path."""
        return Path(os.path.relpath(path, self.root)).as_posix()

    def match(self, pattern: str) -> list[TextFile]:
        if pattern not in self._matches:
            self._matches[pattern] = list(dict.fromkeys(map(self._text, self._names(pattern))))
        return self._matches[pattern]

    def match_all(self, patterns: Iterable[str]) -> list[TextFile]:
        return list(dict.fromkeys(text for pattern in patterns for text in self.match(pattern)))

    @cached_property
    def texts(self) -> list[TextFile]:
        """The corpus: as declared, or else the instruction files and each skill's Markdown."""
        if self.settings.corpus:
            return self.match_all(self.settings.corpus)
        homes = {posixpath.dirname(name) for name in self.names if is_skill_file(Path(name))}
        return list(dict.fromkeys(self._text(n) for n in self.names if _is_context(n, homes)))

    def tool_lists(self, pattern: str) -> dict[str, list[ToolSpec]]:
        """The lists in the files that match, or those of this run whose labels do."""
        if pattern.lower().endswith(TOOL_FILES):
            lists = {str(text.path): self._read_tools(text) for text in self.match(pattern)}
            return {label: tools for label, tools in lists.items() if tools}
        return {
            label: tools
            for label, tools in self.corpus.lists.items()
            if label == pattern or fnmatchcase(label, pattern)
        }

    def tools(self, pattern: str) -> list[ToolSpec]:
        """The tools of the lists that match, or else the tools whose names do."""
        listed = [tool for tools in self.tool_lists(pattern).values() for tool in tools]
        return listed or [tool for tool in self.known_tools if fnmatchcase(tool.name, pattern)]

    @cached_property
    def known_tools(self) -> list[ToolSpec]:
        lists = [tools for key in self.settings.tools for tools in self.tool_lists(key).values()]
        return list(dict.fromkeys(t for tools in (self.corpus.tools, *lists) for t in tools))

    def subject(self, text: TextFile) -> Subject:
        return text.subject if is_skill_file(text.path) else str(text.path)

    def locate(self, *words: str) -> Location:
        """The line of the configuration on which the last of `words` follows the others."""
        at = 0
        for word in ("budget", *words):
            at = max(at, self._source.find(word, at))
        path = os.path.relpath(self.corpus.config.path or "toolhone.toml")
        return Location(path, self._source.count("\n", 0, at) + 1)

    @cached_property
    def _source(self) -> str:
        path = self.corpus.config.path
        return read_text(path) if path and path.is_file() else ""

    def _names(self, pattern: str) -> list[str]:
        pattern = posixpath.normpath(pattern.replace("\\", "/"))
        if os.path.isfile(self.root / pattern):  # noqa: PTH113
            return [pattern]
        return list(filter(_glob(pattern).fullmatch, self.names))

    def _text(self, name: str) -> TextFile:
        """A link to a file beside it, such as CLAUDE.md to AGENTS.md, is that file."""
        path = self.root / name
        if path.is_symlink() and path.resolve().parent == path.parent.resolve():
            path = path.with_name(path.resolve().name)
        return self.library.text(Path(os.path.relpath(path)))

    def _read_tools(self, text: TextFile) -> list[ToolSpec]:
        if text not in self._tools:
            try:
                self._tools[text] = read_tools(text.path)
            except ToolhoneError as error:
                self._tools[text], text.error = [], error
        return self._tools[text]


def _glob(pattern: str) -> re.Pattern[str]:
    """`*` and `?` stay within one name, and `**` crosses folders."""
    wildcards = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
    pieces = re.split(r"(\*\*/?|[*?])", re.sub(r"(?:\*\*+/)+", "**/", pattern))
    return re.compile("".join(wildcards.get(piece) or re.escape(piece) for piece in pieces))


def _is_context(name: str, homes: set[str]) -> bool:
    folder, file = posixpath.split(name)
    if file.lower() in INSTRUCTION_FILES:
        return True
    while folder and folder not in homes:
        folder = posixpath.dirname(folder)
    inside = name.removeprefix(f"{folder}/")
    return folder in homes and file.lower().endswith(".md") and not is_incidental(inside)
