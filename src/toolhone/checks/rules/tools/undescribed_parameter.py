from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._kinds import fields_of
from toolhone.checks.wording.reading import fault_of
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.HINT, step="describe the parameters")
def undescribed_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter has no description.

    A good name says what a value is, but not where it comes from, what it looks like or what
    leaving it out does.

    Fix: Describe each parameter in a sentence, with an example.
    """
    fields = fields_of("other", tool, corpus)
    if bare := [f for f in fields if not f.is_explained and not f.parameter.is_nested]:
        yield fault_of(bare, "has no description.", "have no description.")
