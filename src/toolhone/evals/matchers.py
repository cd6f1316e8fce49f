"""Match a value against what a suite expects of it.

A mapping whose keys are all operators is a matcher. Any other mapping names some of an object's
fields, a list names all of a list's items, and anything else must be equal. A number equals the
text that spells it, since a suite's author cannot be expected to quote `42`.
"""

import math
import re
from collections.abc import Callable, Iterator
from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.text import did_you_mean, listing, show
from toolhone.core.tools import compact_json

ABSENT: Any = object()  # stands for an argument, a field or a file that is not there

_RULE_WIDTH = 400  # the reader needs the whole rule that was broken
_SEPARATORS = re.compile(r"(?:(?!(?<=\d)\.\d|(?<!\w)-\d)[\s,./_*^'\"!?;:-])")
_NUMBER = re.compile(r"[-+]?(?:(?:0|[1-9]\d{0,99})(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,3})?")


def matches(expected: Any, value: Any) -> bool:
    if is_matcher(expected):
        return all(_holds(name, operand, value) for name, operand in expected.items())
    if isinstance(expected, dict):
        return isinstance(value, dict) and not mismatches(expected, value)
    if isinstance(expected, list):
        same_size = isinstance(value, list) and len(value) == len(expected)
        return same_size and all(map(matches, expected, value))
    return _equal(expected, value)


def mismatches(fields: dict[str, Any], value: dict[str, Any]) -> list[str]:
    """The names of the fields that do not match."""
    return [name for name, wanted in fields.items() if not matches(wanted, value.get(name, ABSENT))]


def is_matcher(expected: Any) -> bool:
    return isinstance(expected, dict) and bool(expected) and expected.keys() <= OPERATORS.keys()


def matchers_in(expected: Any, at: Pointer = ()) -> Iterator[tuple[Pointer, dict[str, Any]]]:
    """Every matcher in `expected`, at any depth."""
    if is_matcher(expected):
        yield at, expected
        expected = {name: operand for name, operand in expected.items() if name != "equals"}
        for name, operand in expected.items():
            yield from matchers_in(operand, (*at, name))
    elif isinstance(expected, dict | list):
        for key, inner in expected.items() if isinstance(expected, dict) else enumerate(expected):
            yield from matchers_in(inner, (*at, key))


def misspellings(expected: Any) -> Iterator[str]:
    """For a value that is no object, any mapping in its place was meant as a matcher."""
    if not isinstance(expected, dict):
        return
    for key in sorted(expected.keys() - OPERATORS.keys()):
        advice = did_you_mean(key, OPERATORS) or f" They are {listing(OPERATORS, most=12)}."
        yield f"`{key}` is not a matcher.{advice}"
    options = expected.get("one_of")
    for inner in [expected.get("not"), *(options if isinstance(options, list) else ())]:
        yield from misspellings(inner)


def describe(expected: Any) -> str:
    """What is wanted, in words that follow `it must`."""
    if not is_matcher(expected):
        return f"be {show(expected, _RULE_WIDTH)}"
    return " and ".join(_describe(name, operand) for name, operand in expected.items())


def _describe(name: str, operand: Any) -> str:
    if name == "not":
        return f"not {describe(operand)}"
    if name == "one_of":
        return (
            listing(map(describe, operand), "or").replace(", be ", ", ").replace(" or be ", " or ")
        )
    if name == "absent":
        return "be absent" if operand else "be there"
    return f"{OPERATORS[name][0]} {show(operand, _RULE_WIDTH)}"


def _holds(name: str, operand: Any, value: Any) -> bool:
    if value is ABSENT and name not in ("absent", "one_of", "not"):
        return False
    return OPERATORS[name][1](operand, value)


def _equal(expected: Any, value: Any) -> bool:
    """As in JSON: 1 is 1.0, and neither is true."""
    if isinstance(expected, dict) and isinstance(value, dict):
        same_keys = expected.keys() == value.keys()
        return same_keys and all(_equal(expected[key], value[key]) for key in expected)
    if isinstance(expected, list) and isinstance(value, list):
        return len(expected) == len(value) and all(map(_equal, expected, value))
    if isinstance(value, str) and isinstance(expected, int | float):
        return compact_json(expected) == value.lower()
    if isinstance(expected, str) and _is_number(value):
        return bool(_number(expected) == value)
    return isinstance(expected, bool) == isinstance(value, bool) and bool(expected == value)


def _contains(part: Any, value: Any) -> bool:
    if isinstance(part, list):
        return all(_contains(each, value) for each in part)
    if isinstance(value, list):
        return any(matches(part, item) for item in value)
    return _equal(part, value) or _text(part).casefold() in _text(value).casefold()


def _like(text: str, value: Any) -> bool:
    def bare(written: str) -> str:
        return _SEPARATORS.sub("", written).casefold()

    return isinstance(value, str) and bare(value) == bare(text)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else compact_json(value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _number(value: Any) -> float:
    """NaN for what is no number, so that it is within no bound."""
    if isinstance(value, str) and _NUMBER.fullmatch(value):
        return int(value) if value.lstrip("+-").isdecimal() else float(value)
    return value if _is_number(value) else math.nan


OPERATORS: dict[str, tuple[str, Callable[[Any, Any], bool]]] = {
    "equals": ("be", _equal),
    "like": ("be like", _like),
    "contains": ("contain", _contains),
    "matches": ("match", lambda pattern, value: bool(re.search(pattern, _text(value)))),
    "one_of": ("", lambda options, value: any(matches(option, value) for option in options)),
    "not": ("", lambda inner, value: not matches(inner, value)),
    "at_least": ("be at least", lambda bound, value: _number(value) >= bound),
    "at_most": ("be at most", lambda bound, value: _number(value) <= bound),
    "absent": ("", lambda wanted, value: (value is ABSENT) == wanted),
}
