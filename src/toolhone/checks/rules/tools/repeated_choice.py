from collections import Counter
from collections.abc import Iterator

from toolhone.checks.places import schema_path, schema_place
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="list each value once")
def repeated_choice(tool: ToolSpec) -> Iterator[Problem]:
    """An `enum` has the same value twice.

    Some validators refuse such a schema, and the second was often meant to be another value.

    Fix: Remove the repeat, or write the value that was meant.
    """
    for at, schema in tool.subschemas:
        if isinstance(values := schema.get("enum"), list):
            counts = Counter(value for value in values if isinstance(value, str))
            if twice := [value for value, count in counts.items() if count > 1]:
                yield Problem(
                    at=(*at, "enum"),
                    parts=[schema_path(at)],
                    message=f"{schema_place(at)} repeats {quoted(twice)} in its `enum`.",
                    fix=f"List {quoted(twice)} once.",
                )
