"""Python: decorated functions, `Tool(...)`, dict literals and pydantic models."""

import ast
import re
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import tree_sitter_python
from tree_sitter import Language

from toolhone.edit.code import (
    SCHEMA_KEYS,
    CannotEditError,
    Code,
    Definition,
    Entry,
    Literal,
    Splice,
    escaped,
    remembered,
)

_FIELD_ARGUMENTS = {
    "description": "description", "examples": "examples", "pattern": "pattern", "title": "title",
    "minimum": "ge", "maximum": "le", "minLength": "min_length", "maxLength": "max_length",
    "minItems": "min_length", "maxItems": "max_length",
}  # fmt: skip
_WIDTH = 92
_HOMES = {"Annotated": "typing", "Literal": "typing", "Field": "pydantic"}
_MAY_DEFINE = re.compile(rb"""[Tt]ool|name["']? *[=:]""")
_BLOCKS = re.compile(r"block|(?:if|try|with|expression)_statement|\w+_clause")


class Python(Code):
    CANDIDATES = "function_definition class_definition dictionary call"

    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_python.language())

    def step(self) -> Code | None:
        if self.kind in ("parenthesized_expression", "type", "await"):
            return self.children[0] if self.children else None
        if self.kind != "identifier":
            return None
        name = self.source
        if name in ("self", "cls"):
            return next((a for a in self.ancestors() if a.kind == "class_definition"), None)
        for scope in self.ancestors():
            if scope.kind == "function_definition":
                body = scope.child("body")
                if not body or body.start > self.start:
                    continue  # its signature sees the names outside it
                if name in scope.entries():
                    return None
                if name in _declared(body):
                    return _bound(body, name)
        return self.file.root.exported(name)

    def exported(self, name: str) -> Code | None:
        if self.kind != "module":
            return None
        if name in _declared(self):
            return _bound(self, name)
        modules = (_module(star.children[0]) for star in _declared(self).get("*", ()))
        return next((_bound(m, name) for m in modules if m and name in _declared(m)), None)

    def own_entries(self) -> list[Entry] | None:
        if self.kind == "class_definition":
            bases = self.child("superclasses")
            found = [Entry(None, base, base) for base in (bases.children if bases else ())][::-1]
            body = self.child("body")
            declared = _declared(body) if body else {}
            return found + [_declaration(name, codes[-1]) for name, codes in declared.items()]
        if self.kind == "function_definition":
            given = box.children if (box := self.child("parameters")) else []
            names = ((p.child("name") or (p.children or [p])[0], p) for p in given)
            return [Entry(name.source, p, p.child("value")) for name, p in names]
        if self.kind not in ("dictionary", "call"):
            return None
        found = []
        for code in self.brackets.children:
            if code.kind == "dictionary_splat":
                found.append(Entry(None, code, code.children[0]))
            elif code.kind == "keyword_argument":
                found.append(Entry(code.children[0].source, code, code.child("value")))
            elif code.kind == "pair" and (key := code.children[0].text) is not None:
                found.append(Entry(key, code, code.child("value")))
        return found

    def items(self) -> list[Code] | None:
        return self.children if self.kind in ("list", "tuple") else None

    def as_call(self) -> tuple[Code, list[Code]] | None:
        if self.kind != "call":
            return None
        named = ("keyword_argument", "dictionary_splat")
        return self.children[0], [a for a in self.brackets.children if a.kind not in named]

    def as_member(self) -> tuple[Code, str] | None:
        if self.kind == "attribute":
            return self.children[0], self.children[-1].source
        if self.kind == "subscript" and self.children[-1].kind == "string":
            return self.children[0], self.children[-1].text or ""
        return None

    def own_pieces(self) -> list[Literal | Code] | None:
        operator = self.child("operator") if self.kind == "binary_operator" else None
        if self.kind == "concatenated_string" or (operator and operator.source == "+"):
            return [piece for side in self.children for piece in side.own_pieces() or [side]]
        if self.kind != "string":
            return None
        opening, *inside, closing = self.children
        holes = [code for code in inside if code.kind == "interpolation"]
        starts = [opening.end, *(hole.end for hole in holes)]
        pieces: list[Literal | Code] = []
        for start, stop in zip(starts, [*holes, closing], strict=True):
            written = self.file.data[start : stop.start].decode(errors="replace")
            if (value := _unescaped(written, opening.source)) is None:
                return None
            pieces.append(Literal(self, start, stop.start, value, opening.source))
            if stop != closing:
                pieces.append(stop.children[0] if len(stop.children) == 1 else stop)
        return pieces

    def returned(self) -> Code | None:
        if self.kind != "function_definition":
            return None
        exits = self.select("return_statement")
        return exits[0].children[0] if len(exits) == 1 and exits[0].children else None

    def definitions(self) -> Iterator[Definition]:
        if self.kind == "function_definition":
            around = self.parent.children[:-1] if self.parent else []
            marks = [code.children[0] for code in around if code.kind == "decorator"]
            mark = next(filter(_names_tool, marks), None)
            described = next((code for code in marks if code.get("name", "description")), None)
            yield _of_function(self, mark or described, registers=bool(mark))
            return
        if not _MAY_DEFINE.search(self.file.data, self.start, self.end):
            return  # most calls end here, which saves most of the time
        if self.parent and self.parent.kind == "decorator":
            return
        call = self.as_call()
        if call and _names_tool(self):
            given = self.get("fn", "func", "function") or next(iter(call[1]), None)
            if given and (function := given.resolved()).kind == "function_definition":
                yield _of_function(function, call[0] if call[0].as_call() else self, registers=True)
                return
        yield from super().definitions()

    def spell(self, value: Any, indent: str | None = None) -> str:
        if isinstance(value, str):
            data = self.file.data
            quote = "'" if data.count(b"='") > data.count(b'="') else '"'
            return quote + self.escape(value, quote, lines=False) + quote
        if isinstance(value, list):
            return f"[{', '.join(map(self.spell, value))}]"
        if isinstance(value, dict):
            pairs = (f"{self.spell(key)}: {self.spell(inner)}" for key, inner in value.items())
            return f"{{{', '.join(pairs)}}}"
        return repr(value)

    def escape(self, text: str, quote: str, *, lines: bool) -> str:
        mark, is_long = quote[-1], quote.endswith(quote[-1] * 3)
        special = rf"{mark}(?={mark}|\Z)" if is_long else mark
        written = escaped(text, special, lines=lines and is_long)
        if "r" in quote.lower():
            if written != text.replace("\\", "\\\\") or text.endswith("\\"):
                raise CannotEditError("a raw string cannot hold the new text")
            written = text
        return written.replace("{", "{{").replace("}", "}}") if "f" in quote.lower() else written

    def pair(self, key: str, value: Any, indent: str | None) -> str:
        if self.kind == "dictionary":
            return f"{self.spell(key)}: {self.spell(value)}"
        if key == "annotations" and "ToolAnnotations" in _declared(self.file.root):
            hints = ", ".join(f"{hint}={self.spell(inner)}" for hint, inner in value.items())
            return f"annotations=ToolAnnotations({hints})"
        if any(re.fullmatch(r"\w+_hint", name) for name in self.entries()):
            key = re.sub("[A-Z]", lambda found: f"_{found[0].lower()}", key)
        return f"{key}={self.spell(value)}"

    def with_entry(self, key: str, value: Any) -> list[Splice]:
        if self.kind in ("identifier", "attribute"):  # a decorator with no parentheses
            return [self.inserted(self.end, f"({self.pair(key, value, None)})")]
        if self.kind not in ("dictionary", "call"):
            raise CannotEditError(f"there is no place for `{key}`")
        return super().with_entry(key, value)

    def overridden(self, key: str, value: Any) -> str:
        return f"{{**{self.source}, {self.spell(key)}: {self.spell(value)}}}"

    def set_keyword(self, key: str, value: Any) -> list[Splice]:
        hint, default = self.child("type"), self.child("right") or self.child("value")
        if hint is None:
            raise CannotEditError("it has no type annotation")
        if key == "enum":
            return self._set_choices(hint, value)
        if key not in _FIELD_ARGUMENTS:
            raise CannotEditError(f"`{key}` follows from its type or its default")
        argument = _FIELD_ARGUMENTS[key]
        fields = [c for side in (default, hint) if side for c in side.select("call")]
        if fields := [call for call in fields if call.called == "Field"]:
            field = next((call for call in fields if call.entry(argument)), fields[0])
            entry = field.entry(argument)
            return field.with_value(entry, value) if entry else field.with_entry(argument, value)
        return self._add_field(hint, default, f"{argument}={self.spell(value)}")

    def _add_field(self, hint: Code, default: Code | None, given: str) -> list[Splice]:
        """In a function it goes into `Annotated`, so that Python callers get the same default."""
        owner = next((a for a in self.ancestors() if a.kind.endswith("_definition")), self)
        if (bases := owner.child("superclasses")) and "BaseModel" in bases.source:
            if not default:
                splice = self.inserted(hint.end, f" = {self._fitted('Field(', [given], ')')}")
            else:
                splice = default.replaced(
                    self._fitted("Field(", [f"default={default.source}", given], ")")
                )
            return [splice, *self._imports("Field")]
        if re.fullmatch(r"(?s)(?:\w+\.)?Annotated\[.*\]", hint.source):
            box = hint.children[0]
            last = (box.children[-1] if box.kind == "generic_type" else box).children[-1]
            return [self.inserted(last.end, f", Field({given})"), *self._imports("Field")]
        wrapped = hint.replaced(self._fitted("Annotated[", [hint.source, f"Field({given})"], "]"))
        return [wrapped, *self._imports("Annotated", "Field")]

    def _fitted(self, opening: str, parts: list[str], closing: str) -> str:
        """On several lines, where this declaration has its own and it would grow too long."""
        flat, indent = f"{opening}{', '.join(parts)}{closing}", self.file.indent(self.start)
        if len(indent + self.source + flat) <= _WIDTH or not self.file.starts_line(self.start):
            return flat
        step = "\t" if "\t" in indent else "    "
        return "".join([opening, *(f"\n{indent}{step}{p}," for p in parts), f"\n{indent}{closing}"])

    def _set_choices(self, hint: Code, values: list[Any]) -> list[Splice]:
        names = [
            name
            for name in hint.select("identifier")
            if name.source in ("Literal", type(values[0]).__name__)
            and not any(a.kind == "call" for a in name.ancestors() if a.start >= hint.start)
        ]
        if len(names) != 1 or not isinstance(values[0], str | int):
            raise CannotEditError("its type is not a plain `str`, `int` or `Literal`")
        (old,) = names
        if old.source == "Literal":
            old = next(a for a in old.ancestors() if a.kind in ("generic_type", "subscript"))
        return [old.replaced(f"Literal{self.spell(values)}"), *self._imports("Literal")]

    def _imports(self, *names: str) -> Iterator[Splice]:
        root = self.file.root
        # Not those after the first definition, which would come too late.
        top = []
        for code in root.children:
            if "import" in code.kind:
                top.append(code)
            elif top and code.kind != "expression_statement":
                break
        top = [code for code in top if code.end <= self.start]
        for name in names:
            home = _HOMES[name]
            if declared := _declared(root).get(name):
                if not any(home in code.source for code in declared):
                    raise CannotEditError(f"`{name}` means something else in this file")
            elif not top:
                raise CannotEditError(f"the file has no imports to add `{name}` to")
            else:
                yield replace(_imported(top, home, name), is_import=True)


