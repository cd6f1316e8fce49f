"""Hold a call's arguments to a tool's schema."""

import re
from collections.abc import Sequence
from typing import Any

from toolhone.core.documents import MAX_DEPTH, depth_exceeds
from toolhone.core.parameters import Schema, properties
from toolhone.core.text import did_you_mean, shorten
from toolhone.core.validation import InvalidSchemaError, Validator, Violation
from toolhone.toolset.errors import invalid_params

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_LENGTHS = ("minLength", "maxLength")


def validator_if_usable(schema: Schema | None, whole: str) -> Validator | None:
    """Another author's schema may be broken, and that must not take the tool away."""
    try:
        return Validator(schema, whole=whole) if schema else None
    except InvalidSchemaError:
        return None


def require_arguments(
    tool: str,
    validator: Validator | None,
    arguments: dict[str, Any],
    *,
    utf16: bool = False,
    also: Sequence[str] = (),
) -> None:
    """Raise one `INVALID_PARAMS` that lists every problem, if there is any."""
    if depth_exceeds(arguments):
        raise invalid_params(tool, [f"The arguments are nested more than {MAX_DEPTH} deep."])
    problems = list(also)
    if validator:
        found = _in_utf16(validator, arguments) if utf16 else validator.violations(arguments)
        if found:
            problems += [v.message for v in found] + _slips(validator.schema, arguments, found)
    if problems:
        raise invalid_params(tool, problems)


def _slips(schema: Schema, arguments: dict[str, Any], found: list[Violation]) -> list[str]:
    """An open schema lets a misspelt name through, yet that is often why one is missing."""
    known, reported = properties(schema), {violation.at for violation in found}
    missing = [name for name in known if name not in arguments and (name,) in reported]
    return [
        f"`{shorten(str(name))}` is not known.{advice}"
        for name in arguments
        if name not in known
        and (name,) not in reported
        and (advice := did_you_mean(str(name), missing))
    ]


def _in_utf16(validator: Validator, arguments: dict[str, Any]) -> list[Violation]:
    """JSON Schema counts code points, so lengths are judged on a copy with one for each unit."""
    return [v for v in validator.violations(arguments) if v.keyword not in _LENGTHS] + [
        Violation(v.at, v.keyword, re.sub(r"character(s?);", r"UTF-16 unit\1;", v.message))
        for v in validator.violations(_widened(arguments))
        if v.keyword in _LENGTHS
    ]


def _widened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _widened(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return [_widened(inner) for inner in value]
    return _ASTRAL.sub("__", value) if isinstance(value, str) else value
