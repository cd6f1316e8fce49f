"""JSON Schema validation, with messages that a model or a person can act on."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import jsonschema_rs

from toolhone.core.documents import Document, Pointer
from toolhone.core.errors import ToolhoneError
from toolhone.core.parameters import Schema, flatten, properties
from toolhone.core.text import did_you_mean, listing, nearest, plural, shorten, show

_BOUNDS = {
    "minimum": "at least {}",
    "maximum": "at most {}",
    "exclusiveMinimum": "more than {}",
    "exclusiveMaximum": "less than {}",
    "multipleOf": "a multiple of {}",
    "pattern": "text that matches `{}`",
}
_SIZES = {"Length": "character", "Items": "item", "Properties": "key"}
_FORMATS = {
    "date": "2031-03-09",
    "date-time": "2031-03-09T14:30:00Z",
    "time": "14:30:00Z",
    "duration": "PT30M",
    "email": "name@example.com",
    "uri": "https://example.com/page",
    "uuid": "123e4567-e89b-42d3-a456-426614174000",
}


class Violation(NamedTuple):
    """One way in which a value breaks a schema."""

    at: Pointer
    keyword: str
    message: str


class InvalidSchemaError(ValueError):
    """The schema itself cannot be used."""

    def __init__(self, at: Pointer, message: str) -> None:
        super().__init__(message)
        self.at = at


class Validator:
    """The one place where validators are built, so that none can fetch a `$ref`."""

    def __init__(self, schema: Schema, *, formats: bool = False, whole: str = "The value") -> None:
        self.schema = schema
        self._whole = whole
        try:
            self._compiled = jsonschema_rs.validator_for(
                schema, offline=True, validate_formats=formats
            )
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            at = tuple(getattr(error, "instance_path", ()))
            raise InvalidSchemaError(at, str(getattr(error, "message", error))) from None

    def accepts(self, value: Any) -> bool:
        try:
            return self._compiled.is_valid(value)
        except ValueError:
            return False

    def violations(self, value: Any) -> list[Violation]:
        """Every problem at once."""
        if self.accepts(value):
            return []
        try:
            errors = list(self._compiled.iter_errors(value))
        except ValueError as error:  # not JSON at all, such as a lone surrogate
            return [Violation((), "json", f"{self._whole} is not valid JSON data: {error}.")]
        return list(dict.fromkeys(found for error in errors for found in self._explain(error)))

    def _explain(self, error: jsonschema_rs.ValidationError) -> Iterator[Violation]:
        at, keyword, value = tuple(error.instance_path), error.kind.name, error.instance
        facts = error.kind.as_dict()
        fact: Any = next(iter(facts.values()), None)
        if keyword == "required":
            at = (*at, fact)
            yield Violation(at, keyword, f"`{dotted(at)}` is required.{self._about(error, fact)}")
        elif keyword in ("additionalProperties", "unevaluatedProperties"):
            known = list(properties(self._owner(error)))
            for name in fact:
                advice = did_you_mean(name, known) or (
                    f" The known names are {listing(known, most=20)}." if known else ""
                )
                message = f"`{shorten(dotted((*at, name)))}` is not known.{advice}"
                yield Violation((*at, name), keyword, message)
        elif keyword in ("anyOf", "oneOf") and fact and all(fact):
            yield from self._explain_union(error, fact)
        elif keyword[3:] in _SIZES and isinstance(value, str | list | dict):
            size = plural(len(value), _SIZES[keyword[3:]])
            bound = "at least" if keyword.startswith("min") else "at most"
            yield Violation(
                at, keyword, f"{self._name(at)} has {size}; it must have {bound} {fact:,}."
            )
        elif wanted := _wanted(keyword, fact, value):
            yield Violation(at, keyword, f"{self._name(at)} was {show(value)}; it must be {wanted}")
        else:
            yield Violation(at, keyword, f"{self._name(at)}: {shorten(error.message, 200)}.")

    def _explain_union(
        self, error: jsonschema_rs.ValidationError, branches: list[list[Any]]
    ) -> Iterator[Violation]:
        """Speak of the branch that the value came nearest to."""
        at = tuple(error.instance_path)

        def here(branch: list[Any], *keywords: str) -> list[Any]:
            return [e for e in branch if e.kind.name in keywords and tuple(e.instance_path) == at]

        near = [branch for branch in branches if not here(branch, "type")]
        if not near:
            types = [name for branch in branches for name in here(branch, "type")[0].kind.types]
            keyword, fact = "type", list(dict.fromkeys(types))
        elif all(here(branch, "const", "enum") for branch in near):
            kinds = [here(branch, "const", "enum")[0].kind for branch in near]
            keyword = "enum"
            fact = [
                v for k in kinds for v in (k.options if k.name == "enum" else [k.expected_value])
            ]
        else:
            for inner in min(near, key=len):
                yield from self._explain(inner)
            return
        wanted = _wanted(keyword, fact, error.instance)
        yield Violation(
            at, keyword, f"{self._name(at)} was {show(error.instance)}; it must be {wanted}"
        )

    def _owner(self, error: jsonschema_rs.ValidationError) -> Schema:
        """The schema that holds the keyword that failed."""
        node: Any = self.schema
        try:
            for key in error.schema_path[:-1]:
                node = node[str(key) if isinstance(node, dict) else key]
        except (LookupError, TypeError):
            return {}
        return node if isinstance(node, dict) else {}

    def _about(self, error: jsonschema_rs.ValidationError, name: str) -> str:
        _, schema = flatten(self.schema, properties(self._owner(error)).get(name))
        if isinstance(schema.get("enum"), list):
            return f" It must be {_wanted('enum', schema['enum'], None)}"
        about = schema.get("description")
        return f" It is: {shorten(about, 160)}" if isinstance(about, str) and about else ""

    def _name(self, at: Pointer) -> str:
        return f"`{shorten(dotted(at))}`" if at else self._whole


def _wanted(keyword: str, fact: Any, value: Any) -> str | None:
    if keyword == "type":
        articles = {"null": "", "integer": "an ", "object": "an ", "array": "an "}
        return listing((articles.get(name, "a ") + name for name in fact), "or") + "."
    if keyword == "enum":
        close = isinstance(value, str) and nearest(value, (o for o in fact if isinstance(o, str)))
        options = listing(map(show, fact), "or", most=30)
        return f"one of {options}." + (f" Did you mean {show(close)}?" if close else "")
    if keyword == "const":
        return f"{show(fact)}."
    if keyword == "format":
        return f"a valid {fact}" + (f", such as {_FORMATS[fact]}." if fact in _FORMATS else ".")
    return _BOUNDS[keyword].format(fact) + "." if keyword in _BOUNDS else None


def dotted(at: Pointer) -> str:
    """`tasks[2].prompt`."""
    return "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in at).removeprefix(
        "."
    )


def refuse(document: Document, problems: list[tuple[Pointer, str]], code: str, fix: str) -> None:
    """Raise one error that lists every problem of a user's file with its line, if there is any."""
    if problems:
        by_line = sorted((document.line(at), message) for at, message in problems)
        lines = [f"{document.name}:{line}: {message}" for line, message in by_line[:50]]
        more = [f"... and {len(by_line) - 50:,} more."] if len(by_line) > 50 else []
        raise ToolhoneError(code, "\n".join(lines + more), fix)


def require_valid(document: Document, schema: Schema, code: str, fix: str) -> None:
    violations = Validator(schema, whole="The file").violations(document.data)
    refuse(document, [(found.at, found.message) for found in violations], code, fix)


LATEST = "https://json-schema.org/draft/2020-12/schema"

_DIALECTS = {
    "json-schema.org/schema": LATEST,
    **{
        uri.partition("://")[2]: uri
        for uri in (
            LATEST,
            "https://json-schema.org/draft/2019-09/schema",
            "http://json-schema.org/draft-07/schema",
            "http://json-schema.org/draft-06/schema",
            "http://json-schema.org/draft-04/schema",
        )
    },
}


def dialect_of(schema: Schema) -> str | None:
    """The declared dialect, 2020-12 if none is declared, or None for one that is not known."""
    declared = schema.get("$schema")
    if not isinstance(declared, str):
        return LATEST
    return _DIALECTS.get(declared.partition("://")[2].rstrip("#"))


def schema_violations(schema: Schema, dialect: str) -> list[Violation]:
    return _metaschema(dialect).violations(schema)


@cache
def _metaschema(dialect: str) -> Validator:
    return Validator({"$schema": dialect, "$ref": dialect}, whole="The schema")
