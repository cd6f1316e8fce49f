from collections.abc import Iterator

from toolhone.checks.budgets.load_sets import load_sets
from toolhone.checks.budgets.project import Project
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.BUDGET, Severity.ERROR)
def budget_uncovered(corpus: Corpus) -> Iterator[Problem]:
    """A file of the corpus is in no load set, and has no exemption.

    Either a route loads it, and then that route's figures are too low, or nothing does.

    Fix: Add it to the load set that reads it, or to `[budget.exempt]` with a reason.
    """
    project = corpus.derive(Project)
    if sets := corpus.derive(load_sets):
        covered = {text for each in sets for text in each.texts}
        covered.update(project.match_all(project.settings.exempt))
        for text in project.texts:
            if text not in covered:
                yield Problem(
                    subject=project.subject(text),
                    at=text.locate(),
                    message=f"{project.name(text.path)} is in no load set.",
                )
