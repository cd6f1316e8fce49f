from collections.abc import Iterator

from toolhone.checks.budgets.duplicates import duplicates
from toolhone.checks.budgets.project import Project
from toolhone.checks.budgets.schemas import stray_schemas
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.BUDGET, Severity.WARNING)
def stale_acceptance(corpus: Corpus) -> Iterator[Problem]:
    """An accepted duplicate is no longer there as it was.

    Its key comes from its content, so an edit reopens it under a new key, and the old entry accepts
    nothing.

    Fix: Remove the entry from `[budget.accepted]`.
    """
    project = corpus.derive(Project)
    if accepted := project.settings.accepted:
        keys = {duplicate.key for duplicate in corpus.derive(duplicates)}
        keys.update(stray.shape.key for stray in corpus.derive(stray_schemas))
        for key in accepted:
            if key not in keys:
                at = project.locate("accepted", key)
                message = f"No duplicate has the key {key} any more."
                yield Problem(subject=at.path, at=at, message=message, parts=[key])