def _imported(top: list[Code], home: str, name: str) -> Splice:
    """In the order that import sorters keep, where the module is imported from already."""
    for code in top:
        module = code.child("module_name")
        if module and module.source == home and "*" not in code.source:
            names = code.children[1:]
            later = next((other for other in names if other.source > name), None)
            beside, file = later or names[-1], code.file
            gap = f",\n{file.indent(beside.start)}" if file.starts_line(beside.start) else ", "
            if later:
                return code.inserted(later.start, name + gap)
            return code.inserted(beside.end, gap + name)
    line, ours = f"from {home} import {name}", (home not in sys.stdlib_module_names, True, home)
    if later := next((code for code in top if _import_order(code) > ours), None):
        earlier = top[: top.index(later)]
        if _import_order(later)[0] == ours[0] or not earlier:
            return later.inserted(later.start, f"{line}\n")
        top = earlier
    return top[-1].inserted(top[-1].file.line_end(top[-1].end), f"\n{line}")


def _import_order(code: Code) -> tuple[int, bool, str]:
    """The standard library, then other packages, then the project's own."""
    if code.kind == "future_import_statement":
        return -1, True, ""
    name = code.children[0].child("name") or code.children[0]
    is_own = name.source.startswith(".") or _module(name) is not None
    section = 2 if is_own else name.source.partition(".")[0] not in sys.stdlib_module_names
    return section, code.kind == "import_from_statement", name.source


