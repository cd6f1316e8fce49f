"""An edit as single changes: what each one risks, and whether a server shows it."""

import copy
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import reduce
from operator import getitem
from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.findings import Edit
from toolhone.core.parameters import Schema, flatten, properties, required_names
from toolhone.core.tools import ToolSpec
from toolhone.toolset.overlay.editing import edited


class _Absent(Enum):
    ABSENT = "absent"


ABSENT = _Absent.ABSENT
OVERLAY = "overlay"
REQUIRED = "is required"  # not the keyword, which belongs to the object around a parameter

_NULLABLE = "may be null"
_DEFINITIONS = ("$defs", "definitions")

_Difference = tuple[str, Pointer, Any, Any]  # a `Key`, the old value and the new
Key = tuple[str, Pointer]
"""A parameter's path, or "" for the tool itself, and a place in it."""


@dataclass(frozen=True, eq=False)
class Change:
    """One value of one tool or skill."""

    subject: str
    parameter: str
    at: Pointer
    old: Any
    new: Any
    cause: str = OVERLAY  # or a rule's id
    by_model: bool = False

    @property
    def key(self) -> Key:
        return self.parameter, self.at

    @property
    def is_wording(self) -> bool:
        return self.at[-1] == "description" and isinstance(self.new, str)

    @property
    def field(self) -> str:
        return ".".join(map(str, self.at[:1] if self.at[0] == "text" else self.at))

    @property
    def instruction(self) -> str:
        """The change in full, for someone else to make."""
        what = f"`{self.subject}.{self.parameter}`" if self.parameter else f"`{self.subject}`"
        old, new = (json.dumps(v, ensure_ascii=False, default=str) for v in (self.old, self.new))
        match self.at:
            case ("name",):
                return f"Rename {what} to `{self.new}`."
            case ("hide",):
                return f"Remove {what}."
            case ("value",):
                return f"Remove {what}, and always use {new}."
            case ("merge",):
                return f"Merge tools into one, whose `action` picks among them: {new}"
            case ("text", file, *_):
                return f"In {file} of {what}, replace {old} with {new}"
            case ("executable", file):
                return f"Give {file} of {what} its run bit."
        if self.at == (REQUIRED,):
            return f"Make {what} {'required' if self.new else 'optional'}."
        if self.new is ABSENT:
            return f"Remove `{self.field}` from {what}."
        return f"Set `{self.field}` of {what} to {new}"


def changes_of(tool: ToolSpec, edit: Edit, cause: str, by_model: bool = False) -> list[Change]:
    """`edit` must fit the tool. Its renames and the like are among the changes, as it has them."""
    found = list(_of_interface(tool, edit))
    whole = {key: edit[key] for key in ("schema", "remove") if key in edit}
    base = edited(tool, whole)
    before, between = facts(tool.definition), facts(base.definition)
    if _structure(before) == _structure(between):
        found += _differences(before, between)
    else:
        found += (("", *each) for each in _raw(tool.definition, base.definition, ()))
    rest = {key: edit[key] for key in ("description", "effect", "annotations") if key in edit}
    rest["parameters"] = {
        path: {key: value for key, value in entry.items() if key not in ("name", "hide", "value")}
        for path, entry in edit.get("parameters", {}).items()
    }
    found += _of_keywords(between, edited(base, rest).definition)
    return [Change(tool.name, *each, cause, by_model) for each in found]


def _of_keywords(between: Mapping[Key, Any], after: Mapping[str, Any]) -> Iterator[_Difference]:
    places = _places(after)
    for path, at, old, new in _differences(between, facts(after)):
        if at == (_NULLABLE,) or (at == ("default",) and old is None and new is ABSENT):
            continue  # an overlay drops these as it narrows, and source code need not
        if not path or (path, (REQUIRED,)) in between:
            if at != ("items",):
                yield path, at, old, new
        elif at == (REQUIRED,) and (path[:-2], (REQUIRED,)) in between:  # a list gained `items`
            key: Key = (path[:-2], ("items",))
            yield *key, between.get(key, ABSENT), _at(after, places[path][0])


def _of_interface(tool: ToolSpec, edit: Edit) -> Iterator[_Difference]:
    for path, entry in [("", edit), *edit.get("parameters", {}).items()]:
        if entry.get("name", path or tool.name) != (path or tool.name):
            yield path, ("name",), path or tool.name, entry["name"]
        if "value" in entry:
            yield path, ("value",), ABSENT, entry["value"]
        elif entry.get("hide"):
            yield path, ("hide",), ABSENT, True


def combined(changes: Sequence[Change]) -> list[Change]:
    """One for each place. The first wins, but two rewordings of different parts are both kept."""
    kept: dict[tuple[str, Key], Change] = {}
    for change in changes:
        first = kept.setdefault((change.subject, change.key), change)
        is_text = first.is_wording and change.is_wording and isinstance(first.old, str)
        if is_text and first.cause != OVERLAY and first.by_model == change.by_model:
            (start, end, text), (later, stop, more) = sorted(
                changed_span(first.old, each.new) for each in (first, change)
            )
            if end <= later and first.new != change.new:
                new = first.old[:start] + text + first.old[end:later] + more + first.old[stop:]
                kept[change.subject, change.key] = replace(first, new=new)
    return list(kept.values())


