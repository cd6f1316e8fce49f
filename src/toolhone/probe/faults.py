"""Ways to get one argument wrong."""

import re
import zlib
from collections.abc import Iterator
from typing import Any

from toolhone.checks.wording.phrases import word_set
from toolhone.core.parameters import Schema, properties, required_names
from toolhone.core.words import words
from toolhone.probe.values import LAYOUT, bound, kind_of, made_up, settled, size

ABSENT_NUMBER = 987_654_321

_KEYS = word_set("id uuid guid key slug handle sha ref arn sku isbn number pid identifier")
_PLACES = word_set("path file filename filepath directory dir folder")
_NAMES = word_set(
    "name username user repo repository branch revision project table database collection bucket "
    "channel account owner entity package symbol ticker workspace namespace"
)
# No lenient parser would take one of these for a value of the type.
_MISTYPED = {
    "string": {"not": "a string"},
    "integer": "not a number",
    "number": "not a number",
    "boolean": "not a boolean",
    "array": 12345,
    "object": 12345,
}
# By `format`.
_IMPOSSIBLE = {
    "date": "2024-13-45",
    "date-time": "2024-13-45T25:61:00Z",
    "time": "25:61:00Z",
    "duration": "not a duration",
    "email": "not an address",
    "uri": "not an address",
    "url": "not an address",
    "uuid": "not-a-uuid",
    "ipv4": "999.999.999.999",
    "timezone": "Nowhere/Not_A_Zone",
}
_IMPOSSIBLE_PARTS = {"yyyy": "2024", "mm": "61", "dd": "45", "hh": "25", "ss": "61"}
_NAMED_FORMATS = (
    (r"\b\d{4}-\d\d-\d\d\b(?![T ]\d)", "date"),
    (r"(?i)\bISO.?8601\b(?! duration)|\bRFC.?3339\b|\b\d{4}-\d\d-\d\d[T ]\d", "date-time"),
    (r"(?i)\bIANA time ?zone", "timezone"),
)


def unused_name(tool: str) -> str:
    """Each tool has its own, so that one cannot create what another is to find missing."""
    return f"toolhone-probe-{zlib.crc32(ascii(tool).encode()):08x}"


def role(name: str) -> str:
    """`key`, `place` or `name` if a parameter of this name picks out a thing that must exist."""
    last = (words(name) or [""])[-1]
    if last == "number" and len(words(name)) == 1:
        return ""
    forms = {last, last.removesuffix("s"), last.removesuffix("es"), re.sub("ies$", "y", last)}
    roles = (("key", _KEYS), ("place", _PLACES), ("name", _NAMES))
    return next((found for found, nouns in roles if forms & nouns), "")


def mistyped(schema: Schema) -> Iterator[Any]:
    yield _MISTYPED.get(kind_of(schema))


def out_of_range(schema: Schema) -> Iterator[Any]:
    """Values of the right type that a keyword forbids."""
    if isinstance(schema.get("enum"), list):
        yield "not-a-choice" if kind_of(schema) == "string" else ABSENT_NUMBER
    # Just past the bound, since a server that lets it through will do the work.
    for key, step in (
        ("minimum", -1),
        ("exclusiveMinimum", 0),
        ("maximum", 1),
        ("exclusiveMaximum", 0),
    ):
        if (limit := bound(schema, key)) is not None:
            yield limit + step
    if (length := size(schema, "maxLength")) is not None:
        yield "x" * (length + 1)
    if size(schema, "minLength"):
        yield ""
    if size(schema, "minItems"):
        yield []
    if "pattern" in schema:
        yield "no match"


def impossible(schema: Schema) -> Iterator[str]:
    """A text that the `format`, or the format that the description states, rules out."""
    if kind_of(schema) != "string" or "enum" in schema:
        return
    about = str(schema.get("description", ""))[:2000]
    if str(schema.get("format")) in _IMPOSSIBLE:
        yield _IMPOSSIBLE[schema["format"]]
    elif layout := LAYOUT.search(about):
        dated = re.sub("(?i)(?<!hh)(?<!hh:)mm", "13", layout[0])
        yield re.sub("(?i)yyyy|mm|dd|hh|ss", lambda part: _IMPOSSIBLE_PARTS[part[0].lower()], dated)
    elif named := [form for pattern, form in _NAMED_FORMATS if re.search(pattern, about)]:
        yield _IMPOSSIBLE[named[0]]


def misspelt(name: str) -> str:
    """A slip that no server would take for another spelling, as it might a change of case."""
    return name[:-2] + name[-1] if len(name) > 4 else name + name[-1:]


def absent(
    root: Schema, node: Any, name: str, valid: Any, word: str, depth: int = 0
) -> Iterator[Any]:
    """Values like `valid` that name nothing, built on `word`. None if it is no identifier."""
    schema = settled(root, node)
    kind = kind_of(schema)
    if "enum" in schema or "const" in schema or depth > 3:
        return
    if kind == "array":
        first = valid[0] if isinstance(valid, list) and valid else None
        items = absent(root, schema.get("items"), name, first, word, depth + 1)
        yield from ([item] for item in items)
    elif kind == "object":
        whole = valid if isinstance(valid, dict) else made_up(root, schema, name, word)
        for key in required_names(schema):
            inner = absent(root, properties(schema).get(key), key, whole.get(key), word, depth + 1)
            yield from (whole | {key: value} for value in inner)
    elif kind in ("integer", "number") and role(name) == "key":
        if not {"page", "line"} & set(words(name)):
            yield ABSENT_NUMBER
    elif kind == "string" and role(name):
        yield from _absent_texts(schema, name, valid if isinstance(valid, str) else "", word)


def _absent_texts(schema: Schema, name: str, valid: str, word: str) -> Iterator[str]:
    if role(name) == "place" and "/" in valid:  # in a folder that the server allows
        folder, _, last = valid.rpartition("/")
        suffix = "." + last.rpartition(".")[2] if "." in last[1:] else ""
        yield f"{folder if suffix else valid.rstrip('/')}/{word}{suffix}"
    # A well-formed identifier gets past checks of its form, to the lookup.
    if len(valid) >= 24 and re.fullmatch(r"[\da-fA-F-]+", valid):
        yield valid[:-12] + word[-8:] + "0000"
    yield made_up({}, schema, name, word)
    if (nines := re.sub(r"\d", "9", valid)) != valid:
        yield nines
