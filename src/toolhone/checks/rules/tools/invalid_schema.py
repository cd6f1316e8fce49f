from collections.abc import Iterator
from functools import reduce
from operator import getitem
from typing import Any

from toolhone.checks.places import schema_path, schema_place
from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import nearest, show
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import Violation, dialect_of, dotted, schema_violations

_TYPES = ("string", "integer", "number", "boolean", "object", "array", "null")
_FROM_LANGUAGES = {
    "str": "string", "text": "string", "int": "integer", "long": "integer", "float": "number",
    "double": "number", "decimal": "number", "bool": "boolean", "dict": "object", "map": "object",
    "list": "array", "tuple": "array",
}  # fmt: skip


@rule(Category.SPEC, Severity.ERROR)
def invalid_schema(tool: ToolSpec) -> Iterator[Problem]:
    """A schema is not valid JSON Schema.

    It is checked against the dialect that it declares, or 2020-12 where it declares none.
    Providers refuse the whole request, and often name only the tool's index.

    Fix: Give that keyword a value of the kind that JSON Schema defines for it.
    """
    for key, schema in (("inputSchema", tool.input_schema), ("outputSchema", tool.output_schema)):
        if schema and (dialect := dialect_of(schema)):
            by_place = {found.at: found for found in reversed(schema_violations(schema, dialect))}
            for violation in reversed(by_place.values()):
                # The root's type is another rule's.
                if (at := (key, *violation.at)) != ("inputSchema", "type"):
                    yield _problem(at, violation, _value_at(tool.definition, at))


def _value_at(value: Any, at: Pointer) -> Any:
    try:
        return reduce(getitem, at, value)
    except (LookupError, TypeError):  # a keyword that is needed, and absent
        return ...


def _problem(at: Pointer, violation: Violation, value: Any) -> Problem:
    place, path, keyword = schema_place(at[:-1]), schema_path(at[:-1]), at[-1]
    message = f'{place} has "{keyword}": {show(value)}, which is not JSON Schema.'
    fix = ""
    if len(at) == 1:  # the whole schema is not JSON, as when a string holds half a character
        message = violation.message
        fix = "Write each string as valid Unicode, and each value as JSON."
    elif at[-2] == "properties":
        message = f"{schema_place(at)} is {show(value)}, where a schema belongs."
        fix, path = 'Write it as an object, such as {"type": "string"}.', schema_path(at)
    elif keyword == "required" and isinstance(value, bool):
        fix = "Remove it. A required property is named in the `required` list of its parent."
    elif keyword == "type" and isinstance(value, str):
        meant = _FROM_LANGUAGES.get(value.lower()) or nearest(value, _TYPES, 0.75)
        fix = f'Write "{meant}".' if meant else f"Use one of {', '.join(_TYPES)}."
    elif keyword == "items" and isinstance(value, list):
        fix = "Give one schema for all items, or use `prefixItems` for a tuple."
    elif keyword in ("exclusiveMinimum", "exclusiveMaximum") and isinstance(value, bool):
        fix = f"Give `{keyword}` the bound itself. The boolean form is OpenAPI 3.0's."
    elif value is None:
        fix = "Leave the keyword out where it has no value."
    else:
        message = f"{schema_place(at[:1])} is not valid: {violation.message}"
    return Problem(at=at, message=message, fix=fix, parts=[path or dotted(at[1:])])
