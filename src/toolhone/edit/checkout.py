"""The source files of a folder, less built copies and tests."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes
from toolhone.core.walk import walk
from toolhone.edit.code import Code, File
from toolhone.edit.python import Python
from toolhone.edit.typescript import SUFFIXES, Json, TypeScript
from toolhone.edit.yaml import Yaml

MAX_FILES = 50_000  # looked at, of any kind; a home folder has more, and a checkout fewer
MAX_FILE_BYTES = 2 * 2**20
MAX_BYTES = 200 * 2**20

DATA: dict[str, type[Code]] = {".json": Json, ".jsonc": Json, ".yaml": Yaml, ".yml": Yaml}
_PARSED: dict[str, type[Code]] = {".py": Python, **dict.fromkeys(SUFFIXES, TypeScript), **DATA}
# Any other file may be code, in a language that is only searched as text.
_NOT_CODE = re.compile(
    r"(?i)(?:^[^.]*|\.(?:d\.[mc]?ts|min\.js|md|mdx|mdc|rst|adoc|txt|html?|css|svg|xml|csv|tsv|jsonl"
    r"|ndjson|toml|lock|log|map|snap|golden|ipynb|pyi|patch|diff|orig|bak|png|jpe?g|gif|pdf|gz|zip))$"
)
_BUILT = re.compile(r"^(?:(?!src/)[^/]+/)*(?:dist|build|out|target|vendor|site-packages|\.\w+)/")
# Under `tools/` there may be a tool that runs tests.
_TEST = re.compile(
    r"(?i)^(?:(?!tools/)[^/]+/)*(?:(?:(?:\w+[._-])?tests?|specs?|e2e)/|test_[^/]*\.py$)"
    r"|(?:^|/)(?:__\w+__|fixtures|testdata)/|[._](?:test|spec)\.\w+$"
)
_RUNS: dict[type[Code], re.Pattern[str]] = {
    Python: re.compile(r"(?:^|[\s/\\])(?:python[\d.]*|uvx?|poetry)(?:\.exe)?\s|\.py\b"),
    TypeScript: re.compile(r"(?:^|[\s/\\])(?:node|npx|p?npm|yarn|tsx|bun|deno)\s|\.[mc]?[jt]s\b"),
}
_WORDS = bytes(b if chr(b).isalnum() or b in b"_-" or b > 127 else 32 for b in range(256)).lower()


class Checkout:
    """`command` is what started the server. The files that it names count even among tests."""

    def __init__(self, folder: Path, command: str = "") -> None:
        self.folder = folder.resolve()
        words = (re.sub(r"(?<=\.py):[\w.]+$", "", word.strip("'\"")) for word in command.split())
        # A module's name, as after `python -m`, is a path too.
        self._command = [w.replace(".", "/") if "/" not in w else w for w in command.split()]
        # A project may have the same server in both languages.
        runs = {language for language, signs in _RUNS.items() if signs.search(command)}
        self._not_run = _RUNS.keys() - runs if runs else set()
        self.named = [Path(word).resolve() for word in words if os.path.isfile(word)]  # noqa: PTH113

    @cached_property
    def files(self) -> dict[Path, File]:
        """Empty in a folder too large to read, as a part of it might hold only a copy."""
        is_home = self.folder in (Path.home().resolve(), self.folder.parent)
        paths = [] if is_home else list(islice(walk(self.folder, within=self.folder), MAX_FILES))
        found: dict[Path, File] = {}
        size = 0
        for path in filter(self._is_source, paths if len(paths) < MAX_FILES else ()):
            with suppress(ToolhoneError):
                saved = read_bytes(path, MAX_FILE_BYTES)
                file = File(path, saved, _PARSED.get(path.suffix), found.get)
                if b"\0" not in file.data and b"\n//# sourceMappingURL=" not in file.data:
                    found[path] = file
                    size += len(saved)
            if size > MAX_BYTES:
                return {}
        return found

    def _is_source(self, path: Path) -> bool:
        name = path.as_posix().removeprefix(self.folder.as_posix()).lstrip("/")
        if _NOT_CODE.search(path.name) or _BUILT.search(name) or path.is_symlink():
            return False
        if _PARSED.get(path.suffix) in self._not_run:
            return False
        return path in self.named or not _TEST.search(name)

    def mentioning(self, names: Iterable[str]) -> dict[str, list[Path]]:
        """The files in which each name is a word, in any case. It reads each file once."""
        by_word: dict[bytes, list[str]] = {}
        for name in set(names):
            words = name.encode(errors="replace").translate(_WORDS).split()
            by_word.setdefault(max(words, key=len, default=b""), []).append(name)
        found: dict[str, list[Path]] = {name: [] for same in by_word.values() for name in same}
        wanted = set(by_word)
        for path, file in self.files.items():
            for word in wanted.intersection(file.data.translate(_WORDS).split()):
                for name in by_word[word]:
                    found[name].append(path)
        return found

    def nearness(self, path: Path) -> tuple[bool, int]:
        """How much the command says for this file, among files that hold the same definition."""
        said = {part.replace("-", "_") for word in self._command for part in word.split("/")}
        parts = path.relative_to(self.folder).with_suffix("").parts
        return path in self.named, sum(part.replace("-", "_") in said for part in parts)
