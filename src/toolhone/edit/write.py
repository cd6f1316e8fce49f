"""The bytes that make one change to one tool."""

import re
from collections.abc import Iterator
from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import ABSENT, REQUIRED, Change
from toolhone.edit.checkout import DATA
from toolhone.edit.code import CannotEditError, Code, Definition, Entry, Literal, Splice
from toolhone.edit.definitions import Match, inner_schemas, is_json_schema, match, parameter
from toolhone.edit.python import docstring
from toolhone.edit.text import carried, rewritten, words_pattern, written

_COMPUTED = "its schema is computed"
_ARGS = re.compile(r"^([ \t]*)(?:Args|Arguments):[ \t]*\n(\1[ \t]+)\S.*(?:\n\2.*)*", re.MULTILINE)


def ways(found: Definition, tool: ToolSpec, change: Change) -> Iterator[list[Splice]]:
    """The best first. A later one leaves alone what an earlier one may share with other tools."""
    if change.parameter:
        yield from _of_parameter(found, tool, change)
    elif change.at == ("description",) and change.is_wording:
        yield _description(found, tool.description, change.new)
    elif change.at[0] == "inputSchema" and len(change.at) > 1 and found.schema:
        if not is_json_schema(schema := found.schema.resolved()):
            raise CannotEditError(_COMPUTED)
        yield from put(schema, change.at[1:], change.old, change.new)
    elif found.record:
        yield from put(found.record, change.at, change.old, change.new)
    elif found.call and change.at[0] == "annotations":
        yield from _hint_argument(found.call, change)
    else:
        raise CannotEditError("the tool is registered in a way that has no place for it")


def put(record: Code, at: Pointer, old: Any, new: Any) -> Iterator[list[Splice]]:
    """Set or remove a value in literal data."""
    key, *rest = map(str, at)
    is_data = record.file.path.suffix in DATA or key.startswith("$")
    entry = record.entries().get(key) or (None if is_data else record.entry(key))
    if entry and entry.value and rest:
        inner = entry.value.resolved()
        if inner.own_entries() is not None and (inner.entries() or not _has_arguments(inner)):
            yield from put(inner, tuple(rest), old, new)
            return
        if inner.source not in ("None", "null", "undefined"):
            raise CannotEditError(f"`{key}` is computed")
    if new is ABSENT:
        if not entry or rest:
            raise CannotEditError(f"`{key}` is not written there")
        yield entry.code.removed()
        return
    for step in reversed(rest):
        new = {step: new}
    yield from _set(record, key, entry, old, new)


def _set(record: Code, key: str, entry: Entry | None, old: Any, new: Any) -> Iterator[list[Splice]]:
    is_data = record.file.path.suffix in DATA
    if entry and entry.value and isinstance(old, str) and isinstance(new, str) and not is_data:
        yield rewritten(entry.value, old, new)
    elif entry:
        yield record.with_value(entry, new)
    elif old is not ABSENT and not record.as_call() and not record.own_entries():
        raise CannotEditError(f"`{key}` is computed")
    if entry not in (record.own_entries() or ()):  # it may come from a spread, which is shared
        yield record.with_entry(key, new)


def _has_arguments(code: Code) -> bool:
    call = code.as_call()
    return bool(call and (call[1] or not code.called.endswith("Annotations")))


def _hint_argument(call: Code, change: Change) -> Iterator[list[Splice]]:
    """In `tool(name, description, shape, annotations, handler)`."""
    *given, handler = call.brackets.children
    last = given[-1].resolved()
    if any(key.endswith("Hint") for key in last.entries()) or len(given) > 3:
        yield from put(last, change.at[1:], change.old, change.new)
    else:
        yield [_before(handler, call.spell({change.at[1]: change.new}))]


def _before(argument: Code, text: str) -> Splice:
    file, at = argument.file, argument.start
    return argument.inserted(at, text + (f",\n{file.indent(at)}" if file.starts_line(at) else ", "))


def _description(found: Definition, served: str, new: str) -> list[Splice]:
    text, record, function = found.description, found.record, found.function
    if function and text == docstring(function):
        return _docstring(function, record, served, new)
    if text and text.file.path.suffix not in DATA:
        return rewritten(text, served, new)
    if record and (text or not served):
        return next(put(record, ("description",), served or ABSENT, new))
    if found.call and not served:
        return [_before(found.call.brackets.children[1], found.call.spell(new))]
    raise CannotEditError("the text is computed")


def _docstring(function: Code, record: Code | None, served: str, new: str) -> list[Splice]:
    """Servers differ on a docstring's white space. Where that would show, an argument says it."""
    literal, body = _docstring_literal(function), function.child("body")
    value = carried(literal.value, served, new) if literal else None
    is_one_line = "\n" not in new and "\t" not in new and new == new.strip()
    if literal and value == new and not is_one_line:
        is_indented = "\n" in served and not re.search(r"\n(?:\S|\Z)", new)
        value = value if is_indented or not record else None
    if is_one_line and value and value.strip() == new:
        value = new
    if literal and value is not None:
        return written([literal], value)
    if not literal and is_one_line and body and function.file.starts_line(body.start):
        text = function.escape(new, '"""', lines=False)
        return [body.inserted(body.start, f'"""{text}"""\n{function.file.indent(body.start)}')]
    if record is None:
        raise CannotEditError("the server reworks the docstring")
    return record.with_entry("description", new)


