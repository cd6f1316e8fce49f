from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import quoted
from toolhone.core.effects import worded_effect
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.EFFECTS, Severity.HINT, step="set readOnlyHint", basis=Basis.LEAD)
def unmarked_reads(corpus: Corpus) -> Iterator[Problem]:
    """A server's reading tools are not marked as read-only.

    MCP takes a tool with no hints to be destructive, so clients ask before each call and do not
    run such calls side by side.

    Fix: Set `"annotations": {"readOnlyHint": true}` on each tool that changes nothing.
    """
    for label, tools in corpus.lists.items():
        names = [
            tool.name
            for tool in tools
            if tool.origin.shape == "mcp"
            and tool.annotations.get("readOnlyHint") is None
            and worded_effect(tool) == "read"
        ]
        if names:
            message = f"There is no `readOnlyHint` on {quoted(names)}."
            yield Problem(subject=label, parts=names, message=message)
