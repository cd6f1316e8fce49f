from collections import Counter
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.SPEC, Severity.ERROR, step="rename one")
def duplicate_name(corpus: Corpus) -> Iterator[Problem]:
    """Two tools in one list have the same name.

    A call names its tool and nothing else, so one of the two can never be reached. Providers
    refuse the whole request.

    Fix: Remove one of them, or give each its own name.
    """
    for tools in corpus.lists.values():
        counts = Counter(tool.name for tool in tools)
        for tool in {tool.name: tool for tool in tools}.values():
            if tool.name and counts[tool.name] > 1:
                yield Problem(subject=tool, message=f"{counts[tool.name]} tools have this name.")
