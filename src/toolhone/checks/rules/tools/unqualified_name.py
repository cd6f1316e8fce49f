from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_GENERIC = word_set("""
    search fetch get list read write load save run execute query create update delete send find
    call open close start stop status
""")
_CONNECTOR = word_set("search fetch")


@rule(Category.NAMING, Severity.WARNING, step="put its object in the name")
def unqualified_name(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool's name is a bare, common word with no namespace.

    Agents load several servers at once, and many of them have a `search` or a `fetch`. It is a hint
    where a description makes up for it. A server's only tool is left alone, and so is the pair of
    those two, which ChatGPT's connectors look for.

    Fix: Add the service or the object to the name, such as `wiki_search` or `search_articles`.
    """
    if tool.name.lower() not in _GENERIC or tool.origin.server or len(corpus.tools) == 1:
        return
    if not (tool.name in _CONNECTOR and corpus.tool_names >= _CONNECTOR):
        yield Problem(
            at=("name",),
            message=f"`{tool.name}` does not say what it acts on.",
            severity=Severity.HINT if tool.description.strip() else None,
        )
