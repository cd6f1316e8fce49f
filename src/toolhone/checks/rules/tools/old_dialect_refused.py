from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import refusers
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import LATEST, dialect_of, dotted, schema_violations


@rule(Category.PORTABILITY, Severity.WARNING)
def old_dialect_refused(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A schema is valid in the older dialect that it declares, but not in 2020-12.

    Anthropic reads every schema as 2020-12, whatever `$schema` says.

    Fix: Write a tuple with `prefixItems` and `items`, and give `exclusiveMinimum` a number.
    """
    schema, dialect = tool.input_schema, dialect_of(tool.input_schema)
    if dialect is None or dialect == LATEST:
        return
    if (found := schema_violations(schema, LATEST)) and not schema_violations(schema, dialect):
        who = refusers(corpus, "needs 2020-12")
        yield Problem(
            at=("inputSchema", *found[0].at),
            message=f"{who} `{dotted(found[0].at)}`, which is not valid in JSON Schema 2020-12.",
            severity=who.severity,
        )