def docstring(function: Code) -> Code | None:
    body = function.child("body")
    first = body.children[0] if body and body.children else None
    if first and first.kind == "expression_statement" and first.children[0].kind == "string":
        return first.children[0]
    return None


def _names_tool(code: Code) -> bool:
    while call := code.as_call():
        code = call[0]
    return "tool" in code.source.lower()


def _of_function(function: Code, record: Code | None, *, registers: bool) -> Definition:
    call = record.as_call() if record else None
    texts = [given for given in call[1] if any(given.texts())] if call else []
    name = (record and record.get("name")) or next(iter(texts), None)
    described = (record and record.get("description")) or next(iter(texts[1:]), None)
    own = function.child("name") or function
    return Definition(
        name or own.source,
        name or own,
        registers,
        record,
        described or docstring(function),
        (record and record.get(*SCHEMA_KEYS)) or function,
        function,
    )


def _unescaped(written: str, quote: str) -> str | None:
    prefix = quote.rstrip("'\"").lower()
    if "f" in prefix:
        written = written.replace("{{", "{").replace("}}", "}")
    written = written.replace("\r\n", "\n")
    if "r" in prefix or "\\" not in written:
        return written
    marks = quote[len(prefix) :]
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes that Python does not know
            return str(ast.literal_eval(f"{marks}{written} {marks}"))[:-1]
    except (SyntaxError, ValueError):
        return None


