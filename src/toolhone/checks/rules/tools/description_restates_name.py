from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.words import stem, words

_FRAME = word_set("a an the this tool to of for is get gets return returns specific")


@rule(Category.DESCRIPTION, Severity.WARNING, step="say when to use it and what it returns")
def description_restates_name(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description only repeats the tool's name.

    "Get items" tells a model nothing that `get_items` did not. Where it is not the very name,
    this is only a hint.

    Fix: Add what the name cannot say: when to use the tool, what it returns, and its limits.
    """
    read = reading(tool, corpus)
    said = words(read.description) if len(read.description) < 120 else []
    named = [*read.name, *(word for field in read.top if field.required for word in field.words)]
    if said and {stem(word) for word in said if word not in _FRAME} <= set(map(stem, named)):
        yield Problem(
            at=("description",),
            message=f"{show(read.description, 130)} adds nothing to the name.",
            severity=None if read.description == tool.name else Severity.HINT,
        )
