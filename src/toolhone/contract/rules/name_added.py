from collections.abc import Iterator

from toolhone.contract.pairs import Pair
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.NAMING, Severity.HINT)
def name_added(pair: Pair) -> Iterator[Problem]:
    """A tool or a skill was added.

    It breaks nobody, but it costs tokens and may draw requests away from another.

    Fix: Check that its description says when to use it.
    """
    if pair.new and not pair.old:
        yield Problem(message=f"The {pair.new.kind} is new, and has {pair.tokens:,} tokens.")
