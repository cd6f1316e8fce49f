from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    found_mistakes,
    named,
    problem,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.LINKS, Severity.WARNING)
def script_wrong_arguments(corpus: Corpus) -> Iterator[Problem]:
    """A command in a skill's page lacks an argument that its script requires, or has one too many.

    The agent runs the command as it is written, and gets a usage error. A command that a sentence
    only mentions does not count, nor does one with `...` or `[options]`.

    Fix: Complete the command, or write `...` where it is shortened on purpose.
    """
    for name, mistakes, places in found_mistakes(corpus, "missing"):
        words = [each.word for each in mistakes]
        message = f"`{name}` is run without {listing(words)}, which it requires."
        yield problem(message, "", (word.strip("`") for word in words), places)
    for name, mistakes, places in found_mistakes(corpus, "surplus"):
        message = f"`{name}` has no positional argument left for {named(mistakes)}."
        flags = listing(f"`{flag}`" for flag in mistakes[0].known if len(flag) > 2)
        fix = (
            f"Remove it, or put its flag before it. The flags are {flags}."
            if flags
            else "Remove it."
        )
        yield problem(message, fix, (each.word for each in mistakes), places)
