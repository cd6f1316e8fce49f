from collections.abc import Iterator

from toolhone.checks.budgets.project import Project
from toolhone.checks.budgets.schemas import stray_schemas
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.BUDGET, Severity.WARNING)
def schema_outside_owner(corpus: Corpus) -> Iterator[Problem]:
    """A schema is defined outside the file that is declared to own it.

    When a field changes the copy is forgotten, and the agent follows whichever it read last. A code
    block or table is a copy if it declares the name, or lists three quarters of the fields.

    Fix: Link to the owner instead, or put its key under `[budget.accepted]` with a reason.
    """
    project = corpus.derive(Project)
    for stray in corpus.derive(stray_schemas):
        shape = stray.shape
        if shape.key not in project.settings.accepted:
            yield Problem(
                subject=shape.text.subject,
                at=shape.text.locate(shape.line),
                message=f"{project.name(shape.text.path)} defines `{stray.name}` again, which "
                f"{stray.owner} owns (key {shape.key}).",
                evidence={"keys": [shape.key]},
            )