def _docstring_literal(function: Code | None) -> Literal | None:
    text = docstring(function) if function else None
    pieces = text.own_pieces() if text else None
    return pieces[0] if pieces and isinstance(pieces[0], Literal) else None


def _of_parameter(found: Definition, tool: ToolSpec, change: Change) -> Iterator[list[Splice]]:
    key, path = str(change.at[0]), re.sub(r"(?:\[\])+$", "", change.parameter)
    if (entry := parameter(found, path)) is None or found.schema is None:
        raise CannotEditError(_COMPUTED)
    if key == REQUIRED:
        yield _requirement(found, path, entry, change.new)
    elif schema := _literal_schema(found, change.parameter):
        # What narrows goes beside the type, so that null stays allowed.
        branches = inner_schemas(schema, schema, "anyOf", "oneOf", "allOf")
        typed = [b for b in branches if not (kind := b.get("type")) or kind.text != "null"]
        is_inner = len(typed) == 1 and key not in schema.entries()
        if is_inner and (key in typed[0].entries() or key not in ("description", "default")):
            schema = typed[0]
        yield from put(schema, change.at, change.old, change.new)
        named = entry.value if entry.value not in (schema, entry.code) else None
        if named and named.resolved() == schema and change.new is not ABSENT:
            yield [named.replaced(named.overridden(key, change.new))]
    elif change.new is ABSENT or (path != change.parameter and key != "enum"):
        raise CannotEditError(f"`{key}` follows from its type")
    else:
        if change.is_wording:
            yield from _existing_text(found, tool, entry, change)
        yield entry.code.set_keyword(key, change.new)


def _literal_schema(found: Definition, path: str) -> Code | None:
    """The parameter's schema, where it is written as data."""
    root = found.schema.resolved() if found.schema else None
    if not path or root is None:
        return root if root and is_json_schema(root) else None
    if path.endswith("[]"):
        outer = _literal_schema(found, path[:-2])
        options = [outer, *inner_schemas(outer, root, "anyOf", "oneOf")] if outer else []
        return next((items.resolved() for o in options if (items := o.get("items"))), None)
    entry = parameter(found, path)
    if not entry or not entry.value or re.search("parameter|assignment", entry.code.kind):
        return None
    schema = entry.value.resolved()
    return None if schema.as_call() or schema.own_entries() is None else schema


def _requirement(found: Definition, path: str, entry: Entry, needed: bool) -> list[Splice]:
    name = entry.key or ""
    owner = _literal_schema(found, path.removesuffix(name).removesuffix("."))
    if owner is None or not owner.get("properties"):
        raise CannotEditError("that follows from its type or its default")
    if (listed := owner.get("required")) is None:
        return owner.with_entry("required", [name])
    if (items := listed.resolved().items()) is None:
        raise CannotEditError("`required` is computed")
    if needed:
        return listed.resolved().with_item(name)
    return [splice for item in items if item.text == name for splice in item.removed()]


def _existing_text(
    found: Definition, tool: ToolSpec, entry: Entry, change: Change
) -> Iterator[list[Splice]]:
    old = change.old if isinstance(change.old, str) else ""
    if text := description_of(entry, old):
        yield rewritten(text, old, change.new)
        if description_of(entry, old, follow=False):  # a constant, which its tools are to share
            raise CannotEditError
    elif (literal := _docstring_literal(found.function)) and "." not in change.parameter:
        value = _in_docstring(literal.value, change.parameter, old, change.new, tool.description)
        if value is not None:
            yield written([literal], value)


def description_of(entry: Entry, served: str, *, follow: bool = True) -> Code | None:
    """The text in a declaration, or in the type or schema that it names, that is served."""
    if not served.strip():
        return None
    starts = [entry.code, *filter(None, [_named_type(entry) if follow else None])]
    for code in (code for start in starts for code in start.descendants()):
        call = code.as_call()
        text = call[1][0] if call and call[1] and code.called == "describe" else None
        text = text or (code.get("description") if code.own_entries() else None)
        if text and not text.source.startswith("z.") and match(text, served):
            return text
        if code.own_pieces() and match(code, served) is Match.SAME:
            return code
    return None


def _named_type(entry: Entry) -> Code | None:
    named = entry.code.child("type") or entry.value
    while named and (call := named.as_call()) and (member := call[0].as_member()):
        named = member[0]
    found = named and named.resolved()
    return found if found and found.kind != "class_definition" else None  # it describes itself


def _in_docstring(raw: str, name: str, old: str, new: str, served: str) -> str | None:
    """In its entry under `Args:` or the like, where the server reads parameters from there."""
    if new != " ".join(new.split()):
        return None
    if old:
        label = rf"^[ \t]*(?::param (?:\S+ )?)?{re.escape(name)}\b[^\n]*?\s*"
        found = re.search(rf"{label}({words_pattern(old)})", raw, re.MULTILINE)
        return raw[: found.start(1)] + new + raw[found.end(1) :] if found else None
    section = _ARGS.search(raw)
    if not section or _ARGS.search(served) or re.search(rf"\n\s*{re.escape(name)}\b", section[0]):
        return None
    end = section.start() + len(section[0].rstrip())
    return f"{raw[:end]}\n{section[2]}{name}: {new}{raw[end:]}"
