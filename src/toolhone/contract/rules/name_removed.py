from collections.abc import Iterator

from toolhone.contract.pairs import Pair
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.NAMING, Severity.ERROR)
def name_removed(pair: Pair) -> Iterator[Problem]:
    """A tool or a skill was removed or renamed.

    Prompts, skills, scripts and clients' allow-lists name it, and nothing tells them that it went.

    Fix: Keep the old name for a release, with a description that names what replaces it.
    """
    old, new = pair.old, pair.new
    if old and not new:
        yield Problem(message=f"The {old.kind} was removed. Whatever names it fails.")
    elif old and new and old.spec.name != new.spec.name:
        name = new.spec.name
        yield Problem(
            message=f"It was renamed to `{name}`. Whatever uses the old name fails.", related=[name]
        )
