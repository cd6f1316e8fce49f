from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    found_mistakes,
    instead,
    named,
    problem,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.LINKS, Severity.WARNING)
def script_unknown_subcommand(corpus: Corpus) -> Iterator[Problem]:
    """A skill's page gives one of its scripts a subcommand that the script does not have.

    The agent runs the command as it is written, and gets a usage error.

    Fix: Correct the page, or add the subcommand to the script.
    """
    for name, mistakes, places in found_mistakes(corpus, "subcommand"):
        message = f"`{name}` has no subcommand {named(mistakes)}."
        yield problem(message, instead(mistakes), (each.word for each in mistakes), places)
