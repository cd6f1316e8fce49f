from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt

BUDGET = 25_000


@rule(Category.RESULTS, Severity.WARNING, step="cut or page the result")
def result_over_budget(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A result is over 25,000 tokens.

    Clients refuse or cut such a result where they please, and one that gets through crowds out
    the rest of the task.

    Fix: Return the start, the full size and a way to read on. `toolhone serve` adds that.
    """
    meta = tool.definition.get("_meta")
    meta = meta if isinstance(meta, dict) else {}
    asked = meta.get("anthropic/maxResultSizeChars")
    longest = max(attempts, key=lambda attempt: len(attempt.text))
    if meta.get("toolhone/unbounded") or (isinstance(asked, int) and len(longest.text) <= asked):
        return  # it says that the whole answer matters
    if (tokens := count_tokens(longest.text)) > BUDGET:
        yield longest.problem(f"it returned {tokens:,} tokens.", tokens=tokens, answer="")
