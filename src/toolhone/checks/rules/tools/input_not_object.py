from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec


@rule(Category.SPEC, Severity.ERROR)
def input_not_object(tool: ToolSpec) -> Iterator[Problem]:
    """An input schema does not have "type": "object" at its root.

    Arguments are always an object. MCP and the providers require the schema to say so, also where
    a tool takes nothing.

    Fix: Write {"type": "object", "properties": {...}}, with each argument as a property.
    """
    schema = tool.definition.get("inputSchema")
    if schema is None or (schema == {} and tool.origin.shape in ("openai", "gemini")):
        return
    if not isinstance(schema, dict):
        yield Problem(at=("inputSchema",), message=f"The input schema is {show(schema)}.")
    elif "type" not in schema:
        yield Problem(at=("inputSchema",), message="The input schema has no `type`.")
    elif schema["type"] != "object":
        message = f'The input schema has the type {show(schema["type"])}, not "object".'
        yield Problem(at=("inputSchema", "type"), message=message)
