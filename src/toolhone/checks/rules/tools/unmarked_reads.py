from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._changes import side_effect
from toolhone.checks.rules.tools._words import effects as known
from toolhone.checks.wording.reading import quoted, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.EFFECTS, Severity.HINT, step="set readOnlyHint")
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
            and "readOnlyHint" not in tool.annotations
            and (verb := action_of(tool).verb)
            and verb.name in known.PLAIN_READS
            and not side_effect(reading(tool, corpus))
        ]
        if names:
            yield Problem(
                subject=label,
                parts=names,
                message=f"There is no `readOnlyHint` on {quoted(names)}.",
            )
