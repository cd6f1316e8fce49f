from collections.abc import Iterator

from toolhone.checks.targets import limits
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

HEAVY = 1_000  # tokens; about five ordinary tools
VERY_HEAVY = 2_500


@rule(Category.BUDGET, Severity.WARNING, step="trim the definition")
def heavy_tool(tool: ToolSpec) -> Iterator[Problem]:
    """One tool's definition costs as much as many ordinary ones.

    It is sent with every request, whether or not the tool is used. Over 1,000 tokens is a hint,
    and over 2,500 a warning.

    Fix: Cut repeated text and rarely used options, and let a lookup give long lists of values.
    """
    # A description that is too long has its own rule.
    if tool.tokens > HEAVY and len(tool.description) <= limits("characters kept")["claude-code"]:
        sizes = {f"`{p.name}`": len(str(p.schema)) for p in tool.parameters()}
        sizes["the description"] = len(tool.description)
        largest = max(sizes, key=sizes.__getitem__)
        yield Problem(
            message=f"It costs {tool.tokens:,} tokens on every request.",
            fix=f"Trim its largest part, {largest}: cut repeats and rarely used options.",
            severity=None if tool.tokens > VERY_HEAVY else Severity.HINT,
            evidence={"tokens": tool.tokens},
        )
