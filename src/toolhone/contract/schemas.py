"""What one JSON Schema allows and another does not.

It errs on one side only: where it cannot prove that every value still fits, it reports a loss. The
one assumption is that nobody sends a name that an object with listed properties does not list.
"""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations, product
from typing import Any, Literal

from toolhone.core.parameters import (
    Schema,
    declared_types,
    follow,
    properties,
    required_names,
    subschemas,
)
from toolhone.core.text import show
from toolhone.core.validation import InvalidSchemaError, Validator

_MOST_WAYS = 256
_DEEPEST = 40
_KINDS = ("string", "integer", "number", "boolean", "array", "object", "null")
_NOTES = frozenset({
    "title", "description", "default", "examples", "deprecated", "$comment", "$schema", "$defs",
    "definitions", "readOnly", "writeOnly",
})  # fmt: skip
_NUMERIC = ("multipleOf",)
# Keywords that are only known to allow the same where they are written the same.
_OPAQUE = {
    "string": ("pattern", "format"),
    "integer": _NUMERIC,
    "number": _NUMERIC,
    "array": (
        "uniqueItems", "contains", "minContains", "maxContains", "prefixItems", "additionalItems",
        "unevaluatedItems",
    ),
    "object": (
        "patternProperties", "propertyNames", "dependentRequired", "dependentSchemas",
        "dependencies", "unevaluatedProperties",
    ),
}  # fmt: skip
_SIZES = {"string": "Length", "array": "Items", "object": "Properties"}

Way = list[Schema]
"""One way to fit a schema: to fit each of these, whose references and unions are spelt out."""


@dataclass(frozen=True)
class Loss:
    path: str  # such as `filters[].field`
    kind: Literal["type", "value", "name", "required", "unlisted", "limit"]
    detail: str = ""  # the type, the value, or the limit that the second schema sets


def losses(first: Schema, second: Schema) -> list[Loss]:
    """Why an object that fits `first` may not fit `second`."""
    one, other = _Document(first), _Document(second)
    found = _Comparison(one, other).of((one.root, {"type": "object"}), other.root, top=True)
    return list(dict.fromkeys(found))


class _Document:
    """A schema whose references still hold when a part of it is validated alone."""

    def __init__(self, schema: Schema) -> None:
        self.root = json.loads(json.dumps(schema))  # a copy in which no two places share a part
        for _, node in subschemas(self.root):
            node.pop("$schema", None)
            if isinstance(node.get("$ref"), str) and node["$ref"].startswith("#"):
                node["$ref"] = f"#/$defs/root{node['$ref'][1:]}"
            if node.get("nullable") is True and "type" in node:  # OpenAPI's and Gemini's spelling
                node["type"] = sorted({*declared_types(node), "null"})
        self._whole = {"$defs": {"root": self.root}}

    def target(self, node: Schema) -> Any:
        found = follow(self._whole, node.get("$ref"))
        return found[1] if found else None

    def accepted(self, nodes: tuple[Any, ...], values: list[Any]) -> list[Any] | None:
        """None if the schema cannot be used."""
        try:
            return list(filter(Validator({**self._whole, "allOf": list(nodes)}).accepts, values))
        except InvalidSchemaError:
            return None

    def ways(self, *nodes: Any, depth: int = 0) -> list[Way]:
        choices = [self._ways_of(node, depth) for node in nodes]
        return _combined(choices)

    def _ways_of(self, node: Any, depth: int) -> list[Way]:
        if not isinstance(node, dict):
            return [] if node is False else [[]]
        if depth > _DEEPEST:
            raise OverflowError
        choices = [[[node]], self.ways(self.target(node), *_listed(node, "allOf"), depth=depth + 1)]
        for key in ("anyOf", "oneOf"):
            if branches := _listed(node, key):
                choices.append([way for each in branches for way in self._ways_of(each, depth + 1)])
        return _combined(choices)


