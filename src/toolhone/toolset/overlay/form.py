"""What an overlay file may hold."""

from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.parameters import Schema
from toolhone.core.tools import EFFECT_HINTS

VERSION = 1
ACTION = "action"  # the parameter that a merged tool is given

Edit = dict[str, Any]
"""The entry of one tool or of one parameter."""

Misfit = tuple[Pointer, str]
"""A place in the overlay, and what is wrong there."""

_TEXT = {"type": "string"}
_NAME = {"type": "string", "minLength": 1}
_FLAG = {"type": "boolean"}
_HINTS = ("readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint")
_COUNT = {"type": "integer", "minimum": 0}

LOWER_BOUNDS = ("minimum", "minLength", "minItems")
UPPER_BOUNDS = ("maximum", "maxLength", "maxItems")
# The JSON Schema keywords that a parameter's entry can set.
NARROWING: dict[str, Schema] = {
    "type": {"enum": ["string", "integer", "number", "boolean", "array", "object"]},
    "enum": {"type": "array", "minItems": 1},
    "items": {"type": "object"},
    "format": _TEXT,
    "pattern": _TEXT,
    **dict.fromkeys((*LOWER_BOUNDS, *UPPER_BOUNDS), _COUNT),
    "minimum": {"type": "number"},
    "maximum": {"type": "number"},
}
DESCRIBING: dict[str, Schema] = {"description": _TEXT, "examples": {"type": "array"}, "default": {}}


def _record(fields: dict[str, Schema], *required: str) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(required),
        "additionalProperties": False,
    }


def _each(schema: Schema) -> Schema:
    return {"type": "object", "additionalProperties": schema}


_PARAMETER = _record(
    {"name": _NAME, "hide": _FLAG, "value": {}, "required": _FLAG, **DESCRIBING, **NARROWING}
)
TOOL_ENTRY = _record({
    "name": _NAME,
    "description": _TEXT,
    "hide": _FLAG,
    "effect": {"enum": list(EFFECT_HINTS)},
    "annotations": _record({"title": _TEXT, **dict.fromkeys(_HINTS, _FLAG)}),
    "remove": {"type": "array", "items": {"type": "string", "pattern": "^/[^/]+/"}},
    "schema": {"type": "object", "properties": {"type": {"const": "object"}}},
    "parameters": _each(_PARAMETER),
})  # fmt: skip
_MERGE = _record({"description": _TEXT, "actions": _each(_NAME) | {"minProperties": 2}}, "actions")

_OR_EMPTY = {"type": ["object", "null"]}  # as YAML reads a section that is all comments

OVERLAY_SCHEMA = _record(
    {
        "version": {"const": VERSION},
        "tools": _each(TOOL_ENTRY) | _OR_EMPTY,
        "merge": _each(_MERGE) | _OR_EMPTY,
    },
    "version",
)


def is_withheld(parameter: Edit) -> bool:
    """Whether the model neither sees nor sets this parameter."""
    return parameter.get("hide", False) or "value" in parameter
