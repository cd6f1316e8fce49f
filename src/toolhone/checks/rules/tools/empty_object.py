from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import properties
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="declare the object's keys")
def empty_object(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """An object parameter accepts only `{}`.

    It declares no keys and forbids all others, so whatever a model puts in it is refused or
    dropped. Zod's `z.object({})` comes out this way.

    Fix: Declare its keys under `properties`, or allow any with "additionalProperties": true.
    """
    closed = [
        field
        for field in reading(tool, corpus).fields
        if field.value.get("additionalProperties") is False
        and not properties(field.value)
        and not field.has("patternProperties", "anyOf", "oneOf", "allOf")
    ]
    if closed:
        yield fault_of(
            closed,
            "has no keys and forbids all others, so it accepts only {}.",
            "have no keys and forbid all others, so they accept only {}.",
        )
