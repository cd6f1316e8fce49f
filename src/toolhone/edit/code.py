"""Source code as far as it can be read without running it, alike in every language."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, ClassVar, TypeVar

from tree_sitter import Language, Node, Parser, Query, QueryCursor

from toolhone.core.files import exact_encoding

C = TypeVar("C", bound="Code")
T = TypeVar("T")

_PASS_THROUGH = ("dedent", "cleandoc", "strip", "lstrip", "rstrip", "trim", "trimStart", "trimEnd")
_MAX_HOPS = 20  # names can refer to each other in a circle


class CannotEditError(Exception):
    """The message says why a change is left to the user."""


class File:
    """One state of a file. `data` is UTF-8, with the line ends that were saved."""

    def __init__(
        self,
        path: Path,
        saved: bytes,
        language: type["Code"] | None = None,
        opener: Callable[[Path], "File | None"] = lambda path: None,
    ) -> None:
        self.path, self.saved, self.language, self.open = path, saved, language, opener
        self._encoding = exact_encoding(saved)
        is_wide = self._encoding != "utf-8"
        self.data = saved.decode(self._encoding, "replace").encode() if is_wide else saved
        self.memo: dict[object, Any] = {}  # stale once any file of the checkout has changed

    @cached_property
    def root(self) -> "Code":
        assert self.language
        return self.language(self, Parser(self.language.grammar()).parse(self.data).root_node)

    def line(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset) + 1

    def indent(self, offset: int) -> str:
        before = self.data[self.data.rfind(b"\n", 0, offset) + 1 : offset]
        return before[: len(before) - len(before.lstrip())].decode()

    def line_end(self, offset: int) -> int:
        found = re.compile(rb"\r?\n").search(self.data, offset)
        return found.start() if found else len(self.data)

    def starts_line(self, offset: int) -> bool:
        return not self.data[self.data.rfind(b"\n", 0, offset) + 1 : offset].strip()

    def spliced(self, splices: Sequence["Splice"]) -> "File":
        data = self.data
        newline = "\r\n" if data.count(b"\r\n") * 2 > data.count(b"\n") else "\n"
        for splice in sorted(splices, key=lambda splice: (splice.start, splice.end))[::-1]:
            text = splice.text.replace("\n", newline).encode()
            data = data[: splice.start] + text + data[splice.end :]
        saved = data if self._encoding == "utf-8" else data.decode().encode(self._encoding)
        return File(self.path, saved, self.language, self.open)


@dataclass(frozen=True)
class Splice:
    """Text in place of some bytes."""

    file: File
    start: int
    end: int
    text: str
    is_import: bool = False  # it serves the whole file, so it belongs to no tool


@dataclass(frozen=True)
class Entry:
    """A member of a record: a pair, a keyword argument, a field or a parameter."""

    key: str | None  # None where another record is spread into this one
    code: "Code"
    value: "Code | None"


@dataclass(frozen=True)
class Literal:
    """The literal text of a string, or of the part of one that lies between two holes."""

    token: "Code"
    start: int
    end: int
    value: str
    quote: str  # as it opens, with any prefix


@dataclass(frozen=True)
class Definition:
    """Code that may define a tool."""

    name: "Code | str"
    place: "Code"
    registers: bool  # its shape says that it is a tool, and not just a thing with a name
    record: "Code | None" = None  # what holds, or could hold, `description` and `annotations`
    description: "Code | None" = None
    schema: "Code | None" = None
    function: "Code | None" = None  # where its signature and docstring are the definition
    call: "Code | None" = None  # where the parts are arguments in order, with no record


def remembered(read: Callable[[C], T]) -> Callable[[C], T]:
    def once(code: C) -> T:
        key = (read, code.node.id)
        if key not in code.file.memo:
            code.file.memo[key] = read(code)
        found: T = code.file.memo[key]
        return found

    return once


@dataclass(frozen=True)
class Code:
    """A node of a syntax tree. A subclass knows one language."""

    file: File
    node: Node

    CANDIDATES: ClassVar[str] = ""  # the kinds of node that can define a tool

    # What a language provides.

    @staticmethod
    def grammar() -> Language:
        raise NotImplementedError

    def step(self) -> "Code | None":
        """What a name, or mere wrapping such as parentheses, stands for."""
        return None

    def own_entries(self) -> list[Entry] | None:
        return None

    def items(self) -> list["Code"] | None:
        return None

    def as_call(self) -> tuple["Code", list["Code"]] | None:
        """What is called, and the positional arguments."""
        return None

    def as_member(self) -> tuple["Code", str] | None:
        return None

    def own_pieces(self) -> list["Literal | Code"] | None:
        """Of a string or a sum: its literal parts, and the code between them."""
        return None

    def exported(self, name: str) -> "Code | None":
        return None

    def returned(self) -> "Code | None":
        """Of a function with one way out: what it returns."""
        return None

    def spell(self, value: Any, indent: str | None = None) -> str:
        """`value` in this language. With `indent`, it may take several lines."""
        raise NotImplementedError

    def escape(self, text: str, quote: str, *, lines: bool) -> str:
        raise NotImplementedError

    def pair(self, key: str, value: Any, indent: str | None) -> str:
        """A new entry for this record."""
        raise NotImplementedError

    def set_keyword(self, key: str, value: Any) -> list[Splice]:
        """Give the parameter that this declares a JSON Schema keyword."""
        raise CannotEditError("its schema is computed")

    def overridden(self, key: str, value: Any) -> str:
        """A record like the one that this names, but for one entry."""
        raise CannotEditError

    def definitions(self) -> Iterator[Definition]:
        """The ways in which this node, one of CANDIDATES, may define a tool."""
        if (name := self.get("name")) and self.get("description", *SCHEMA_KEYS):
            yield self.recorded(name, name)

    # The tree.

    @property
    def kind(self) -> str:
        return self.node.type

    @property
    def start(self) -> int:
        return self.node.start_byte

    @property
    def end(self) -> int:
        return self.node.end_byte

    @property
    def source(self) -> str:
        return self.file.data[self.start : self.end].decode(errors="replace").replace("\r\n", "\n")

    @property
    def line(self) -> int:
        return self.file.line(self.start)

    @property
    def children(self) -> list["Code"]:
        nodes = self.node.named_children
        return [type(self)(self.file, node) for node in nodes if node.type != "comment"]

    @property
    def parent(self) -> "Code | None":
        return type(self)(self.file, node) if (node := self.node.parent) else None

    def child(self, field: str) -> "Code | None":
        node = self.node.child_by_field_name(field)
        return type(self)(self.file, node) if node else None

    def ancestors(self) -> Iterator["Code"]:
        code = self.parent
        while code:
            yield code
            code = code.parent

    def descendants(self) -> Iterator["Code"]:
        """Itself too, outermost first."""
        pending = [self]
        for code in pending:
            yield code
            pending += code.children

    def select(self, kinds: str) -> list["Code"]:
        found = QueryCursor(_query(self.grammar, kinds)).captures(self.node).get("it", [])
        return [type(self)(self.file, node) for node in sorted(found, key=lambda n: n.start_byte)]

    # Values.

    @remembered
    def resolved(self) -> "Code":
        """The code that this stands for, through names, imports and members."""
        code = self
        for _ in range(_MAX_HOPS):
            found = code.step()
            if not found and (member := code.as_member()):
                owner, name = member[0].resolved(), member[1]
                found = owner.exported(name)
                if not found and not owner.as_call():
                    entry = owner.entries().get(name)
                    found = entry.value if entry else None
                if not found and name == "value" and owner.own_pieces():  # of an enum's member
                    found = owner
            if not found and (call := code.as_call()) and not code.brackets.children:
                found = call[0].resolved().returned()
            if not found:
                break
            code = found
        return code

    @remembered
    def entries(self) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for entry in self.own_entries() or ():
            if entry.key is not None:
                found[entry.key] = entry
            elif entry.value and (spread := entry.value.resolved()) != self:
                found |= spread.entries()
        return found

    def entry(self, *keys: str) -> Entry | None:
        """`inputSchema` also finds `input_schema`."""
        found = {fold(key): entry for key, entry in self.entries().items()}
        return next((found[key] for key in map(fold, keys) if key in found), None)

    def get(self, *keys: str) -> "Code | None":
        return entry.value if (entry := self.entry(*keys)) else None

    @property
    def called(self) -> str:
        """Of a call: the function's own name, without its owner's."""
        call = self.as_call()
        if call is None:
            return ""
        member = call[0].as_member()
        return member[1] if member else call[0].source if not call[0].children else ""

    def as_text(self) -> "Code":
        """Also looks through calls that only change white space."""
        code = self.resolved()
        if code.called in _PASS_THROUGH and (call := code.as_call()):
            member = call[0].as_member()
            inner = call[1][0] if call[1] else member[0] if member else None
            return inner.as_text() if inner else code
        return code

    @remembered
    def texts(self) -> list[str | None]:
        """The text in parts, with None for each that is computed."""
        code = self.as_text()
        if (call := code.as_call()) and code.called in ("join", "format"):
            owner = member[0].resolved() if (member := call[0].as_member()) else code
            if code.called == "format" and (template := owner.text) is not None:
                return [t for part in re.split(r"\{[^{}]*\}", template) for t in (part, None)]
            lists = (side.resolved().items() for side in (owner, *call[1]))
            if code.called == "join" and (items := next(filter(None, lists), None)):
                return [text for item in items for text in (*item.texts(), " ")]
        if (pieces := code.own_pieces()) is None:
            return [None]
        parts = ([p.value] if isinstance(p, Literal) else p.texts() for p in pieces)
        return [text for part in parts for text in part]

    @property
    def text(self) -> str | None:
        texts = self.texts()
        return None if None in texts else "".join(filter(None, texts))

    def recorded(self, name: "Code | str", place: "Code", registers: bool = False) -> Definition:
        """This record as a tool's definition."""
        schema = self.get(*SCHEMA_KEYS)
        if schema and list(schema.resolved().entries()) == ["json"] and self.kind != "call":
            schema = schema.resolved().get("json")  # as Bedrock wraps it
        return Definition(
            name, place, registers or bool(schema), self, self.get("description"), schema
        )

    # Edits.

    def replaced(self, text: str) -> Splice:
        return Splice(self.file, self.start, self.end, text)

    def inserted(self, offset: int, text: str) -> Splice:
        return Splice(self.file, offset, offset, text)

    @property
    def brackets(self) -> "Code":
        """The node whose children are the entries or the items."""
        return self.child("arguments") or self

    def with_value(self, entry: Entry, value: Any) -> list[Splice]:
        if entry.value is None or entry.value == entry.code:
            return [entry.code.replaced(self.pair(entry.key or "", value, None))]
        indent = self.file.indent(entry.code.start) if "\n" in entry.value.source else None
        return [entry.value.replaced(self.spell(value, indent))]

    def with_entry(self, key: str, value: Any) -> list[Splice]:
        return self.appended(lambda indent: self.pair(key, value, indent))

    def with_item(self, value: Any) -> list[Splice]:
        return self.appended(lambda indent: self.spell(value, indent))

    def appended(self, write: Callable[[str | None], str]) -> list[Splice]:
        """One more member between the brackets, laid out as the last one is."""
        box, file = self.brackets, self.file
        if not box.children:
            return [box.inserted(box.start + 1, write(None))]
        last = box.children[-1]
        if not file.starts_line(last.start):
            return [box.inserted(last.end, f", {write(None)}")]
        indent, comma = file.indent(last.start), last.comma_after()
        text = f"\n{indent}{write(indent)}"
        at = file.line_end(comma or last.end)  # a comment stays on the line that it is about
        if at >= box.end or file.data.count(b"/*", last.end, at):
            return [box.inserted(last.end, f",{text}")]
        if comma:
            return [box.inserted(at, f"{text},")]
        between = file.data[last.end : at].decode(errors="replace")
        return [Splice(file, last.end, at, f",{between}{text}")]

    def comma_after(self) -> int | None:
        node = self.node.next_sibling
        while node and node.type == "comment":
            node = node.next_sibling
        return node.end_byte if node and node.type == "," else None

    def removed(self) -> list[Splice]:
        """Take this member out from between its brackets."""
        file, comma = self.file, self.comma_after()
        start, end, more = self.start, comma or self.end, []
        before = self.node.prev_sibling
        while before and before.type == "comment":
            before = before.prev_sibling
        if file.starts_line(start) and not file.data[end : file.line_end(end)].strip():
            start = len(file.data[:start].rstrip(b" \t").removesuffix(b"\n").removesuffix(b"\r"))
        elif comma:
            end = len(file.data) - len(file.data[end:].lstrip(b" "))
        else:
            start = len(file.data[:start].rstrip(b" "))
        if not comma and before and before.type == ",":
            more = [Splice(file, before.start_byte, before.end_byte, "")]
        return [*more, Splice(file, start, end, "")]


SCHEMA_KEYS = (
    "inputSchema", "parameters", "parametersJsonSchema", "schema", "argsSchema", "paramsSchema",
    "inputShape", "params", "input", "args",
)  # fmt: skip


def fold(name: str) -> str:
    """One spelling for `get_item`, `get-item` and `GetItem`."""
    return name.replace("_", "").replace("-", "").lower()


def escaped(text: str, special: str, *, lines: bool) -> str:
    """With a backslash before each match of `special`, and with controls spelt out."""
    text = re.sub(special, r"\\\g<0>", text.replace("\\", "\\\\"))
    names = {"\n": "\n" if lines else r"\n", "\t": "\t" if lines else r"\t", "\r": r"\r"}
    controls = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]"
    return re.sub(controls, lambda found: names.get(found[0], f"\\u{ord(found[0]):04x}"), text)


@cache
def _query(grammar: Callable[[], Language], kinds: str) -> Query:
    return Query(grammar(), "[{}] @it".format(" ".join(f"({kind})" for kind in kinds.split())))
