"""Turn a generated JSON Schema into the one that a careful author would write."""

import copy
from typing import Any

from toolhone.core.parameters import Schema, follow, properties, required_names, subschemas

# Pydantic's own formats, which no client knows.
_PRIVATE_FORMATS = ("path", "file-path", "directory-path", "binary", "password")
_NULL = {"type": "null"}


def tidy(generated: Schema, *, closed: bool) -> Schema:
    """No titles, and no references but recursive ones. `closed` refuses unknown keys."""
    schema = copy.deepcopy(generated)
    _inline(schema)
    for _, node in subschemas(schema):
        node.pop("title", None)
        if "discriminator" in node and "oneOf" in node:
            del node["discriminator"]
            node["anyOf"] = node.pop("oneOf")
        if "const" in node:
            node["enum"] = [node.pop("const")]
        if (places := node.get("prefixItems")) and "items" not in node:
            # Providers refuse an array with no `items`.
            alike = places.count(places[0]) == len(places)
            node["items"] = (
                node.pop("prefixItems")[0] if alike else {"anyOf": copy.deepcopy(places)}
            )
        if node.get("default", ...) is None:
            del node["default"]
        if node.get("format") in _PRIVATE_FORMATS:
            del node["format"]
        if node.get("additionalProperties") is True:
            del node["additionalProperties"]
        elif closed and "properties" in node:
            node.setdefault("additionalProperties", False)
        if "type" in node:
            _replace(node, {"type": node["type"], **node})
    return schema


def without_needless_nulls(schema: Schema) -> Schema:
    """What may be left out need not be null as well, unless null overrides a default."""
    schema = copy.deepcopy(schema)
    for _, node in subschemas(schema):
        for name, inner in properties(node).items():
            optional = name not in required_names(node) and "default" not in inner
            if optional and _NULL in inner.get("anyOf", ()):
                inner["anyOf"].remove(_NULL)
                if len(inner["anyOf"]) == 1:
                    _replace(inner, inner.pop("anyOf")[0] | inner)
    return schema


def _inline(schema: Schema) -> None:
    definitions = schema.get("$defs", {})
    recursive = {name for name in definitions if name in _reached(schema, definitions[name])}
    for at, node in subschemas(schema):
        name = _target(node)
        # The root must be written out as an object, even where it is recursive.
        if name in definitions and (name not in recursive or not at):
            del node["$ref"]
            _replace(node, copy.deepcopy(definitions[name]) | node)
    schema["$defs"] = {name: inner for name, inner in definitions.items() if name in recursive}
    if not recursive:
        del schema["$defs"]


def _reached(root: Schema, start: Schema) -> set[str]:
    """The definitions that `start` leads to."""
    found: set[str] = set()
    pending = [start]
    while pending:
        for _, node in subschemas(pending.pop()):
            if _target(node) not in found and (target := follow(root, node.get("$ref"))):
                found.add(_target(node))
                pending.append(target[1])
    return found


def _target(node: Schema) -> str:
    return str(node.get("$ref", "")).removeprefix("#/$defs/")


def _replace(node: Schema, content: dict[str, Any]) -> None:
    node.clear()
    node.update(content)
