"""YAML: definitions, and the frontmatter of a skill."""

import json
import textwrap
from functools import cache
from typing import Any

import tree_sitter_yaml
from tree_sitter import Language

from toolhone.core.documents import MAX_DEPTH
from toolhone.core.errors import ToolhoneError
from toolhone.core.yaml_text import dump_yaml, parse_yaml
from toolhone.edit.code import CannotEditError, Code, Entry, Literal, Splice

_WRAPPERS = ("stream", "document", "block_node", "flow_node", "block_sequence_item")


class Yaml(Code):
    CANDIDATES = "block_mapping flow_mapping"

    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_yaml.language())

    def step(self) -> Code | None:
        if self.kind == "alias":
            anchors = self.file.root.select("anchor")
            named = [a for a in anchors if a.source[1:] == self.source[1:] and a.start < self.start]
            return named[-1].parent if named else None
        return self.children[-1] if self.kind in _WRAPPERS and self.children else None

    def own_entries(self) -> list[Entry] | None:
        if self.kind not in ("block_mapping", "flow_mapping"):
            return None
        pairs = [(key.text, code) for code in self.children if (key := code.child("key"))]
        return [
            Entry(None if key == "<<" else key, code, code.child("value")) for key, code in pairs
        ]

    def items(self) -> list[Code] | None:
        return self.children if self.kind in ("block_sequence", "flow_sequence") else None

    def own_pieces(self) -> list[Literal | Code] | None:
        if not self.kind.endswith("_scalar"):
            return None
        value = self.source if self.kind == "plain_scalar" and "\n" not in self.source else None
        value = value or _read(f"key: {self.source}\n")
        return [Literal(self, self.start, self.end, value, "")] if isinstance(value, str) else None

    def spell(self, value: Any, indent: str | None = None) -> str:
        """On one line, and without quotes where that is safe."""
        if isinstance(value, list):
            return f"[{', '.join(map(self.spell, value))}]"
        if isinstance(value, dict):
            return f"{{{', '.join(self.pair(key, inner, None) for key, inner in value.items())}}}"
        quoted = json.dumps(value, ensure_ascii=False)
        if not isinstance(value, str):
            return quoted
        is_plain = " ".join(dump_yaml([value]).split()) == f"- {value}"
        if is_plain and (indent is not None or not set(value) & set(",[]{}:?")):
            return value
        return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in quoted)

    def pair(self, key: str, value: Any, indent: str | None) -> str:
        if indent is not None and isinstance(value, dict) and value:
            return textwrap.indent(dump_yaml({key: value}), indent).strip()
        return f"{self.spell(key)}: {self.spell(value, indent)}"

    def with_value(self, entry: Entry, value: Any) -> list[Splice]:
        code, old = entry.code, entry.value
        is_block = code.kind == "block_mapping_pair"
        indent = _column(code) if is_block else None
        if old and any(part.kind == "anchor" for part in old.children):
            raise CannotEditError("other places refer to it by its anchor")
        if old and old.kind == "flow_node" and not isinstance(value, dict):
            if old.source.startswith('"') and isinstance(value, str) and value.isprintable():
                return [old.replaced(json.dumps(value, ensure_ascii=False))]
            return [old.replaced(self.spell(value, indent))]
        text = self.pair(entry.key or "", value, indent)
        if old and old.resolved().kind == "block_scalar" and isinstance(value, str):
            text = _block(entry.key or "", value, old.resolved().source, indent or "") or text
        return [Splice(self.file, code.start, _end(code), text)]

    def with_entry(self, key: str, value: Any) -> list[Splice]:
        if self.kind != "block_mapping":
            return super().with_entry(key, value)
        at, indent = self.file.line_end(_end(self)), _column(self)
        return [self.inserted(at, f"\n{indent}{self.pair(key, value, indent)}")]

    def with_item(self, value: Any) -> list[Splice]:
        if self.kind != "block_sequence":
            return super().with_item(value)
        at = self.file.line_end(_end(self))
        return [self.inserted(at, f"\n{_column(self)}- {self.spell(value)}")]

    def removed(self) -> list[Splice]:
        if not self.kind.startswith("block_") or not self.parent:
            return super().removed()
        siblings, file = self.parent.children, self.file
        if len(siblings) == 1:
            empty = "{}" if self.kind == "block_mapping_pair" else "[]"
            indent = "  " if self.start == self.parent.start and not _column(self) else ""
            return [Splice(file, self.start, _end(self), indent + empty)]
        if not file.starts_line(self.start):  # it follows a list's dash
            return [Splice(file, self.start, siblings[1].start, "")]
        end = file.data.find(b"\n", _end(self)) + 1 or len(file.data)
        return [Splice(file, self.start - len(_column(self)), end, "")]


def _read(text: str) -> Any:
    try:
        return parse_yaml(text, "", MAX_DEPTH)[0][0]["key"]
    except ToolhoneError:
        return None


def _block(key: str, value: str, old: str, indent: str) -> str | None:
    """In the style of the old block, if that can hold the text."""
    inner, lines = f"{indent}  ", value.removesuffix("\n").split("\n")
    if style := ">" if old.startswith(">") and len(lines) == 1 else "":
        lines = textwrap.wrap(
            value, 96 - len(inner), break_on_hyphens=False, break_long_words=False
        )
    head = (style or "|") + ("" if value.endswith("\n") else "-")
    text = "\n".join([head, *(inner + line if line else "" for line in lines)])
    return f"{key}: {text}" if _read(f"key: {text}\n") == value else None


def _column(code: Code) -> str:
    return " " * (code.start - code.file.data.rfind(b"\n", 0, code.start) - 1)


def _end(code: Code) -> int:
    """A block's node takes in the comments and blank lines after it."""
    while code.kind.startswith("block_") and code.kind != "block_scalar" and code.children:
        code = code.children[-1]
    return code.start + len(code.file.data[code.start : code.end].rstrip())