class _Comparison:
    def __init__(self, first: _Document, second: _Document) -> None:
        self.first, self.second = first, second
        self._known: dict[tuple[int, ...], list[Loss]] = {}
        self._alive: list[Any] = []  # so that no id is used twice

    def of(self, nodes: tuple[Any, ...], other: Any, *, top: bool = False) -> list[Loss]:
        """For a value that fits all of `nodes`."""
        key = (id(other), *map(id, nodes))
        if key not in self._known:
            self._alive.append((nodes, other))
            self._known[key] = []  # a schema that holds itself adds nothing the second time
            if not any(self._same(node, other, set()) for node in nodes):
                try:
                    self._known[key] = list(self._compare(nodes, other, top))
                except (OverflowError, RecursionError):
                    self._known[key] = [Loss("", "limit", "a schema too complex to compare")]
        return self._known[key]

    def _compare(self, nodes: tuple[Any, ...], other: Any, top: bool) -> Iterator[Loss]:
        others = self.second.ways(other)
        for way in self.first.ways(*nodes):
            for kind in _kinds(way):
                values = _values(way, kind)
                if values is not None:
                    fitting = self.first.accepted(nodes, values)
                    values = values if fitting is None else fitting
                candidates = [each for each in others if kind in _kinds(each)]
                if values == []:
                    continue
                if not candidates:
                    yield Loss("", "type", kind)
                elif values is not None:
                    kept = self.second.accepted((other,), values) or []
                    yield from (Loss("", "value", show(v)) for v in values if v not in kept)
                else:
                    tried = (
                        [loss for part in candidate for loss in self._within(way, part, kind, top)]
                        for candidate in candidates
                    )
                    yield from min(tried, key=len)

    def _within(self, way: Way, part: Schema, kind: str, top: bool) -> Iterator[Loss]:
        if "enum" in part or "const" in part:
            yield Loss("", "limit", f"only {show(part.get('enum', part.get('const')), 120)}")
        yield from self._opaque(way, part, kind)
        if kind in _SIZES:
            yield from _bounds(way, part, f"min{_SIZES[kind]}", f"max{_SIZES[kind]}")
        elif kind in ("integer", "number"):
            yield from _bounds(way, part, "minimum", "maximum", is_whole=kind == "integer")
        if kind == "array" and "items" in part:
            items = (
                p["items"] for p in way if "items" in p and self._alike(p, part, "prefixItems")
            )
            yield from _under("[]", self.of(tuple(items), part["items"]))
        elif kind == "object":
            required = {name for each in way for name in required_names(each)}
            yield from (Loss(n, "required") for n in required_names(part) if n not in required)
            yield from self._members(way, part, top)

    def _opaque(self, way: Way, part: Schema, kind: str) -> Iterator[Loss]:
        """Keywords that are compared only by how they are written."""
        opaque = [*_OPAQUE.get(kind, ()), "not", "if", "then", "else"]
        if "oneOf" in part and not self._are_apart(_listed(part, "oneOf")):
            opaque.append("oneOf")
        if "$ref" in part and self.second.target(part) is None:
            opaque.append("$ref")
        if kind == "array" and isinstance(part.get("items"), list):
            opaque.append("items")
        for key in opaque:
            is_idle = key not in part or (key == "uniqueItems" and not part[key])
            if not is_idle and not self._has(way, part, key):
                yield Loss("", "limit", f"{key} {show(part[key])}")

    def _members(self, way: Way, part: Schema, top: bool) -> Iterator[Loss]:
        listed = {name: 0 for each in way for name in (*properties(each), *required_names(each))}
        others = tuple(
            each["additionalProperties"]
            for each in way
            if "additionalProperties" in each and self._alike(each, part, "patternProperties")
        )
        rest = part.get("additionalProperties", True)
        takes_any_name = bool(others) or not (listed or top)
        for name in {**listed, **(properties(part) if takes_any_name else {})}:
            own = tuple(_member(each, name) for each in way)
            found = self.of(own, properties(part).get(name, rest))
            if found and name not in properties(part) and rest is False:
                yield Loss(name, "name")
            else:
                yield from _under(name, found)
        if rest is False and False not in others:
            yield Loss("", "unlisted")
        elif rest is not False:
            yield from _under("*", self.of(others, rest))

    def _has(self, way: Way, part: Schema, key: str) -> bool:
        return any(key in each and self._alike(each, part, key) for each in way)

    def _alike(self, one: Schema, other: Schema, key: str) -> bool:
        return self._same({key: one.get(key)}, {key: other.get(key)}, set(), exact=True)

    def _same(self, one: Any, other: Any, seen: set[tuple[int, int]], exact: bool = False) -> bool:
        """Whether they are written alike, and what they refer to is too."""
        if isinstance(one, list) and isinstance(other, list):
            pairs = zip(one, other, strict=False)
            return len(one) == len(other) and all(self._same(*p, seen, True) for p in pairs)
        if not (isinstance(one, dict) and isinstance(other, dict)):
            return bool(one == other) and isinstance(one, bool) == isinstance(other, bool)
        if "$ref" in one and (id(one), id(other)) not in seen:
            seen.add((id(one), id(other)))
            if not self._same(self.first.target(one), self.second.target(other), seen):
                return False
        # Below the top a key may be a property's name, or a part of a constant.
        keys = {*one, *other} - (set() if exact else _NOTES)
        return all(
            key in one and key in other and self._same(one[key], other[key], seen, True)
            for key in keys
        )

    def _are_apart(self, branches: list[Any]) -> bool:
        """Whether no value fits two of them, so that `oneOf` means `anyOf`."""
        return all(
            self._exclude(one, other)
            for pair in combinations(map(self.second.ways, branches), 2)
            for one, other in product(*pair)
        )

    def _exclude(self, one: Way, other: Way) -> bool:
        def constants(way: Way) -> Iterator[Any]:
            for kind in _kinds(way):
                values = _values(way, kind)
                yield from [...] if values is None else values

        def tags(way: Way, name: str) -> list[Any]:
            ways = self.second.ways(*(_member(part, name) for part in way))
            return [value for each in ways for value in constants(each)]

        shared = {*_kinds(one)} & {*_kinds(other)}
        names = [name for part in one for name in required_names(part)]
        pairs = [([*constants(one)], [*constants(other)])]
        if shared == {"object"}:
            pairs += [(tags(one, name), tags(other, name)) for name in names]
        return not shared or any(
            ... not in (*ours, *theirs) and not any(value in theirs for value in ours)
            for ours, theirs in pairs
        )


