"""TypeScript and JavaScript: `registerTool`, `tool`, zod chains and object literals. Also JSON."""

import json
import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import tree_sitter_typescript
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

SUFFIXES = (".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx")

_WRAPPERS = (
    "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression",
    "await_expression",
)  # fmt: skip
_FUNCTIONS = ("arrow_function", "function_expression", "function_declaration", "method_definition")
_CLASSES = ("class_declaration", "abstract_class_declaration", "class", "enum_declaration")
_ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.S)
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_BOUNDS = {
    **dict.fromkeys(("minimum", "minLength", "minItems"), ("min", "gte")),
    **dict.fromkeys(("maximum", "maxLength", "maxItems"), ("max", "lte")),
}


class TypeScript(Code):
    CANDIDATES = "object call_expression new_expression class_declaration"

    @staticmethod
    @cache
    def grammar() -> Language:
        return Language(tree_sitter_typescript.language_typescript())

    def step(self) -> Code | None:
        if self.kind in _WRAPPERS:
            return self.children[0] if self.children else None
        if self.kind == "this":
            return next((scope for scope in self.ancestors() if scope.kind in _CLASSES), None)
        if self.called == "require" and self.brackets.children:
            return _module(self.brackets.children[0])
        if self.kind not in ("identifier", "shorthand_property_identifier"):
            return None
        name = self.source
        for scope in self.ancestors():
            if scope.kind in ("statement_block", "program") and name in _declared(scope):
                return _bound(scope, name)
            given = scope.kind in _FUNCTIONS and (
                scope.child("parameters") or scope.child("parameter")
            )
            if given and name in re.findall(r"[\w$]+", given.source):
                break
        return None

    def exported(self, name: str) -> Code | None:
        if self.kind != "program":
            return None
        if name in _declared(self):
            return _bound(self, name)
        modules = (_module(c.children[0]) for c in self.children if _exports_all(c))
        return next(filter(None, (module and module.exported(name) for module in modules)), None)

    def own_entries(self) -> list[Entry] | None:
        body = self.child("body") if self.kind in _CLASSES else self
        if body is None or body.kind not in ("object", "class_body", "enum_body"):
            return None
        found = []
        for code in body.children:
            key = code.child("key") or code.child("name")
            if code.kind == "spread_element":
                found.append(Entry(None, code, code.children[0]))
            elif code.kind == "shorthand_property_identifier":
                found.append(Entry(code.source, code, code))
            elif key:
                inner = key.children[0] if key.kind == "computed_property_name" else key
                name = key.source if "identifier" in key.kind else inner.text
                found.append(
                    Entry(name or key.source, code, code.child("value") or code.returned())
                )
        return found

    def items(self) -> list[Code] | None:
        return self.children if self.kind == "array" else None

    def as_call(self) -> tuple[Code, list[Code]] | None:
        if self.kind not in ("call_expression", "new_expression"):
            return None
        given = self.child("arguments")
        if given and given.kind == "template_string":  # a tagged template
            return self.children[0], [given]
        return self.children[0], given.children if given else []

    def as_member(self) -> tuple[Code, str] | None:
        if self.kind == "member_expression":
            return self.children[0], self.children[-1].source
        if self.kind == "subscript_expression" and (key := self.children[-1].text):
            return self.children[0], key
        return None

    def own_pieces(self) -> list[Literal | Code] | None:
        operator = self.child("operator") if self.kind == "binary_expression" else None
        if operator and operator.source == "+":
            # A long sum leans to the left, deeper than Python's stack.
            sides, left = [], self.resolved()
            while (operator := left.child("operator")) and operator.source == "+":
                sides.append(left.children[-1])
                if len(left.children) < 2:
                    return None
                left = left.children[0]
            return [piece for side in (left, *sides[::-1]) for piece in side.own_pieces() or [side]]
        if self.kind not in ("string", "template_string"):
            return None
        pieces: list[Literal | Code] = []
        start = self.start + 1
        for hole in (*(c for c in self.children if c.kind == "template_substitution"), None):
            end = hole.start if hole else self.end - 1
            value = _unescaped(self.file.data[start:end].decode(errors="replace"))
            pieces.append(Literal(self, start, end, value, chr(self.file.data[self.start])))
            if hole:
                pieces.append((hole.children or [hole])[0])
                start = hole.end
        return pieces

    def returned(self) -> Code | None:
        body = self.child("body") if self.kind in _FUNCTIONS else None
        if body is None or body.kind != "statement_block":
            return body
        exits = [code for code in body.children if code.kind == "return_statement"]
        return exits[0].children[0] if len(exits) == 1 and exits[0].children else None

    def definitions(self) -> Iterator[Definition]:
        if (call := self.as_call()) is None:
            yield from super().definitions()
            if self.kind == "object" and not self.entry("name") and self.entry(*SCHEMA_KEYS):
                yield from self._named_from_outside()
        elif len(call[1]) > 1 and any(call[1][0].texts()):
            name, *rest = call[1]
            values = [given.resolved() for given in rest]
            registers = "tool" in self.called.lower()
            if record := next((v for v in values if _is_configuration(v, self.called)), None):
                yield record.recorded(name, name, registers)
                return
            is_sdk = self.called == "tool"
            has_text = any(rest[0].texts()) or (
                is_sdk and len(rest) > 2 and not _is_shape(values[0])
            )
            if is_sdk or (has_text and len(rest) > 1):
                after = zip(rest[has_text:], values[has_text:], strict=True)
                schema = next((given for given, v in after if v.kind not in _FUNCTIONS), None)
                described = rest[0] if has_text else None
                yield Definition(name, name, registers, None, described, schema, call=self)

    def _named_from_outside(self) -> Iterator[Definition]:
        """As in `{get_item: {description, inputSchema}}` and `const getItem = tool({...})`."""
        for holder in self.ancestors():
            if key := holder.child("key") or holder.child("name"):
                inner = key.children[0] if key.kind == "computed_property_name" else key
                yield self.recorded(key.source if "identifier" in key.kind else inner, key)
            if holder.kind not in (*_WRAPPERS, "arguments", "call_expression"):
                return
            if (
                holder.kind == "arguments"
                and holder.start + 1 < holder.children[0].end <= self.start
            ):
                return

    def spell(self, value: Any, indent: str | None = None) -> str:
        if isinstance(value, str):
            data = self.file.data
            quote = "'" if data.count(b" '") > data.count(b' "') else '"'
            return quote + self.escape(value, quote, lines=False) + quote
        if isinstance(value, list):
            return f"[{', '.join(map(self.spell, value))}]"
        if isinstance(value, dict) and value:
            return f"{{ {', '.join(self.pair(key, inner, None) for key, inner in value.items())} }}"
        return json.dumps(value)

    def escape(self, text: str, quote: str, *, lines: bool) -> str:
        return escaped(text, r"`|\$(?=\{)" if quote == "`" else quote, lines=lines and quote == "`")

    def pair(self, key: str, value: Any, indent: str | None) -> str:
        is_plain = re.fullmatch(r"[A-Za-z_$][\w$]*", key)
        return f"{key if is_plain else self.spell(key)}: {self.spell(value)}"

    def with_entry(self, key: str, value: Any) -> list[Splice]:
        if self.kind != "object":
            raise CannotEditError(f"there is no place for `{key}`")
        return super().with_entry(key, value)

    def overridden(self, key: str, value: Any) -> str:
        return f"{{ ...{self.source}, {self.pair(key, value, None)} }}"

    def set_keyword(self, key: str, value: Any) -> list[Splice]:
        written = self.child("value") or self
        if written.resolved().kind == "object" or not _is_zod(written):
            raise CannotEditError("its schema is computed")
        if key in ("description", "examples"):
            if key == "description":
                added = f".describe({self.spell(value)})"
            else:
                added = f".meta({self.spell({key: value})})"
            if written == self:  # shorthand
                return [self.replaced(f"{self.source}: {self.source}{added}")]
            if written.kind in ("as_expression", "satisfies_expression"):
                written = written.children[0]
            return [_chained(written, added)]
        return self._narrow(written, key, value)

    def _narrow(self, written: Code, key: str, value: Any) -> list[Splice]:
        """Next to the type, since `.optional()` has no `.max()`."""
        chain = _chain(written)
        base = chain[-1] if chain else written
        if key == "enum" and base.called == "array" and base.brackets.children:
            return base.brackets.children[0].set_keyword(key, value)
        if not chain or not _is_zod_itself(base):
            raise CannotEditError("its type is declared elsewhere")
        if key == "enum" and base.called in ("string", "enum"):
            if base.called == "enum":
                return [base.brackets.children[0].replaced(self.spell(value))]
            name = base.children[0].children[-1]
            return [Splice(self.file, name.start, base.end, f"enum({self.spell(value)})")]
        if key == "pattern":
            return [_chained(base, f".regex(new RegExp({self.spell(value)}))")]
        if key not in _BOUNDS:
            raise CannotEditError(f"`{key}` follows from its zod type")
        if old := next((call for call in chain if call.called in _BOUNDS[key]), None):
            return [old.brackets.children[0].replaced(self.spell(value))]
        return [_chained(base, f".{_BOUNDS[key][0]}({self.spell(value)})")]


