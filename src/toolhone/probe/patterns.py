"""A short text that a regular expression matches."""

import re
import string
import warnings
from importlib import import_module
from typing import Any

# The standard library has no public parser. This one has been there since Python 3.11.
_PARSER: Any = import_module("re._parser")

_LONGEST = 2_000
_LETTERS = "x9X" + string.ascii_letters + string.digits + string.punctuation + " "
_CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w"}


def matching(pattern: str, least: int = 0) -> str | None:
    """Of `least` characters or more, if it can be. Look-arounds are passed over, so validate it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            parsed = _PARSER.parse(re.sub(r"\(\?<(?=\w)", "(?P<", pattern[:_LONGEST]))
        shortest = _Writer(0).write(parsed)
        return _Writer(least - len(shortest)).write(parsed)
    except (re.error, OverflowError, RecursionError, ValueError):
        return None


class _Writer:
    def __init__(self, spare: int) -> None:
        self._spare = spare  # characters still to add, by repeating more often than is needed
        self._groups: dict[int, str] = {}

    def write(self, items: Any) -> str:
        return "".join(self._item(str(kind), value) for kind, value in items)

    def _item(self, kind: str, value: Any) -> str:
        match kind:
            case "LITERAL":
                return chr(value)
            case "NOT_LITERAL":
                return next(letter for letter in _LETTERS if ord(letter) != value)
            case "ANY":
                return _LETTERS[0]
            case "IN":
                return _member([(str(kind), inner) for kind, inner in value])
            case "BRANCH":
                return self.write(value[1][0])
            case "SUBPATTERN":
                self._groups[value[0]] = self.write(value[-1])
                return self._groups[value[0]]
            case "GROUPREF":
                return self._groups.get(value, "")
            case "MAX_REPEAT" | "MIN_REPEAT":
                return self._repeat(*value)
        return ""

    def _repeat(self, fewest: int, most: int, items: Any) -> str:
        unit = self.write(items)
        count = min(max(fewest, 1), most)  # an empty text is seldom a useful one
        if unit and self._spare > 0:
            more = min(most - count, -(-self._spare // len(unit)))
            count, self._spare = count + more, self._spare - more * len(unit)
        if count * len(unit) > _LONGEST:
            raise OverflowError
        return unit * count


def _member(items: list[tuple[str, Any]]) -> str:
    def holds(kind: str, value: Any, letter: str) -> bool:
        if kind == "CATEGORY":
            found = re.match(_CATEGORIES[str(value).rpartition("_")[2]], letter)
            return bool(found) != ("_NOT_" in str(value))
        return ord(letter) in (range(value[0], value[1] + 1) if kind == "RANGE" else [value])

    negated = items[0][0] == "NEGATE"
    named = [v[0] if k == "RANGE" else v for k, v in items if k in ("RANGE", "LITERAL")]
    for letter in (*_LETTERS, *map(chr, named)):
        if any(holds(kind, value, letter) for kind, value in items) != negated:
            return letter
    raise ValueError
