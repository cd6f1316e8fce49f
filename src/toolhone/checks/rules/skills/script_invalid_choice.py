from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    found_mistakes,
    instead,
    problem,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, shorten


@rule(Category.LINKS, Severity.WARNING)
def script_invalid_choice(corpus: Corpus) -> Iterator[Problem]:
    """A skill's page gives one of its scripts a value that is not among the argument's choices.

    The agent runs the command as it is written, and gets a usage error.

    Fix: Use one of the choices, or add the value to them.
    """
    for name, mistakes, places in found_mistakes(corpus, "choice"):
        refused = listing((f"`{shorten(m.word)}` for `{m.flag}`" for m in mistakes), "or")
        message = f"`{name}` does not take {refused}."
        yield problem(message, instead(mistakes), (each.flag for each in mistakes), places)
