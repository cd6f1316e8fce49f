from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import dialect_of


@rule(Category.SPEC, Severity.WARNING)
def unknown_dialect(tool: ToolSpec) -> Iterator[Problem]:
    """A schema declares a dialect that is no published draft of JSON Schema.

    A client that does not support a dialect must give an error. The schema could not be checked
    here either.

    Fix: Remove `$schema`, which then means 2020-12.
    """
    for key, schema in (("inputSchema", tool.input_schema), ("outputSchema", tool.output_schema)):
        if schema and not dialect_of(schema):
            message = f"`{key}` declares the dialect {show(schema['$schema'])}."
            yield Problem(at=(key, "$schema"), message=message)
