"""Check a schema against the dialect of JSON Schema that it is written in."""

from functools import cache

from toolhone.core.parameters import Schema
from toolhone.core.validation import Validator, Violation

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
