from collections.abc import Iterator

from toolhone.checks.budgets.ceilings import ceilings
from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.BUDGET, Severity.ERROR)
def over_budget(corpus: Corpus) -> Iterator[Problem]:
    """A file, a tool list, a load set or the corpus is over its declared ceiling.

    Context grows a paragraph at a time, and no one change looks like the one that cost too much. A
    load set is held to its ceiling at its most.

    Fix: Cut it, or move detail to a file that is loaded only when needed. If the growth is meant,
    --init-budget raises the ceiling.
    """
    for ceiling in corpus.derive(ceilings):
        for size in ceiling.sizes:
            if size.tokens > ceiling.limit:
                yield Problem(
                    subject=size.subject,
                    at=size.at,
                    message=f"{size.what} has {size.tokens:,} tokens, which is "
                    f"{size.tokens - ceiling.limit:,} over its ceiling of {ceiling.limit:,}.",
                    parts=[ceiling.name],
                    evidence={"tokens": size.tokens, "ceiling": ceiling.limit},
                )
