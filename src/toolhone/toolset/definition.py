"""Build a tool's definition from a function and its options, or refuse it."""

import copy
import inspect
import re
from collections.abc import Callable, Mapping
from typing import Any, TypedDict

from toolhone.core.errors import ToolhoneError
from toolhone.core.parameters import Schema, properties, required_names
from toolhone.core.text import did_you_mean, listing, show
from toolhone.core.tools import EFFECT_HINTS, LONG_RUNNING, Effect, Origin, ToolSpec
from toolhone.core.validation import InvalidSchemaError, Validator
from toolhone.toolset.functions import (
    docstring_of,
    is_unbound_method,
    return_type,
    tool_description,
)
from toolhone.toolset.handler import FORMAT, Handler
from toolhone.toolset.once import Once
from toolhone.toolset.pipeline import UNBOUNDED, ToolEntry
from toolhone.toolset.schemas import without_needless_nulls
from toolhone.toolset.signature import inputs_of, output_schema_of

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")  # what every provider accepts
_FORMAT_SCHEMA = {
    "type": "string",
    "enum": ["concise", "detailed"],
    "default": "concise",
    "description": "`detailed` gives every field.",
}


class ToolOptions(TypedDict, total=False):
    """The keywords of `Toolset.tool`, which describes them."""

    name: str
    description: str
    use_when: str
    avoid_when: str
    effect: Effect
    annotations: Mapping[str, Any]
    schema: Schema
    output_schema: Schema
    concise: Callable[[Any], Any]
    retry_safe: bool | str
    verify: Callable[[Any], Any]
    timeout: float
    long_running: bool
    bounded: bool
    utf16: bool


def refused(name: str, cause: str, fix: str) -> ToolhoneError:
    return ToolhoneError("INVALID_TOOL", f"The tool `{name}` was not added: {cause}.", fix)


def define(
    name: str, function: Callable[..., Any], options: ToolOptions, toolset: str, once: Once
) -> ToolEntry:
    _require_options(name, options)
    if inspect.isclass(function) or is_unbound_method(function):
        fix = "Make the object first, and add its method: `tools.tool(shop.get_price)`."
        raise refused(name, "it is a class, or a method with no object", fix)
    try:
        inputs = None if "schema" in options else inputs_of(function)
    except (TypeError, NameError) as error:
        fix = "Use named parameters whose types are JSON data or models that the module can see."
        raise refused(name, str(error), fix) from None
    # The validator also takes the nulls that the annotations allow and the definition omits.
    accepted = inputs.schema if inputs else _raw_schema(name, function, options["schema"])
    concise = None if FORMAT in properties(accepted) else options.get("concise")
    if concise:
        accepted["properties"] = properties(accepted) | {FORMAT: _FORMAT_SCHEMA}
    retry_safe = options.get("retry_safe", False)
    if isinstance(retry_safe, str) and retry_safe not in properties(accepted):
        advice = did_you_mean(retry_safe, properties(accepted)).strip()
        cause = f"`retry_safe` names `{retry_safe}`, which is no parameter"
        raise refused(name, cause, advice or "Name the parameter that holds the key, or give True.")

    output = _output_schema(name, function, options, has_two_forms=bool(concise))
    definition = {
        "name": name,
        "description": _description(function, options),
        "inputSchema": without_needless_nulls(accepted) if inputs else accepted,
        "outputSchema": output,
        "annotations": _annotations(options),
        "_meta": ({LONG_RUNNING: True} if options.get("long_running") else {})
        | ({} if options.get("bounded", True) else {UNBOUNDED: True}),
    }
    spec = ToolSpec({key: value for key, value in definition.items() if value}, Origin(toolset))
    handler = Handler(
        spec,
        function,
        inputs,
        output=_validator(name, output, "The result") if output else None,
        concise=concise,
        verify=options.get("verify"),
        retry_safe=retry_safe,
        timeout=options.get("timeout"),
        nothing=_nothing(function, spec),
        is_idempotent=options.get("effect") in ("read", "idempotent"),
        once=once,
    )
    if not inputs and not _takes_any_keyword(function):  # a stray key is then the caller's fault
        accepted = accepted | {"additionalProperties": False}
    validator = _validator(name, accepted, "The arguments", formats=True)
    return ToolEntry(spec, validator, handler.run, utf16=options.get("utf16", False))


