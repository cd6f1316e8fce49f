"""Values that fit a schema: those that its author gave, and failing that, made-up ones."""

import json
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from random import Random
from typing import Any

from rstr.xeger import Xeger

from toolhone.core.parameters import Schema, declared_types, flatten, properties, required_names
from toolhone.core.validation import InvalidSchemaError, Validator
from toolhone.core.words import words

LONGEST = 2_000  # characters or items of a made-up value
_DEEPEST = 5

# Looked up by `format`, then by the words of the name. No host of these exists.
_TEXTS = {
    "date-time": "2024-01-15T09:30:00Z",
    "datetime": "2024-01-15T09:30:00Z",
    "timestamp": "2024-01-15T09:30:00Z",
    "date": "2024-01-15",
    "time": "09:30:00Z",
    "duration": "PT30M",
    "timezone": "UTC",
    "email": "probe@example.invalid",
    "uri": "https://example.invalid/",
    "url": "https://example.invalid/",
    "host": "example.invalid",
    "hostname": "example.invalid",
    "domain": "example.invalid",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
EXAMPLE = re.compile(
    r"(?i)(?:\be\.?g\b\.?|\bfor example|\bexamples?\b|\bsuch as|\bdefaults?(?: to| is|:)|例如|比如)"
    r"""[\s,:：，]*(?:["'`“‘]([^"'`”’\n]{1,200})["'`”’]|(\[[^\n]{0,200}?\]|[^\s,;()，。、）]{1,200}))"""
)
LAYOUT = re.compile(r"(?i)\b(?:yyyy|dd|mm|hh)(?:[-/.:T ]?(?:yyyy|dd|mm|hh|ss))+Z?\b")
_MOMENT = {"yyyy": "2024", "mm": "01", "dd": "15", "hh": "09", "ss": "00"}
_QUOTED = re.compile(r"""(?<!\w)["']([\w./-]{2,40})["'](?!\w)""")


def validator_of(schema: Schema, whole: str = "The arguments") -> Validator:
    """A schema that cannot be compiled accepts anything. `check` reports it."""
    try:
        return Validator(schema, whole=whole)
    except InvalidSchemaError:
        return Validator({})


def settled(root: Schema, node: Any) -> Schema:
    """`node` with references followed, and of a union its first real branch."""
    _, schema = flatten(root, node)
    for key in ("anyOf", "oneOf"):
        if isinstance(schema.get(key), list) and "properties" not in schema:
            branches = (flatten(root, branch)[1] for branch in schema[key])
            first = next((branch for branch in branches if branch.get("type") != "null"), {})
            return first | {name: value for name, value in schema.items() if name != key}
    return schema


def kind_of(schema: Schema) -> str:
    kinds = sorted(declared_types(schema) - {"null"})
    implied = "object" if "properties" in schema else "array" if "items" in schema else "string"
    return kinds[0] if kinds else implied


def stated(schema: Schema) -> Iterator[Any]:
    """The values that the schema and its description offer, best first."""
    if isinstance(schema.get("examples"), list):
        yield from schema["examples"]
    yield from (
        schema[key] for key in ("example", "const", "default") if schema.get(key) is not None
    )
    if isinstance(schema.get("enum"), list):
        yield from schema["enum"]
    about = str(schema.get("description", ""))[:2000]
    examples = [quoted or bare.strip("`\"'").rstrip(".") for quoted, bare in EXAMPLE.findall(about)]
    moments = [
        re.sub("(?i)yyyy|mm|dd|hh|ss", lambda part: _MOMENT[part[0].lower()], layout)
        for layout in LAYOUT.findall(about)
    ]
    offered = (*examples, *moments, *_QUOTED.findall(about))
    for text in filter(lambda text: not LAYOUT.fullmatch(text), offered):
        if kind_of(schema) == "string":
            yield text
        else:
            with suppress(ValueError):
                yield json.loads(text.replace("'", '"'))


def made_up(root: Schema, node: Any, name: str, word: str = "test", depth: int = 0) -> Any:
    """The smallest value that is likely to fit. Its texts are `word`, where the form allows."""
    schema = settled(root, node)
    if "const" in schema:
        return schema["const"]
    if isinstance(schema.get("enum"), list) and schema["enum"]:
        return schema["enum"][0]
    kind = kind_of(schema)
    if kind == "object":
        return {
            key: made_up(root, properties(schema).get(key), key, word, depth + 1)
            for key in required_names(schema)
            if depth < _DEEPEST
        }
    if kind == "array":
        count = size(schema, "minItems") or 1
        item = made_up(root, schema.get("items"), name, word, depth + 1) if depth < _DEEPEST else {}
        return [item] * min(count, 10)
    if kind in ("integer", "number"):
        return _number(schema)
    if kind == "boolean":
        return False
    forms = (str(schema.get("format")), *reversed(words(name)))
    text = next((_TEXTS[form] for form in forms if form in _TEXTS), word)
    least = size(schema, "minLength") or 0
    text = text.ljust(least, "x")[: size(schema, "maxLength")]
    if isinstance(pattern := schema.get("pattern"), str):
        fits = validator_of({"pattern": pattern}).accepts
        most = size(schema, "maxLength") or LONGEST
        texts = chain([text], _matching(pattern, len(text)))
        return next((t for t in texts if max(least, 1) <= len(t) <= most and fits(t)), text)
    return text


def _matching(pattern: str, length: int) -> Iterator[str]:
    """Long ones first, which are less likely to name something real."""
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", pattern[:LONGEST])
    for seed, repeats in enumerate([length] * 5 + [1] * 5):
        with suppress(re.error, LookupError, OverflowError, RecursionError, ValueError):
            with warnings.catch_warnings(action="ignore"):
                text = Xeger(_Choices(seed, repeats), star_plus_limit=LONGEST).xeger(pattern)
            yield text


class _Choices(Random):
    """Repeats a part so many times if the pattern lets it, and gives up on a vast text."""

    def __init__(self, seed: int, repeats: int) -> None:
        super().__init__(seed)
        self._repeats, self._made = repeats, 0

    def randint(self, a: int, b: int) -> int:
        count = min(max(a, self._repeats), b)
        self._made += count
        if self._made > LONGEST:
            raise OverflowError
        return count

    def choice(self, seq: Any) -> Any:
        plain = sorted(each for each in seq if isinstance(each, str) and each.isalnum())
        return super().choice(plain or seq)


def bound(schema: Schema, key: str) -> float | None:
    value = schema.get(key)
    return (
        value
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e15
        else None
    )


def size(schema: Schema, key: str) -> int | None:
    value = bound(schema, key)
    return int(value) if value is not None and 0 <= value <= LONGEST else None


def _number(schema: Schema) -> float:
    low, high = bound(schema, "minimum"), bound(schema, "maximum")
    if (above := bound(schema, "exclusiveMinimum")) is not None:
        low = math.floor(above) + 1
    if (below := bound(schema, "exclusiveMaximum")) is not None:
        high = below - (1 if kind_of(schema) == "integer" else 0.5)
    value = max(bound(schema, "multipleOf") or 1, -math.inf if low is None else low)
    return value if high is None else min(value, high)
