from collections import Counter
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import ToolSpec

HEAVY = 10_000  # tokens
VERY_HEAVY = 20_000  # a tenth of a context of 200,000


@rule(Category.BUDGET, Severity.WARNING)
def heavy_list(corpus: Corpus) -> Iterator[Problem]:
    """The tools together take a large share of the context before any work is done.

    Definitions and server instructions are sent with every request, and models choose worse among
    many tools. Over 10,000 tokens is a hint, and over 20,000 a warning. Tools marked
    `defer_loading` are not counted.

    Fix: Load fewer tools at once: merge families, offer toolsets that are switched on by need, or
    put the list behind tool search.
    """
    loaded = [tool for tool in corpus.tools if not _is_deferred(tool)]
    total = sum(tool.tokens for tool in loaded)
    total += sum(count_tokens(server.instructions) for server in corpus.servers)
    if total > HEAVY and len(loaded) > 1:
        costs: Counter[str] = Counter()
        for tool in loaded:
            costs[tool.origin.label] += tool.tokens
        label = max(costs, key=costs.__getitem__)
        if len(costs) == 1:
            costs = Counter({tool.name: tool.tokens for tool in loaded})
        top = listing(f"{name} ({tokens:,})" for name, tokens in costs.most_common(3))
        yield Problem(
            subject=label,
            message=f"{len(loaded):,} tools cost {total:,} tokens on every request. "
            f"The largest are {top}.",
            severity=None if total > VERY_HEAVY else Severity.HINT,
            evidence={"tokens": total},
        )


def _is_deferred(tool: ToolSpec) -> bool:
    written = tool.origin.entry or tool.definition
    return isinstance(written, dict) and written.get("defer_loading") is True