def _combined(choices: list[list[Way]]) -> list[Way]:
    if math.prod(map(len, choices)) > _MOST_WAYS:
        raise OverflowError
    return [[part for way in pick for part in way] for pick in product(*choices)]


def _listed(node: Schema, key: str) -> list[Any]:
    return node[key] if isinstance(node.get(key), list) else []


def _member(part: Schema, name: str) -> Any:
    rest = True if "patternProperties" in part else part.get("additionalProperties", True)
    return properties(part).get(name, rest)


def _under(name: str, found: list[Loss]) -> Iterator[Loss]:
    for loss in found:
        dot = "." if loss.path and not loss.path.startswith("[") else ""
        yield replace(loss, path=f"{name}{dot}{loss.path}")


def _kinds(way: Way) -> list[str]:
    """Here `number` is one with a fraction."""
    declared = [types for part in way if (types := declared_types(part))]
    return [
        kind
        for kind in _KINDS
        if all(kind in types or (kind == "integer" and "number" in types) for types in declared)
    ]


def _values(way: Way, kind: str) -> list[Any] | None:
    """All of that kind that may fit, where they can be counted."""
    for part in way:
        if "const" in part or isinstance(part.get("enum"), list):
            offered = [part["const"]] if "const" in part else part["enum"]
            return [value for value in offered if _kind_of(value) == kind]
    return [True, False] if kind == "boolean" else [None] if kind == "null" else None


def _kind_of(value: Any) -> str:
    if isinstance(value, float):
        return "integer" if value.is_integer() else "number"
    names = {str: "string", int: "integer", bool: "boolean", list: "array", dict: "object"}
    return names.get(type(value), "null")


def _bounds(way: Way, part: Schema, *keys: str, is_whole: bool = False) -> Iterator[Loss]:
    for key, sign in zip(keys, (1, -1), strict=True):
        least = (0, False) if key not in ("minimum", *keys[1:]) else (-math.inf, False)
        had = max([least, *(b for each in way for b, _ in _limits(each, key, sign, is_whole))])
        for limit, written in _limits(part, key, sign, is_whole):
            if limit > had:
                yield Loss("", "limit", f"{written} {part[written]}")


def _limits(part: Schema, key: str, sign: int, is_whole: bool) -> Iterator[tuple[Any, str]]:
    """Each as (a lower bound, whether it is itself excluded), so that the tighter is greater."""
    for written in (key, f"exclusive{key.capitalize()}"):
        value = part.get(written)
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf:
            value, is_open = sign * value, written != key
            if is_whole:
                value, is_open = math.floor(value) + 1 if is_open else math.ceil(value), False
            yield (value, is_open), written
