from collections import Counter
from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.trace.stats import Stats

_LEAST, _LEAST_SHARE = 3, 0.1


@rule(Category.SCHEMA, Severity.WARNING, step="give its format and an example")
def often_wrong_parameter(stats: Stats) -> Iterator[Problem]:
    """One parameter is behind errors in a tenth or more of a tool's calls.

    A parameter is held at fault when the error names it or quotes its value, or when changing it
    alone made the next call succeed. The model is guessing at something that the schema could say.

    Fix: Say in its description what makes a value valid, and how to find it or work it out.
    """
    for tool in stats.own_tools:
        # One cause is one finding, and `unrecovered-error` has the dead ends.
        groups = [group for group in tool.errors.values() if not group.is_dead_end]
        for name, count in sum((group.parameters for group in groups), Counter()).items():
            if count >= max(_LEAST, _LEAST_SHARE * tool.counts.calls):
                group = max(groups, key=lambda group: group.parameters[name])
                yield Problem(
                    subject=tool.name,
                    parts=[name],
                    message=f"`{name}` was at fault in at least {count:,} of "
                    f"{tool.counts.calls:,} calls, as in {show(group.example, 110)}.",
                    evidence={
                        "cost_tokens": tool.cost_of(count),
                        "run": group.run,
                        "step": group.step,
                    },
                )