class Json(TypeScript):
    CANDIDATES = "object"

    def spell(self, value: Any, indent: str | None = None) -> str:
        is_flat = isinstance(value, list) and not any(isinstance(v, dict) for v in value)
        step = re.search(rb"\n([ \t]+)", self.file.data)
        unit = step[1].decode() if step and indent is not None and not is_flat else None
        text = json.dumps(value, ensure_ascii=False, indent=unit)
        return text.replace("\n", f"\n{indent}").encode(errors="backslashreplace").decode()

    def pair(self, key: str, value: Any, indent: str | None) -> str:
        return f"{self.spell(key)}: {self.spell(value, indent)}"


def _chain(code: Code) -> list[Code]:
    """The calls of `z.string().min(1)`, last first."""
    calls = []
    while (call := code.as_call()) and (member := call[0].as_member()):
        calls.append(code)
        code = member[0]
    return calls


def _is_zod_itself(call: Code) -> bool:
    return re.match(r"(?:z|zod)\s*\.", call.source) is not None


def _is_zod(code: Code) -> bool:
    """What cannot be followed, such as a helper's result, is zod in a file that uses zod."""
    return (
        _is_zod_itself(code.resolved()) or re.search(rb"\bz(?:od)?\b", code.file.data) is not None
    )


def _chained(code: Code, added: str) -> Splice:
    """On a line of its own, where the call before it is."""
    calls = _chain(code)
    dot = calls[0].children[0].children[-1].start - 1 if calls else None
    if dot and code.file.starts_line(dot):
        added = f"\n{code.file.indent(dot)}{added}"
    return code.inserted(code.end, added)


