"""Read a Python function as a tool, and its value as a result.

This is the one module that imports pydantic.
"""

import inspect
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import pydantic
import pydantic_core

from toolhone.core.parameters import Schema, properties
from toolhone.core.text import shorten
from toolhone.core.tools import ToolResult, compact_json
from toolhone.core.validation import dotted
from toolhone.toolset.errors import invalid_params
from toolhone.toolset.functions import (
    docstring_of,
    open_parameters,
    parameter_descriptions,
    return_type,
)
from toolhone.toolset.schemas import tidy

_WRAPPED_TYPES = ("array", "boolean", "integer", "number")


@dataclass(frozen=True)
class InputModel:
    """A function's parameters: their schema, and how JSON becomes their Python values."""

    schema: Schema
    adapter: pydantic.TypeAdapter[Any]

    def convert(self, tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
        try:
            # The schema has held the types already, and a strict model would refuse a date as text.
            converted: dict[str, Any] = self.adapter.validate_python(arguments, strict=False)
        except pydantic.ValidationError as error:  # a validator's rule that no schema states
            problems = [f"`{dotted(e['loc'])}`: {e['msg'].rstrip('.')}." for e in error.errors()]
            raise invalid_params(tool, problems) from None
        return converted


def inputs_of(function: Callable[..., Any]) -> InputModel:
    """Raises `TypeError` or `NameError` where the parameters have no JSON form."""
    declared = open_parameters(function)
    hints = {parameter.name: parameter.annotation for parameter in declared}

    def collect(**values: Any) -> dict[str, Any]:
        return values

    # Pydantic validates by calling, so it gets a stand-in that has the same parameters.
    collect.__annotations__ = hints
    collect.__signature__ = inspect.Signature(declared)  # type: ignore[attr-defined]
    try:
        adapter = _adapter(collect)
        schema = tidy(adapter.json_schema(), closed=True)
    except (pydantic.PydanticUserError, pydantic_core.SchemaError) as error:
        raise TypeError(shorten(str(error).split(". ")[0].partition("\n\n")[0], 200)) from None
    documented = parameter_descriptions(docstring_of(function))
    for name, inner in properties(schema).items():
        notes = [n for n in getattr(hints.get(name), "__metadata__", ()) if isinstance(n, str)]
        if about := documented.get(name) or " ".join(notes):
            inner["description"] = about
    return InputModel(schema, adapter)


def _adapter(function: Any) -> pydantic.TypeAdapter[Any]:
    try:
        return pydantic.TypeAdapter(function)
    except pydantic_core.SchemaError:  # its own engine for patterns has no look-around
        return pydantic.TypeAdapter(function, config={"regex_engine": "python-re"})


def output_schema_of(function: Callable[..., Any]) -> Schema | None:
    """The schema of what is returned, where the annotation says more than "text" or "a dict"."""
    if (hint := return_type(function)) in (Any, str, ToolResult):
        return None
    try:
        schema = tidy(pydantic.TypeAdapter(hint).json_schema(mode="serialization"), closed=False)
    except (pydantic.PydanticUserError, pydantic_core.SchemaError, NameError):
        return None
    if schema.get("type") in _WRAPPED_TYPES:  # MCP's structured results are objects
        shared = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
        return {"type": "object", "properties": {"result": schema}, "required": ["result"]} | shared
    return schema if properties(schema) else None


def to_json_data(value: Any) -> Any:
    """Models, dataclasses, dates, paths and the like as plain JSON data."""
    return pydantic_core.to_jsonable_python(value, inf_nan_mode="null", fallback=_as_list)


def _as_list(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # as the arrays and numbers of numpy and its kin have
        raise TypeError(f"A value of the type `{type(value).__name__}` has no JSON form.")
    return value.tolist()


def as_result(value: Any, evidence: dict[str, Any] | None = None) -> ToolResult:
    """Text stays text. Anything else is JSON, and an object in the structured form."""
    if isinstance(value, ToolResult):
        built: ToolResult = replace(value, data=to_json_data(value.data))
        if not evidence:
            return built
        proof = as_result(evidence)
        content = [*built.content, *proof.content]
        return replace(built, content=content, data=(built.data or {}) | proof.data)
    data = value if type(value) is str else to_json_data(value)
    if evidence:
        data = ({} if data is None else _as_object(data)) | to_json_data(evidence)
    if isinstance(data, str):
        return ToolResult.of_text(_encodable(data))
    text = compact_json(data)
    if (clean := _encodable(text)) != text:
        text, data = clean, json.loads(clean)
    return ToolResult.of_text(text, data=_as_object(data))


def _as_object(data: Any) -> dict[str, Any]:
    return data if isinstance(data, dict) else {"result": data}


def _encodable(text: str) -> str:
    """A lone surrogate, as in an undecodable file name, could not be sent."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
