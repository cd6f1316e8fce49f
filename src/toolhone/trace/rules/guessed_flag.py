from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, plural
from toolhone.trace.stats import Stats

_LEAST = 2


@rule(Category.SCHEMA, Severity.WARNING, step="document its flags")
def guessed_flag(stats: Stats) -> Iterator[Problem]:
    """Agents keep giving a script flags that it does not have.

    Either the skill's pages name a flag that is gone, or they do not show the right one. Each
    guess costs a request.

    Fix: Show the whole command in the skill's page, or accept the name that agents expect.
    """
    for command in stats.own_commands:
        if (count := command.unknown_flags.total()) >= _LEAST:
            flags = command.unknown_flags.most_common()
            given = listing(f"`{flag}` ({plural(n, 'time')})" for flag, n in flags)
            run, step = command.flag_example
            yield Problem(
                subject=command.name,
                parts=[flag for flag, _ in flags],
                message=f"Agents gave it flags that it does not have: {given}.",
                evidence={"cost_tokens": command.cost_of(count), "run": run, "step": step},
            )