def _require_options(name: str, options: ToolOptions) -> None:
    if not _NAME.fullmatch(name):
        fix = "Use at most 64 ASCII letters, digits, `_` and `-`, and start with a letter."
        raise refused(name, "providers would refuse its name", fix)
    known = ToolOptions.__annotations__
    for key in options.keys() - known.keys():
        fix = did_you_mean(key, known).strip() or f"Use {listing(known, 'or', most=20)}."
        raise refused(name, f"`{key}` is no option", fix)
    if (effect := options.get("effect", "read")) not in EFFECT_HINTS:
        raise refused(name, f"{show(effect)} is no effect", f"Use {listing(EFFECT_HINTS, 'or')}.")
    if options.get("timeout", 1) <= 0:
        raise refused(name, "its `timeout` is not above 0", "Give seconds, or leave it out.")


def _raw_schema(name: str, function: Callable[..., Any], schema: Schema) -> Schema:
    _require_object(name, schema, "schema")
    try:
        for given in (properties(schema), required_names(schema)):
            inspect.signature(function).bind(**dict.fromkeys(given))
    except TypeError as error:
        fix = (
            "Give it a parameter for each property, with a default unless that is required, "
            "or take `**arguments`."
        )
        raise refused(name, f"its function does not fit its schema ({error})", fix) from None
    return copy.deepcopy(schema)


def _takes_any_keyword(function: Callable[..., Any]) -> bool:
    return any(p.kind is p.VAR_KEYWORD for p in inspect.signature(function).parameters.values())


def _nothing(function: Callable[..., Any], spec: ToolSpec) -> str:
    """None from a look-up is a miss, and must not read as success."""
    looks_up = spec.effect == "read" or return_type(function) not in (Any, type(None))
    return "No result." if looks_up else "Done."


def _output_schema(
    name: str, function: Callable[..., Any], options: ToolOptions, *, has_two_forms: bool
) -> Schema | None:
    if "output_schema" in options:
        _require_object(name, options["output_schema"], "output_schema")
        return options["output_schema"]
    schema = None if has_two_forms else output_schema_of(function)
    if schema and "verify" in options:
        schema["properties"]["verified"] = {"type": "boolean"}
        schema.pop("additionalProperties", None)  # evidence adds keys
    return schema


def _require_object(name: str, schema: Any, option: str) -> None:
    if not isinstance(schema, dict) or schema.get("type") != "object":
        fix = 'Write it as {"type": "object", "properties": {...}}.'
        raise refused(name, f"its `{option}` does not describe an object", fix)


def _validator(name: str, schema: Schema, whole: str, *, formats: bool = False) -> Validator:
    try:
        return Validator(schema, formats=formats, whole=whole)
    except InvalidSchemaError as error:
        raise refused(name, f"a schema is not valid ({error})", "Correct the schema.") from None


def _description(function: Callable[..., Any], options: ToolOptions) -> str:
    parts = [options.get("description") or tool_description(docstring_of(function))]
    for label, text in (
        ("Use", options.get("use_when")),
        ("Do not use", options.get("avoid_when")),
    ):
        if text:
            parts.append(f"{label} when {text.rstrip('.')}.")
    if key := options.get("retry_safe"):
        same = "the same arguments" if key is True else f"the same `{key}`"
        parts.append(f"Safe to retry with {same}.")
    return " ".join(filter(None, parts))


def _annotations(options: ToolOptions) -> dict[str, Any]:
    hints = EFFECT_HINTS[options["effect"]] if "effect" in options else {}
    # A key that the caller may leave out falls back on the arguments, so the hint holds.
    repeatable = {"idempotentHint": True} if options.get("retry_safe") else {}
    return {**hints, **repeatable, **options.get("annotations", {})}
