from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.trace.stats import Stats

_LEAST, _LEAST_SHARE = 3, 0.5


@rule(Category.RESULTS, Severity.WARNING, step="print less")
def output_keeps_being_cut(stats: Stats) -> Iterator[Problem]:
    """Agents keep piping a script's output through `head`, `tail` or `grep`.

    They do that when it is too long. They may cut off the line that matters, and the pipe hides
    the script's exit code.

    Fix: Print a short summary by default, with the outcome last, and put the rest behind a flag
    or in a file.
    """
    for command in stats.own_commands:
        count, calls = command.filters.total(), command.counts.calls
        if count >= max(_LEAST, _LEAST_SHARE * calls):
            programs = listing((f"`{name}`" for name, _ in command.filters.most_common()), "or")
            run, step = command.filter_example
            yield Problem(
                subject=command.name,
                message=f"{count:,} of {calls:,} calls piped its output through {programs}.",
                evidence={"cost_tokens": command.counts.result_tokens, "run": run, "step": step},
            )
