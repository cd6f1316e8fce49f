"""Read a SKILL.md as a lenient loader does, and keep what a strict one would trip over."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolhone.core.documents import MAX_DEPTH, Document, Pointer
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import decode, encoding_of, read_bytes
from toolhone.core.findings import Location
from toolhone.core.walk import walk

MAX_SKILL_BYTES = 4 * 2**20

_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*(?:\n|\Z)", re.DOTALL | re.MULTILINE)
_PLAIN_VALUE = re.compile(r"^([\w-]+):[ \t]+(?![\"'|>#\s])(.*(?:\n[ \t]+\S.*)*)", re.MULTILINE)
# A colon in plain text, a symbol that cannot open it, or more text after a list.
_NEEDS_QUOTES = re.compile(r"^[^\[{].*?:(?:\s|\Z)|^[`@*%]|^\[[^\n]*?\][ \t]*[^\s#,\]]", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Skill:
    path: Path
    text: str
    encoding: str
    frontmatter: Document | None  # None where it is absent or cannot be read
    yaml_error: str  # why a strict parser refuses the frontmatter, if one does
    unquoted: tuple[str, ...]  # keys whose values were read only after quoting them
    body: str
    body_line: int

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def fields(self) -> dict[str, Any]:
        return self.frontmatter.data if self.frontmatter else {}

    @property
    def name(self) -> str:
        return self._field("name") or self.path.absolute().parent.name

    @property
    def description(self) -> str:
        return self._field("description")

    def locate(self, at: Pointer | int = ()) -> Location:
        """The place of a line of the file, or of a key of the frontmatter."""
        if not isinstance(at, int):
            at = self.frontmatter.line(at) if self.frontmatter and at else 1
        return Location(str(self.path), at)

    def written(self, key: str) -> str:
        """What follows a key of the frontmatter on its line, before YAML has its say."""
        line = self.locate((key,)).line or 1
        return self.text.split("\n", line)[line - 1].partition(":")[2].strip()

    def _field(self, key: str) -> str:
        value = self.fields.get(key)
        return value.strip() if isinstance(value, str) else ""


def is_skill_file(path: Path) -> bool:
    return path.name.lower() == "skill.md"


def find_skill_files(path: Path) -> list[Path]:
    """The file itself, or every SKILL.md in and under a folder."""
    return list(filter(is_skill_file, walk(path))) if path.is_dir() else [path]


def read_skill(path: Path) -> Skill:
    data = read_bytes(path, MAX_SKILL_BYTES)
    return parse_skill(decode(data, str(path)), path, encoding_of(data))


def parse_skill(text: str, path: Path, encoding: str = "utf-8") -> Skill:
    fenced = _FRONTMATTER.match(text)
    if not fenced:
        return Skill(path, text, encoding, None, "", (), text, 1)
    # Blank lines stand in for the fence, so that YAML's line numbers are the file's.
    source = "\n" * text.count("\n", 0, fenced.start(1)) + fenced[1]
    frontmatter, error = _parse_frontmatter(source, path)
    unquoted: tuple[str, ...] = ()
    if error:
        quoted = _PLAIN_VALUE.sub(_quote, source)
        if frontmatter := _parse_frontmatter(quoted, path)[0]:
            values = _PLAIN_VALUE.findall(source)
            unquoted = tuple(key for key, value in values if _NEEDS_QUOTES.search(value))
    body, body_line = text[fenced.end() :], text.count("\n", 0, fenced.end()) + 1
    return Skill(path, text, encoding, frontmatter, error, unquoted, body, body_line)


def _quote(entry: re.Match[str]) -> str:
    key, value = entry.groups()
    return (
        "{}: '{}'".format(key, value.replace("'", "''"))
        if _NEEDS_QUOTES.search(value)
        else entry[0]
    )


def _parse_frontmatter(source: str, path: Path) -> tuple[Document | None, str]:
    from toolhone.core.yaml_text import parse_yaml

    try:
        parsed = parse_yaml(source, str(path), MAX_DEPTH)
    except ToolhoneError as error:
        return None, error.message
    if not parsed or not isinstance(parsed[0][0], dict):
        return None, f"The frontmatter of {path} is not a list of `key: value` lines."
    return Document(str(path), *parsed[0]), ""
