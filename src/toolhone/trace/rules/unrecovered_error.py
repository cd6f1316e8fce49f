from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural, show
from toolhone.trace.stats import Stats

_LEAST = 3


@rule(Category.ERRORS, Severity.WARNING, step="say what to do next")
def unrecovered_error(stats: Stats) -> Iterator[Problem]:
    """Agents get the same error again and again, and mostly do not recover from it.

    An error is the only teaching that a model gets during a run. If its next call of the tool
    fails too, or never comes, the message did not say what to change. Refusals by the user, a
    command's bare exit code, and errors in runs that passed anyway are not held against it.

    Fix: Make the error give the state, the cause and the call to make next, such as the values
    that would be accepted.
    """
    for tool in stats.tools:
        groups = [
            group
            for group in tool.errors.values()
            if group.count >= _LEAST and group.stuck >= group.count / 2 and group.is_the_tools
        ]
        if groups:
            worst = max(groups, key=lambda group: group.stuck)
            errors, recovered = sum(g.count for g in groups), sum(g.recovered for g in groups)
            yield Problem(
                subject=tool.name,
                message=f"{errors:,} of {plural(tool.counts.errors, 'error')} were of "
                f"{plural(len(groups), 'kind')} that agents mostly got stuck on, such as "
                f"{show(worst.example, 110)}. They recovered from {recovered:,}.",
                evidence={
                    "cost_tokens": tool.cost_of(errors),
                    "run": worst.run,
                    "step": worst.step,
                },
            )
