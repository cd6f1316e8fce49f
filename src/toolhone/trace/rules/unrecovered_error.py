from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural, show
from toolhone.trace.stats import Stats


@rule(Category.ERRORS, Severity.WARNING, step="say what to do next")
def unrecovered_error(stats: Stats) -> Iterator[Problem]:
    """Agents get the same error again and again, and mostly do not recover from it.

    An error is the only teaching that a model gets during a run. If the tool or script never works
    after it, the message did not say what to change. Refused permissions, and errors in runs that
    passed anyway, are not held against it. It is a hint where agents seldom tried again, since
    turning to another tool may have been right.

    Fix: Make the error give the state, the cause and the call to make next, such as the values
    that would be accepted.
    """
    for tool in stats.own_tools + stats.own_commands:
        groups = [group for group in tool.errors.values() if group.is_dead_end]
        if tool.name in stats.all_commands and not groups:  # each wrong guess gets other words
            own = [group for group in tool.errors.values() if group.is_the_tools and group.stuck]
            stuck = sum(group.stuck for group in own)
            groups = own if stuck >= max(3, tool.counts.failures / 2) else []
        if groups:
            worst = max(groups, key=lambda group: group.stuck)
            errors, stuck = sum(g.count for g in groups), sum(g.stuck for g in groups)
            yield Problem(
                subject=tool.name,
                message=f"{plural(errors, 'call')} of {tool.counts.calls:,} failed with errors "
                f"such as {show(worst.example, 110)}. After {stuck:,} of them it never worked "
                "again in that run.",
                severity=None if sum(g.again for g in groups) >= 2 else Severity.HINT,
                evidence={
                    "cost_tokens": tool.cost_of(errors),
                    "run": worst.run,
                    "step": worst.step,
                },
            )