@remembered
def _declared(block: Code) -> dict[str, list[Code]]:
    """The statements that give each name a value."""
    found: dict[str, list[Code]] = {}
    pending = block.children
    for code in pending:
        if code.kind in ("import_statement", "import_from_statement"):
            for name in code.children[bool(code.child("module_name")) :]:
                found.setdefault((name.child("alias") or name).source, []).append(code)
        elif code.kind.endswith(("assignment", "function_definition", "class_definition")):
            found.setdefault(code.children[0].source, []).append(code)
        elif code.kind == "decorated_definition" or _BLOCKS.fullmatch(code.kind):
            pending += code.children
    return found


def _declaration(name: str, code: Code) -> Entry:
    return Entry(name, code, code if code.kind.endswith("_definition") else code.child("right"))


def _bound(block: Code, name: str) -> Code | None:
    code, *more = _declared(block)[name]
    if "import" not in code.kind:
        return None if more else _declaration(name, code).value
    source = code.child("module_name")
    entry = next(c for c in code.children[::-1] if (c.child("alias") or c).source == name)
    original = entry.child("name") or entry
    if not source:
        return _module(original)
    module = _module(source)
    inside = module.exported(original.source) if module and module != block else None
    return inside or _below(source, original.source)


@remembered
def _module(name: Code) -> Code | None:
    return _below(name, "")


def _below(name: Code, below: str) -> Code | None:
    dotted, parents = name.source, list(name.file.path.parents)
    level = len(dotted) - len(dotted.lstrip("."))
    for base in parents[level - 1 : level] if level else parents:
        path = Path(base, *dotted.split("."), below)
        for option in (path / "__init__.py", Path(f"{path}.py")):
            if file := name.file.open(option):
                return file.root
    return None
