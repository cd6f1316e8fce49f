from collections.abc import Iterator

from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import properties
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_WHO = "MCP clients of revision 2025-11-25 and earlier refuse"


@rule(Category.PORTABILITY, Severity.WARNING)
def old_clients_refuse(tool: ToolSpec) -> Iterator[Problem]:
    """A schema is allowed by MCP only since revision 2026-07-28.

    Earlier revisions need every top-level property to be an object, and an output schema to
    describe an object. Their clients validate the list, and lose all of it.

    Fix: Give each property a typed schema, and wrap a result that is no object in one.
    """
    if tool.origin.shape != "mcp":
        return
    if bare := [n for n, schema in properties(tool.input_schema).items() if schema is True]:
        yield Problem(
            at=("inputSchema", "properties", bare[0]),
            message=f"{_WHO} `true` as the schema of {quoted(bare)}.",
            parts=bare,
        )
    if tool.output_schema and tool.output_schema.get("type") != "object":
        yield Problem(at=("outputSchema",), message=f"{_WHO} an output that is not an object.")
