from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.trace.stats import Stats

_LEAST, _LEAST_SHARE = 3, 0.8


@rule(Category.GRANULARITY, Severity.WARNING, step="merge the chain")
def feeds_next_call(stats: Stats) -> Iterator[Problem]:
    """A tool returns little but an id, which nearly always goes straight into the same next call.

    The model is used as a wire between two tools. That costs a request, and an id can be copied
    wrongly.

    Fix: Offer one tool that does both steps, or let the second take what the first takes.
    """
    for tool in stats.own_tools:
        answered = tool.counts.results - tool.counts.errors
        for (follower, parameter), count in tool.feeds.most_common(1):
            if count >= max(_LEAST, _LEAST_SHARE * answered):
                run, step = tool.feed_example[follower, parameter]
                yield Problem(
                    subject=tool.name,
                    related=[follower],
                    message=f"{count:,} of {answered:,} results went straight into "
                    f"`{parameter}` of {follower}.",
                    evidence={"cost_tokens": tool.cost_of(count), "run": run, "step": step},
                )
