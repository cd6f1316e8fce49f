"""Code that serves several tools: who shares it, and how one of them gets its own text."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from toolhone.core.documents import Pointer
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import Change
from toolhone.edit.code import Code, Definition, File, Splice
from toolhone.edit.definitions import is_json_schema, members, parameter, parts_of
from toolhone.edit.locate import shown
from toolhone.edit.typescript import TypeScript
from toolhone.edit.write import description_of

_Owner = tuple[str, str]  # a tool, and the path of a parameter or ""
_NOT_EXTENSIBLE = ("refine", "superRefine", "transform", "preprocess", "pipe")


class Sharing:
    """Which tools and parameters each stretch of code serves."""

    def __init__(
        self,
        tools: Mapping[str, ToolSpec],
        found: Mapping[str, Sequence[Definition]],
        wanted: Mapping[tuple[str, str, Pointer], Change],
    ) -> None:
        self._wanted = wanted
        self._regions: dict[File, list[tuple[int, int, _Owner]]] = {}
        self._users: dict[Code, set[_Owner]] = {}  # of schemas, models and shapes
        for name, tool in tools.items():
            for definition in found[name]:
                with suppress(RecursionError, IndexError):
                    for path, code in _schemas(definition, tool):
                        self._users.setdefault(code, set()).add((name, path))
                    for path, code in _reach(definition, tool):
                        region = (code.start, code.end, (name, path))
                        self._regions.setdefault(code.file, []).append(region)

    def others(self, change: Change, splices: Sequence[Splice]) -> str:
        """Says who else would be changed, and was not meant to be."""
        touched = {
            owner: splice
            for splice in splices
            for start, end, owner in self._regions.get(splice.file, ())
            if start <= splice.start and splice.end <= end and not splice.is_import
        }
        own, names = change.parameter.rstrip("[]"), []
        for tool, path in touched:
            # What only holds the changed part is not itself changed.
            if any(other == tool and _holds(path, inner) for other, inner in touched):
                continue
            if tool == change.subject and (path == own or _holds(path, own) or _holds(own, path)):
                continue
            same = self._wanted.get((tool, path + change.parameter[len(own) :], change.at))
            if not same or same.new != change.new:
                names.append(f"`{tool}.{path}`" if path else f"`{tool}`")
        if not names:
            return ""
        first = next(iter(touched.values()))
        place = f"{shown(first.file.path)}:{first.file.line(first.start)}"
        return (
            f"the code at {place} also serves {listing(names, most=3)}. "
            "Give all of them this edit, or give this one its own copy"
        )

    def own_copy(self, found: Definition, change: Change, shared: list[Splice]) -> list[Splice]:
        """Override an inherited parameter in the tool's own schema. `shared` edits the original."""
        name, code = change.parameter, found.schema
        entry = parameter(found, name)
        if not code or not entry or not re.fullmatch(r"[A-Za-z_]\w*", name):
            return []
        while True:
            inner = code.resolved()
            if len(self._users.get(inner, ())) > 1:
                return _extended(code, change) if inner != code else []
            if inner.kind == "class_definition":
                return _redeclared(inner, entry.code, shared)
            if is_json_schema(inner):
                return []
            if inner.kind == "object":
                return _beside_spread(inner, change)
            if not (parts := [part for part in parts_of(inner) if name in members(part)]):
                return []
            code = parts[-1]


def _described(shape: str, code: Code, change: Change) -> str:
    return f"{change.parameter}: {shape}.{change.parameter}.describe({code.spell(change.new)})"


def _extended(name: Code, change: Change) -> list[Splice]:
    """`Base.extend({ id: Base.shape.id.describe("...") })`, which keeps the shared type."""
    shared = name.resolved()
    if not isinstance(name, TypeScript) or not change.is_wording or is_json_schema(shared):
        return []
    if name.kind not in ("identifier", "member_expression") or shared.called in _NOT_EXTENSIBLE:
        return []
    if shared.kind == "object":
        return [name.replaced(f"{{ ...{name.source}, {_described(name.source, name, change)} }}")]
    entry = _described(f"{name.source}.shape", name, change)
    call = name.parent.parent if name.parent else None
    if call and call.called == "extend" and call.start == name.start:
        (given,) = call.brackets.children
        if given.kind == "object":
            return given.appended(lambda indent: entry)
    indent = name.file.indent(name.start)
    return [name.inserted(name.end, f".extend({{\n{indent}  {entry},\n{indent}}})")]


def _beside_spread(shape: Code, change: Change) -> list[Splice]:
    spreads = [e.value for e in shape.own_entries() or () if e.key is None and e.value]
    names = [code for code in spreads if code.kind in ("identifier", "member_expression")]
    giver = next((code for code in names[::-1] if change.parameter in members(code)), None)
    is_own = any(entry.key == change.parameter for entry in shape.own_entries() or ())
    if giver is None or is_own or not change.is_wording:
        return []
    return shape.appended(lambda indent: _described(giver.source, shape, change))


def _redeclared(model: Code, field: Code, shared: list[Splice]) -> list[Splice]:
    """A field of a base class, declared again with the change."""
    body, file = model.child("body"), model.file
    edits = [splice for splice in shared if not splice.is_import]
    is_inside = all(s.file is file and field.start <= s.start <= s.end <= field.end for s in edits)
    if not body or not edits or not is_inside or not file.starts_line(body.start):
        return []
    if body.start <= field.start < body.end:
        return []
    moved = [Splice(file, s.start - field.start, s.end - field.start, s.text) for s in edits]
    text = File(file.path, file.data[field.start : field.end]).spliced(moved).data.decode()
    fields = [code for code in body.children if code.kind == "expression_statement"]
    line = file.indent(body.start) + text.replace("\r\n", "\n")
    if fields:
        added = model.inserted(file.line_end(fields[-1].end), f"\n{line}")
    else:
        added = model.inserted(body.start, f"{line.lstrip()}\n{file.indent(body.start)}")
    return [added, *(splice for splice in shared if splice.is_import)]


def _schemas(found: Definition, tool: ToolSpec) -> Iterator[tuple[str, Code]]:
    """What the input is built from, and each parameter that has parameters of its own."""
    starts = {"": found.schema}
    for each in tool.parameters(nested=True):
        outer = each.path.removesuffix(each.name).rstrip(".[]")
        if outer not in starts and (entry := parameter(found, outer)):
            starts[outer] = entry.code.child("type") or entry.value
    for path, start in starts.items():
        seen: set[Code] = set()
        if start:
            members(start, None, seen)
        yield from ((path, code) for code in seen)


def _holds(outer: str, inner: str) -> bool:
    return inner.startswith((f"{outer}.", f"{outer}[")) if outer else bool(inner)


def _reach(found: Definition, tool: ToolSpec) -> Iterator[tuple[str, Code]]:
    hints = found.record.get("annotations") if found.record else None
    records = [found.record, *(code.resolved() for code in (hints,) if code)]
    for record in filter(None, records):
        yield "", record
        yield from (("", entry.code) for entry in record.entries().values())
    if found.description:
        yield "", found.description.as_text()
    for each in tool.parameters(nested=True):
        if entry := parameter(found, each.path):
            yield each.path, entry.code
            value = entry.value.resolved() if entry.value else None
            if value and not value.as_call() and value.own_entries():
                yield each.path, value
                yield from ((each.path, inner.code) for inner in value.entries().values())
                text = value.get("description")
            else:
                text = description_of(entry, each.description)
            if text:
                yield each.path, text.as_text()
