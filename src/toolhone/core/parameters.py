"""Walk a JSON Schema that may be malformed or recursive."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from toolhone.core.documents import Pointer

Schema = dict[str, Any]

_ONE = frozenset({
    "items", "additionalItems", "unevaluatedItems", "contains", "additionalProperties",
    "unevaluatedProperties", "propertyNames", "not", "if", "then", "else", "contentSchema",
})  # fmt: skip
_LIST = frozenset({"anyOf", "oneOf", "allOf", "prefixItems", "items"})
_MAP = frozenset({"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"})


@dataclass(frozen=True)
class Parameter:
    """One property. `schema` has its `$ref` followed and a union with null unwrapped."""

    name: str
    path: str  # such as `filters[].field`
    pointer: Pointer
    schema: Schema
    required: bool

    @property
    def is_nested(self) -> bool:
        return self.path != self.name

    @cached_property
    def description(self) -> str:
        text = self.schema.get("description")
        return text.strip() if isinstance(text, str) else ""

    @cached_property
    def types(self) -> frozenset[str]:
        """The declared types, those of a union's branches included, less null."""
        branches = [self.schema, *(branch for _, branch in _branches(self.schema))]
        return frozenset().union(*map(declared_types, branches)) - {"null"}


def declared_types(schema: Schema) -> frozenset[str]:
    declared = schema.get("type")
    listed = declared if isinstance(declared, list) else [declared]
    return frozenset(name for name in listed if isinstance(name, str))


def required_names(schema: Schema) -> list[str]:
    required = schema.get("required")
    return [n for n in required if isinstance(n, str)] if isinstance(required, list) else []


def properties(schema: Schema) -> dict[str, Any]:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}


def subschemas(schema: Any, at: Pointer = ()) -> Iterator[tuple[Pointer, Schema]]:
    """`schema` and every schema written inside it. References are not followed."""
    if not isinstance(schema, dict):
        return
    yield at, schema
    for key, value in schema.items():
        if isinstance(value, dict) and key in _MAP:
            for name, child in value.items():
                yield from subschemas(child, (*at, key, name))
        elif isinstance(value, list) and key in _LIST:
            for index, child in enumerate(value):
                yield from subschemas(child, (*at, key, index))
        elif key in _ONE:
            yield from subschemas(value, (*at, key))


def follow(root: Schema, reference: Any) -> tuple[Pointer, Any] | None:
    """What a `#/...` reference names. Nothing is ever fetched."""
    if not isinstance(reference, str) or not (reference == "#" or reference.startswith("#/")):
        return None
    node: Any = root
    pointer: list[str | int] = []
    for part in unquote(reference).split("/")[1:]:
        key = part.replace("~1", "/").replace("~0", "~")
        if isinstance(node, dict) and key in node:
            pointer.append(key)
        elif isinstance(node, list) and key in map(str, range(len(node))):
            pointer.append(int(key))
        else:
            return None
        node = node[pointer[-1]]
    return tuple(pointer), node


def flatten(root: Schema, node: Any, at: Pointer = ()) -> tuple[Pointer, Schema]:
    """Look through `$ref` and through a union of one schema with null. Outer keys win."""
    outer: Schema = {}
    for _ in range(20):  # references can go round in a circle
        if not isinstance(node, dict):
            return at, outer
        if target := follow(root, node.get("$ref")):
            used, (inner_at, inner) = "$ref", target
        elif len(real := [b for b in _branches(node) if b[1].get("type") != "null"]) == 1:
            ((step, inner),) = real
            used, inner_at = str(step[0]), (*at, *step)
            if "properties" in node:
                break
        else:
            break
        outer = {key: value for key, value in node.items() if key != used} | outer
        at, node = inner_at, inner
    return at, (node if isinstance(node, dict) else {}) | outer


def parameters_of(root: Schema, base: Pointer = (), *, repeats: int = 0) -> list[Parameter]:
    """Every property at any depth, shallowest first.

    A shared definition is listed once, or up to `repeats` more times in all, but not within itself.
    """
    found: list[Parameter] = []
    seen: set[Pointer] = set()
    pending = deque([("", *flatten(root, root), frozenset[Pointer]())])
    while pending:
        prefix, at, schema, above = pending.popleft()
        if at in seen:
            if at in above or not repeats:
                continue
            repeats -= 1
        seen.add(at)
        above |= {at}
        required = set(required_names(schema))
        for name, written in properties(schema).items():
            here = (*at, "properties", name)
            inner_at, inner = flatten(root, written, here)
            path = f"{prefix}.{name}" if prefix else name
            found.append(Parameter(name, path, (*base, *here), inner, name in required))
            pending.append((path, inner_at, inner, above))
        if isinstance(schema.get("items"), dict):
            pending.append((f"{prefix}[]", *flatten(root, schema["items"], (*at, "items")), above))
        for step, branch in _branches(schema):
            # A branch of a union is one way to call; what it requires is not always required.
            branch_at, inner = flatten(root, branch, (*at, *step))
            inner = inner if step[0] == "allOf" else inner | {"required": []}
            pending.append((prefix, branch_at, inner, above))
    return list({parameter.path: parameter for parameter in reversed(found)}.values())[::-1]


def _branches(schema: Schema) -> list[tuple[Pointer, Schema]]:
    return [
        ((key, index), branch)
        for key in ("anyOf", "oneOf", "allOf")
        if isinstance(schema.get(key), list)
        for index, branch in enumerate(schema[key])
        if isinstance(branch, dict)
    ]
