from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._words import naming as known
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_CONNECTOR = frozenset({"search", "fetch"})


@rule(Category.NAMING, Severity.HINT, step="put its object in the name")
def unqualified_name(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool's name is a bare, common word with no namespace.

    Agents load several servers at once, and many of them have a `search` or a `fetch`. A server's
    only tool is left alone, and so is the pair of those two, which ChatGPT's connectors look for.

    Fix: Add the service or the object to the name, such as `wiki_search` or `search_articles`.
    """
    if tool.name.lower() not in known.GENERIC or tool.origin.server or len(corpus.tools) == 1:
        return
    if not (tool.name in _CONNECTOR and corpus.tool_names >= _CONNECTOR):
        yield Problem(at=("name",), message=f"`{tool.name}` does not say what it acts on.")