def changed_span(old: str, new: str) -> tuple[int, int, str]:
    """The part of `old` that differs, in whole words, and what takes its place."""
    before, after = (re.findall(r"\s+|\S+", text) for text in (old, new))
    head = shared_start(before, after)
    tail = shared_start(before[head:][::-1], after[head:][::-1])
    start, kept = len("".join(before[:head])), len("".join(before[len(before) - tail :]))
    return start, len(old) - kept, new[start : len(new) - kept]


def shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


def facts(definition: Mapping[str, Any]) -> dict[Key, Any]:
    """Every value of a definition, in a form that `$ref` and a union with null do not alter."""
    found: dict[Key, Any] = {}
    for key, value in definition.items():
        if key == "annotations" and isinstance(value, dict):
            found |= {("", (key, hint)): said for hint, said in value.items() if said is not None}
        elif key != "inputSchema" and value not in (None, ""):
            found["", (key,)] = value
    for path, (outer, inner, schema, required) in _places(definition).items():
        base: Pointer = () if path else ("inputSchema",)
        written = _at(definition, outer)
        unions = [written.get(key) for key in ("anyOf", "oneOf")] if outer != inner else []
        found[path, (*base, REQUIRED)] = required
        found[path, (*base, _NULLABLE)] = any(isinstance(u, list) and len(u) > 1 for u in unions)
        found |= {(path, (*base, *at)): value for at, value in _keywords(schema)}
    return found


def _keywords(schema: Schema) -> Iterator[tuple[Pointer, Any]]:
    """Less what the schemas inside it say for themselves."""
    for key, value in schema.items():
        if key in _DEFINITIONS and isinstance(value, dict):
            yield from (((key, name), True) for name in value)
        elif key == "required" and isinstance(value, list):
            if strays := [name for name in value if str(name) not in properties(schema)]:
                yield (key,), strays
        elif not (key in ("properties", "items") and isinstance(value, dict) and value):
            yield (key,), value


def _places(definition: Mapping[str, Any]) -> dict[str, tuple[Pointer, Pointer, Schema, bool]]:
    """By path: where it is written, where that leads, its schema, and whether it is required."""
    root = definition.get("inputSchema")
    if not isinstance(root, dict):
        return {}
    found, seen = {}, set()
    pending: list[tuple[str, Pointer, bool]] = [("", (), False)]
    for path, at, required in pending:
        written = _at(root, at)
        inner, schema = flatten(root, written, at)
        found[path] = (("inputSchema", *at), ("inputSchema", *inner), schema, required)
        for key in ("properties", "items"):
            owner = at if isinstance(written, dict) and key in written else inner
            value = schema.get(key)
            if (owner, key) in seen or not isinstance(value, dict) or key not in _at(root, owner):
                continue
            seen.add((owner, key))
            if key == "items":
                pending += [(f"{path}[]", (*owner, key), False)] if value else []
                continue
            needed = required_names(schema)
            pending += [
                (f"{path}.{name}" if path else name, (*owner, key, name), name in needed)
                for name in value
            ]
    return found


def applied(definition: Mapping[str, Any], changes: Sequence[Change]) -> dict[str, Any]:
    """What the server should list after these changes."""
    result = copy.deepcopy(dict(definition))
    places = _places(result)
    for change in changes:
        outer, inner = places[change.parameter][:2] if change.parameter else ((), ())
        if change.at == (REQUIRED,):
            owner = _at(result, outer[:-2])
            others = [name for name in required_names(owner) if name != outer[-1]]
            owner["required"] = [*others, outer[-1]] if change.new else others
        elif change.new is ABSENT:
            for place in (outer, inner):
                _holder(result, (*place, *change.at[:-1])).pop(change.at[-1], None)
        else:
            _holder(result, (*outer, *change.at[:-1]))[change.at[-1]] = change.new
    return result


def surprises(expected: Mapping[str, Any], served: Mapping[str, Any]) -> list[_Difference]:
    """Each difference as a parameter, a place in it, what was expected and what is served."""
    return _differences(facts(expected), facts(served))


def _differences(before: Mapping[Key, Any], after: Mapping[Key, Any]) -> list[_Difference]:
    pairs = ((key, before.get(key, ABSENT), after.get(key, ABSENT)) for key in {**before, **after})
    return [(*key, old, new) for key, old, new in pairs if old != new]


def _structure(known: Mapping[Key, Any]) -> dict[Key, Any]:
    return {
        (path, at): at[-1] == REQUIRED or value
        for (path, at), value in known.items()
        if at[-1] in (REQUIRED, _NULLABLE, "required") or at[-2:-1] in [(d,) for d in _DEFINITIONS]
    }


def _raw(old: Any, new: Any, at: Pointer) -> Iterator[tuple[Pointer, Any, Any]]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            yield from _raw(old.get(key, ABSENT), new.get(key, ABSENT), (*at, key))
    elif old != new:
        yield at, old, new


def _at(data: Any, pointer: Pointer) -> Any:
    return reduce(getitem, pointer, data)


def _holder(data: Any, pointer: Pointer) -> Any:
    """The object there, made if there is none."""
    for step in pointer:
        if isinstance(data, dict) and not isinstance(data.get(step), dict | list):
            data[step] = {}
        data = data[step]
    return data
