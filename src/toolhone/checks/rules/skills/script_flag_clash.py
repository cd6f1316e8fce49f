from collections import defaultdict
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.commands import (
    manuals,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.scripts.shell import base_name


@rule(Category.NAMING, Severity.HINT)
def script_flag_clash(corpus: Corpus) -> Iterator[Problem]:
    """One flag means different things in two scripts of a skill.

    An agent that has learnt the flag from one script uses it the same way with the other. Here a
    short flag stands for two long ones, or a flag takes a value in one script and none in another.

    Fix: Give the flag one meaning in all the scripts.
    """
    for skill, manual in corpus.derive(manuals).items():
        meanings: dict[str, dict[str, str]] = defaultdict(dict)
        for script in manual.used:
            for argument in script.arguments:
                takes = "takes no value" if argument.most == 0 else "takes a value"
                for flag in argument.flags if len(argument.label) > 2 else ():
                    meaning = takes if len(flag) > 2 else f"is `{argument.label}`"
                    meanings[flag].setdefault(meaning, base_name(script.name))
        clashes = {flag: found for flag, found in meanings.items() if len({*found.values()}) > 1}
        if clashes:
            told = [
                f"`{flag}` {listing(f'{meaning} in {name}' for meaning, name in found.items())}."
                for flag, found in list(clashes.items())[:3]
            ]
            more = f" {len(clashes) - 3} more flags differ." if len(clashes) > 3 else ""
            yield Problem(subject=skill, message=" ".join(told) + more, parts=clashes)
