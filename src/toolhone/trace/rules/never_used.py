from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural
from toolhone.trace.stats import Stats
from toolhone.trace.vocabulary import is_named


@rule(Category.BUDGET, Severity.HINT, step="hide it")
def never_used(stats: Stats) -> Iterator[Problem]:
    """A tool that `--tools` lists was never called.

    Its definition is sent with every request all the same. It is a hint, since these runs may
    simply have had no need of it.

    Fix: Remove it or hide it with an overlay. If it should have been used, say in its description
    when.
    """
    for tool in [] if stats.unread_calls else stats.offered:
        if not any(is_named(name, tool.name) for name in stats.all_tools):
            yield Problem(
                subject=tool,
                message=f"It costs {tool.tokens:,} tokens on every request, and was not called in "
                f"{plural(stats.outcomes.runs, 'run')}.",
                evidence={"cost_tokens": tool.tokens * stats.requests},
            )
