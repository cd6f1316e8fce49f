from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural
from toolhone.trace.stats import Stats

_LEAST_CALLS = 5


@rule(Category.GRANULARITY, Severity.WARNING, step="add a batch form")
def called_in_a_loop(stats: Stats) -> Iterator[Problem]:
    """A tool is called three or more times in a row, with one id changed each time.

    Each call can cost a request that reads the whole context, and each is a chance to drop an item.
    Fewer than three loops are a hint, since one unusual request can cause them.

    Fix: Let the parameter take a list, or return these records from the call that gave their ids.
    """
    for tool in stats.own_tools:
        for name, calls in tool.streak_calls.most_common(1):
            # Calls that were made side by side cost no further request.
            if calls >= max(_LEAST_CALLS, tool.counts.calls / 3) and tool.streak_requests[name]:
                streaks = tool.streaks[name]
                run, step = tool.streak_example[name]
                yield Problem(
                    subject=tool.name,
                    parts=[name],
                    message=f"{calls:,} of {tool.counts.calls:,} calls came in "
                    f"{plural(streaks, 'loop')} over `{name}`.",
                    fix=f"Let `{name}` take a list, so that one call replaces each loop.",
                    severity=None if streaks >= 3 else Severity.HINT,
                    evidence={
                        "cost_tokens": tool.cost_of(tool.streak_requests[name]),
                        "run": run,
                        "step": step,
                    },
                )