def _is_shape(code: Code) -> bool:
    return code.kind == "object" or code.source.endswith(".shape")


def _is_configuration(code: Code, called: str) -> bool:
    """`{description: "..."}` is, but a zod shape may have a parameter of that name."""
    if code.kind != "object":
        return False
    if called == "registerTool" or code.entry("inputSchema"):
        return True
    text = code.get("description")
    return text is not None and (
        any(text.texts()) if called == "tool" else not _is_zod_itself(text.resolved())
    )


def _unescaped(written: str) -> str:
    def character(found: re.Match[str]) -> str:
        digits = found[1] or found[2] or found[3]
        return chr(int(digits, 16)) if digits else _LETTERS.get(found[4], found[4])

    text = _ESCAPE.sub(character, written.replace("\r\n", "\n"))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


def _exports_all(code: Code) -> bool:
    return code.kind == "export_statement" and code.source.startswith("export * from")


@remembered
def _declared(block: Code) -> dict[str, tuple[Code | None, str]]:
    """By name: its value, or else the path of a module and the name that it has there."""
    return dict(pair for statement in block.children for pair in _declarations(statement))


def _declarations(statement: Code) -> Iterator[tuple[str, tuple[Code | None, str]]]:
    code = statement.child("declaration") or statement
    if source := code.child("source"):
        for part in code.descendants():
            if part.kind in ("import_specifier", "export_specifier"):
                yield part.children[-1].source, (source, part.children[0].source)
            elif part.kind in ("namespace_import", "namespace_export"):
                yield part.children[0].source, (source, "*")
            elif part.kind == "import_clause" and part.children[0].kind == "identifier":
                yield part.children[0].source, (source, "default")
    elif code.kind in ("lexical_declaration", "variable_declaration"):
        for part in code.children:
            name, value = part.child("name"), part.child("value")
            if name and name.kind == "identifier":
                yield name.source, (value, "")
            elif name and value and value.called == "require" and value.brackets.children:
                for key in name.children:
                    yield key.source, (value.brackets.children[0], key.source)
    elif code.kind == "export_statement":
        yield "default", (code.child("value"), "")
    elif code.kind in (*_FUNCTIONS, *_CLASSES) and (name := code.child("name")):
        yield name.source, (code, "")


def _bound(block: Code, name: str) -> Code | None:
    code, imported = _declared(block)[name]
    if not imported or code is None:
        return code
    module = _module(code)
    return module.exported(imported) if module and imported != "*" else module


@remembered
def _module(written: Code) -> Code | None:
    if not (name := written.text):
        return None
    parents = list(written.file.path.parents)
    if not name.startswith("."):  # an alias such as `@/tools` starts at some folder above
        name = re.sub(r"^[@~#]/?", "", name)
        parents += [folder / "src" for folder in parents]
    stem = re.sub(r"\.[mc]?[jt]sx?$", "", name)
    for base in parents[:1] if name.startswith(".") else parents:
        path = os.path.normpath(base / stem)
        for option in (f"{path}{index}{suffix}" for index in ("", "/index") for suffix in SUFFIXES):
            if file := written.file.open(Path(option)):
                return file.root
    return None
