from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural
from toolhone.trace.counts import OVERSIZED
from toolhone.trace.stats import Stats


@rule(Category.RESULTS, Severity.WARNING, step="bound the result")
def large_results_in_use(stats: Stats) -> Iterator[Problem]:
    """A tool or script returned more than 10,000 tokens at once in real use.

    A result stays in the context, so every later request of the run pays for it again. Some
    clients cut it off instead.

    Fix: Page or filter the result, return fewer fields by default, and say how to get the rest.
    """
    later_requests = max(stats.requests / max(stats.outcomes.runs, 1) / 2, 1)
    for tool in stats.own_tools + stats.own_commands:
        if tool.oversized:
            tokens, run, step = tool.largest
            yield Problem(
                subject=tool.name,
                message=f"{tool.oversized:,} of {plural(tool.counts.results, 'result')} passed "
                f"{OVERSIZED:,} tokens; the largest had about {tokens:,}.",
                evidence={
                    "cost_tokens": round(tool.excess_tokens * later_requests),
                    "run": run,
                    "step": step,
                },
            )
