from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    Place,
    manuals,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.LINKS, Severity.HINT)
def script_not_checked(corpus: Corpus) -> Iterator[Problem]:
    """The commands that run a script could not be checked in full.

    Only argparse, click and typer are read, and only arguments whose names stand in the code. For
    other scripts a flag or subcommand is reported if it occurs nowhere in the code.

    Fix: Declare the arguments with argparse, click or typer, or try the commands by hand.
    """
    for skill, manual in corpus.derive(manuals).items():
        unread: dict[str, Place] = {}
        for place, call, script, *_ in manual.uses:
            if script and call.arguments and not (script.parser and script.parser.is_whole):
                unread.setdefault(script.name, place)
        if unread:
            names = listing((f"`{name}`" for name in unread), "or", most=4)
            yield Problem(
                subject=skill,
                at=next(iter(unread.values())).location,
                message=f"Not all the arguments of {names} could be read, so their use was not "
                "fully checked.",
                parts=unread,
            )
