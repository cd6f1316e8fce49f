from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import refusers
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.PORTABILITY, Severity.WARNING)
def object_without_properties(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """An input schema has no `properties`.

    MCP allows that for a tool with no arguments, but OpenAI answers "object schema missing
    properties" and refuses the whole request.

    Fix: Add "properties": {}.
    """
    schema = tool.input_schema
    is_borrowed = not schema.keys().isdisjoint(("$ref", "anyOf", "oneOf", "allOf"))
    if schema.get("type") == "object" and "properties" not in schema and not is_borrowed:
        who = refusers(corpus, "needs properties")
        # It does no harm in a definition that is written for another provider.
        if who.chosen or tool.origin.shape in ("mcp", "openai"):
            yield Problem(
                at=("inputSchema",),
                message=f"{who} an input schema with no `properties`.",
                severity=who.severity,
                edit={"schema": {**schema, "properties": {}}},
            )
