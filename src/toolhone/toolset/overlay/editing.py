"""Apply an overlay's entry to one tool, and say where it does not fit."""

import copy
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import reduce
from operator import getitem
from typing import Any
from urllib.parse import quote

from toolhone.core.documents import Pointer
from toolhone.core.parameters import (
    Parameter,
    Schema,
    declared_types,
    flatten,
    follow,
    properties,
    required_names,
)
from toolhone.core.text import did_you_mean, listing, show
from toolhone.core.tools import EFFECT_HINTS, ToolSpec
from toolhone.core.validation import InvalidSchemaError, Validator
from toolhone.toolset.arguments import validator_if_usable
from toolhone.toolset.overlay.form import (
    DESCRIBING,
    LOWER_BOUNDS,
    NARROWING,
    UPPER_BOUNDS,
    Edit,
    Misfit,
    is_withheld,
)

_APPLIES_TO = {
    **dict.fromkeys(("minimum", "maximum"), "number"),
    **dict.fromkeys(("minLength", "maxLength", "pattern"), "string"),
    **dict.fromkeys(("minItems", "maxItems", "items"), "array"),
}


def edited(spec: ToolSpec, edit: Edit) -> ToolSpec:
    spec = _base(spec, edit)
    definition = spec.definition | {k: edit[k] for k in ("name", "description") if k in edit}
    if hints := EFFECT_HINTS.get(edit.get("effect", ""), {}) | edit.get("annotations", {}):
        definition["annotations"] = spec.annotations | hints
    if changes := edit.get("parameters"):
        schema = copy.deepcopy(spec.input_schema)
        for parameter in reversed(spec.parameters(nested=True)):  # an outer edit may move it
            if parameter.is_nested and parameter.path in changes:
                _edit_nested(schema, parameter, changes[parameter.path])
        definition["inputSchema"] = _edited_schema(schema, changes)
    return ToolSpec(definition, replace(spec.origin, entry=None, shape="mcp"))


def misfits(spec: ToolSpec, edit: Edit) -> Iterator[Misfit]:
    """Pointers start at the tool's entry."""
    spec = _base(spec, edit)
    schema, edits = spec.input_schema, edit.get("parameters", {})
    top = properties(schema)
    known = {p.path: _at(spec.definition, p.pointer) for p in spec.parameters(nested=True)} | top
    shown = [edits.get(n, {}).get("name", n) for n in top if not is_withheld(edits.get(n, {}))]
    for name, change in edits.items():
        at, label = ("parameters", name), f"`{spec.name}.{name}`"
        if name not in known:
            advice = did_you_mean(name, known) or f" It has {listing(known, most=20) or 'none'}."
            yield at, f"`{spec.name}` has no parameter `{name}`.{advice}"
            continue
        if name not in top:
            for key in sorted(change.keys() & {"name", "hide", "value", "default"}):
                yield (*at, key), f"{label}: `{key}` is only for a top-level parameter."
        if shown.count(change.get("name")) > 1:
            yield (*at, "name"), f"{label} would share the name `{change['name']}` with another."
        needed = name in required_names(schema) and change.get("required", True)
        if change.get("hide") and needed and not change.keys() & {"value", "default"}:
            yield (*at, "hide"), f"{label} is required, so it can be hidden only with a `value`."
        for step, problem in _value_misfits(schema, known[name], change):
            yield (*at, *step), f"{label}: {problem}"
    if "schema" in edit and (problem := _why_invalid(schema)):
        yield ("schema",), f"The `schema` of `{spec.name}` is not valid: {problem}."


def _base(spec: ToolSpec, edit: Edit) -> ToolSpec:
    """The tool after `schema` and `remove`. What is gone already is no fault."""
    if not edit.keys() & {"schema", "remove"}:
        return spec
    definition = dict(spec.definition)
    if "schema" in edit:
        definition["inputSchema"] = edit["schema"]
    definition = copy.deepcopy(definition)
    targets = (follow(definition, "#" + quote(pointer)) for pointer in edit.get("remove", ()))
    # From the last, so that the indices of a list stay true.
    for at in sorted({target[0] for target in targets if target}, reverse=True):
        del _at(definition, at[:-1])[at[-1]]
    return ToolSpec(definition, spec.origin)


def _at(data: Any, pointer: Pointer) -> Any:
    return reduce(getitem, pointer, data)


def _edit_nested(root: Schema, parameter: Parameter, change: Edit) -> None:
    owner, name = _at(root, parameter.pointer[1:-2]), parameter.name
    owner["properties"][name] = _edited_parameter(root, owner["properties"][name], change)
    if "required" in change and change["required"] != (name in required_names(owner)):
        others = [other for other in required_names(owner) if other != name]
        owner["required"] = [*others, name] if change["required"] else others


