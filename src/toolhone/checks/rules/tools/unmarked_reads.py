from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import is_script, quoted
from toolhone.core.effects import verbs_of, worded_effect
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.EFFECTS, Severity.WARNING, step="set readOnlyHint")
def unmarked_reads(corpus: Corpus) -> Iterator[Problem]:
    """A server's reading tools are not marked as read-only.

    MCP takes a tool with no hints to be destructive, so clients ask before each call and do not
    run such calls side by side. It is a lead where the list sets no hints at all.

    Fix: Set `"annotations": {"readOnlyHint": true}` on each tool that changes nothing.
    """
    for label, tools in corpus.lists.items():
        names = [
            tool.name
            for tool in tools
            if tool.origin.shape == "mcp"
            and not is_script(tool)
            and tool.annotations.get("readOnlyHint") is None
            and worded_effect(tool) == "read"
        ]
        if not names:
            continue
        message = f"There is no `readOnlyHint` on {quoted(names)}"
        sure = [tool for tool in tools if tool.name in names and _surely_reads(tool)]
        if sure and any(key.endswith("Hint") for tool in tools for key in tool.annotations):
            yield Problem(
                subject=sure[0],
                related=[tool.name for tool in sure[1:]],
                message=f"There is no `readOnlyHint` on {quoted(t.name for t in sure)}, "
                "though the list sets hints.",
            )
        else:
            yield Problem(subject=label, parts=names, message=f"{message}.", basis=Basis.LEAD)


def _surely_reads(tool: ToolSpec) -> bool:
    is_named = verbs_of(tool)[0] in ("get", "list", "search", "read", "find")
    return is_named and not tool.annotations.get("destructiveHint")
