from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_MANY = 5


@rule(Category.SCHEMA, Severity.WARNING, step="describe the parameters")
def undescribed_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter has no description.

    A good name says what a value is, but not where it comes from, what it looks like or what
    leaving it out does. Fewer than five in one tool is only a hint.

    Fix: Describe each parameter in a sentence, with an example.
    """
    fields = reading(tool, corpus).top
    if bare := [field for field in fields if field.is_bare and not field.has("properties")]:
        # A switch is often clear from its name.
        is_many = sum(not field.is_a("boolean") for field in bare) >= _MANY
        yield fault_of(
            bare,
            "has no description.",
            "have no description.",
            severity=None if is_many and len(bare) * 2 > len(fields) else Severity.HINT,
        )
