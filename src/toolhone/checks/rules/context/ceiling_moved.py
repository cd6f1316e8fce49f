from collections.abc import Iterator

from toolhone.checks.budgets.ceilings import ceilings
from toolhone.checks.budgets.project import Project
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural


@rule(Category.BUDGET, Severity.ERROR)
def ceiling_moved(corpus: Corpus) -> Iterator[Problem]:
    """A ceiling differs from the baseline's, though the old one still passes.

    Ceilings are limits, not mirrors. One that follows every edit never stops anything. Raising one
    is an error, and lowering one a warning.

    Fix: Put the old ceiling back. If the new limit was decided on, write the baseline again.
    """
    for ceiling in corpus.derive(ceilings):
        record = corpus.old_budgets.get(ceiling.name)
        old = record.get("ceiling") if isinstance(record, dict) else None
        if isinstance(old, int) and ceiling.sizes and ceiling.largest <= old != ceiling.limit:
            at = corpus.derive(Project).locate(*ceiling.key)
            yield Problem(
                subject=at.path,
                at=at,
                message=f"`budget.{ceiling.name}` went from {old:,} to {ceiling.limit:,}, though "
                f"{plural(ceiling.largest, 'token')} fit the old ceiling.",
                parts=[ceiling.name],
                severity=None if ceiling.limit > old else Severity.WARNING,
            )
