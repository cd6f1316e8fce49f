from collections.abc import Iterable

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.SPEC, Severity.ERROR)
def not_reviewed(corpus: Corpus) -> Iterable[Problem]:
    """A review is required, and a tool or skill is new or has changed since the last one.

    It is reported only with `--require-review`, or `require_review = true` under `[check]`.

    Fix: Run `toolhone review` on the same source, and commit toolhone-review.json.
    """
    return ()  # the review package reports it, when it repeats a stored review
