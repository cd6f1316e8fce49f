import re
from collections.abc import Iterator

from toolhone.checks.places import schema_path
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import declared_types
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_KEY = "x-mcp-header"


@rule(Category.SPEC, Severity.ERROR)
def invalid_header_parameter(tool: ToolSpec) -> Iterator[Problem]:
    """An `x-mcp-header` breaks the rules for mirroring a parameter into an HTTP header.

    HTTP clients must drop such a tool from the list.

    Fix: Use it only on strings, integers and booleans that are outside any array, union or
    `$defs`, each with its own valid header name.
    """
    taken: set[str] = set()
    for at, schema in tool.subschemas:
        if _KEY not in schema:
            continue
        header = schema[_KEY]
        if not isinstance(header, str) or not re.fullmatch(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+", header):
            fault = "is not a valid header name"
        elif len(at) < 3 or set(at[1::2]) != {"properties"}:
            fault = "is not reached through `properties` alone"
        elif header.lower() in taken:
            fault = "is used twice"
        elif declared_types(schema) - {"string", "integer", "boolean", "null"}:
            fault = f"is on a parameter of type {show(schema['type'])}"
        else:
            taken.add(header.lower())
            continue
        path = schema_path(at)
        message = f"The header {show(header)} of `{path}` {fault}."
        yield Problem(at=(*at, _KEY), message=message, parts=[path])