def _edited_schema(schema: Schema, edits: dict[str, Edit]) -> Schema:
    shown, required = {}, []
    for name, written in properties(schema).items():
        change = edits.get(name, {})
        if is_withheld(change):
            continue
        new_name = change.get("name", name)
        shown[new_name] = _edited_parameter(schema, written, change) if change else written
        if change.get("required", name in required_names(schema) and "default" not in change):
            required.append(new_name)
    required += [name for name in required_names(schema) if name not in properties(schema)]
    if required or "required" in schema:
        schema["required"] = required
    return schema | {"properties": shown}


def _edited_parameter(root: Schema, written: Any, change: Edit) -> Schema:
    schema = dict(written) if isinstance(written, dict) else {}
    if "required" in change and isinstance(schema.get("required"), bool):
        del schema["required"]  # a common slip, which the entry has now said properly
    if narrowing := {key: change[key] for key in NARROWING if key in change}:
        schema = flatten(root, schema)[1]  # older dialects ignore what stands beside a `$ref`
        if _is_enum_of_items(schema, change):
            items = flatten(root, change.get("items", schema.get("items")))[1]
            narrowing["items"] = items | {"enum": narrowing.pop("enum")}
        schema |= narrowing
        if "default" in schema and _objections(root, schema, schema["default"]):
            del schema["default"]
    return schema | {key: change[key] for key in DESCRIBING if key in change}


def _is_enum_of_items(schema: Schema, change: Edit) -> bool:
    is_list = declared_types(schema | change) == {"array"}
    return is_list and "enum" in change and not isinstance(change["enum"][0], list)


def _value_misfits(root: Schema, written: Any, change: Edit) -> Iterator[tuple[Pointer, str]]:
    """An overlay can only narrow: the server would refuse anything wider."""
    before, after = flatten(root, written)[1], _edited_parameter(root, written, change)
    if problem := _why_invalid({key: change[key] for key in NARROWING if key in change}):
        yield (), f"{problem}."
        return
    yield from (((key,), why) for key, why in _type_misfits(before, change))
    yield from (((key,), why) for key, why in _bound_misfits(before, change))
    each = before.get("items", {}) if _is_enum_of_items(before, change) else written
    values: list[tuple[Pointer, Any, Any]] = [
        (("enum", index), each, value) for index, value in enumerate(change.get("enum", ()))
    ]
    values += [(("value",), written, change["value"])] if "value" in change else []
    values += [(("default",), after, change["default"])] if "default" in change else []
    for at, schema, value in values:
        if objections := _objections(root, schema, value):
            yield at, f"{show(value)} does not fit. {objections[0]}"


def _type_misfits(before: Schema, change: Edit) -> Iterator[tuple[str, str]]:
    """A keyword for another type is ignored in validation, so it would narrow nothing."""
    own = _with_integer(declared_types(before)) & set(NARROWING["type"]["enum"])
    if own and "type" in change and change["type"] not in own:
        yield (
            "type",
            f"`type` is {change['type']}, but the server takes {listing(sorted(own), 'or')}.",
        )
    kinds = {change["type"]} if "type" in change else own
    for key, needs in _APPLIES_TO.items():
        if key in change and kinds and not kinds & _with_integer({needs}):
            yield (
                key,
                f"`{key}` is for the type {needs}, and this is {listing(sorted(kinds), 'or')}.",
            )


def _with_integer(kinds: Collection[str]) -> set[str]:
    return {*kinds, "integer"} if "number" in kinds else {*kinds}


def _bound_misfits(before: Schema, change: Edit) -> Iterator[tuple[str, str]]:
    for low, high in zip(LOWER_BOUNDS, UPPER_BOUNDS, strict=True):
        old = {k: before[k] for k in (low, high) if isinstance(before.get(k), int | float)}
        new = {k: change[k] for k in (low, high) if k in change}
        for key in sorted(new.keys() & old.keys()):
            if new[key] < old[key] if key == low else new[key] > old[key]:
                yield key, f"`{key}` is {new[key]}, but the server's own is {old[key]}."
        both = old | new
        if new and len(both) == 2 and both[low] > both[high]:
            yield min(new), f"`{low}` is {both[low]} and `{high}` is {both[high]}, so nothing fits."


def _objections(root: Schema, schema: Any, value: Any) -> list[str]:
    shared = {key: root[key] for key in ("$defs", "definitions") if key in root}
    validator = validator_if_usable(shared | {"allOf": [schema]}, "It")
    return [violation.message for violation in validator.violations(value)] if validator else []


def _why_invalid(schema: Schema) -> str:
    try:
        Validator(schema)
    except InvalidSchemaError as error:
        return str(error)
    return ""
