"""Put the files that the user named, and those found in folders, into a corpus. Nothing is run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolhone.checks.corpus import Corpus
from toolhone.checks.selection import matches
from toolhone.core.clients import ConfiguredServer, configured_servers, is_client_file
from toolhone.core.documents import parse_documents
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_stdin, read_text
from toolhone.core.skills import is_skill_file, read_skill
from toolhone.core.toolfiles import tools_if_any, tools_of
from toolhone.core.walk import identity, walk

_INSTRUCTIONS = ("agents.md", "claude.md", "claude.local.md")


@dataclass
class FileReader:
    corpus: Corpus
    exclude: Sequence[str] = ()
    finds_tools: bool = True  # whether a folder's definitions and clients' files are read
    configured: list[ConfiguredServer] = field(default_factory=list)  # not started
    _seen: set[object] = field(default_factory=set)

    def add(self, path: Path) -> None:
        """A named file must be readable. In a folder, one that is not becomes a finding."""
        if not path.is_dir():
            if self._is_new(path) and not self._add_markdown(path, named=True):
                self._add_data(read_text(path), path)
            return
        for file in walk(path, self._note_unread):
            try:
                self._add_found(file)
            except ToolhoneError as error:
                self._note_unread(file, error if file.exists() else _broken_link(file))

    def add_stdin(self) -> None:
        self._add_data(read_stdin(), Path("stdin"))

    def _add_found(self, path: Path) -> None:
        if self._is_excluded(path):
            return
        self.corpus.walked.append(path)
        if path.name.lower() in _INSTRUCTIONS and _is_alias(path):
            return
        if not self._is_new(path) or self._add_markdown(path) or not self.finds_tools:
            return
        if is_client_file(path):
            self._add_data(read_text(path), path, named=False)
        else:
            self.corpus.tools += tools_if_any(path)

    def _add_markdown(self, path: Path, *, named: bool = False) -> bool:
        if is_skill_file(path):
            self.corpus.skills.append(read_skill(path))
        elif path.name.lower() in _INSTRUCTIONS or (named and path.suffix.lower() == ".md"):
            self.corpus.instructions[path] = read_text(path)
        else:
            return False
        return True

    def _add_data(self, text: str, path: Path, *, named: bool = True) -> None:
        documents = parse_documents(text, str(path))
        if (servers := configured_servers(documents[0].data, path)) is not None:
            self.configured += servers
        else:
            self.corpus.tools += tools_of(documents) if named else tools_if_any(path)

    def _note_unread(self, path: Path, error: ToolhoneError) -> None:
        if not self._is_excluded(path):
            self.corpus.unread.append((str(path), error))

    def _is_new(self, path: Path) -> bool:
        """A file may be named twice, or reached by a link."""
        count = len(self._seen)
        self._seen.add(identity(path))
        return len(self._seen) > count

    def _is_excluded(self, path: Path) -> bool:
        if not self.exclude:
            return False
        inside = Path(os.path.relpath(path, self.corpus.config.root))
        patterns = [pattern.rstrip("/") for pattern in self.exclude]
        return any(matches(each.as_posix(), patterns) for each in (inside, *inside.parents[:-1]))


def _is_alias(path: Path) -> bool:
    """A link to another instruction file beside it, which is then known by its own name."""
    real = path.resolve() if path.is_symlink() and path.exists() else None
    return bool(real and real.name.lower() in _INSTRUCTIONS and real.parent.samefile(path.parent))


def _broken_link(path: Path) -> ToolhoneError:
    return ToolhoneError("NOT_FOUND", "It is a link that leads nowhere.", "Repair or remove it.")
