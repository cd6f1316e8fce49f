from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.vocabulary import concepts
from toolhone.checks.rules.tools._words import description as known
from toolhone.checks.rules.tools.vague_description import is_vague
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.words import stem, words

_LONGEST = 120


@rule(Category.DESCRIPTION, Severity.WARNING, step="say when to use it and what it returns")
def description_restates_name(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description only repeats the tool's name.

    "Get items" tells a model nothing that `get_items` did not. Where it at least makes a
    sentence of the name, or says the same in other words, this is only a hint.

    Fix: Add what the name cannot say: when to use the tool, what it returns, and its limits.
    """
    read = reading(tool, corpus)
    text = read.description.text
    if not text or len(text) > _LONGEST or not read.judged or is_vague(tool):
        return
    said = {stem(word) for word in words(text) if word not in known.FRAME}
    is_copy = said <= set(map(stem, read.name))
    if is_copy or concepts(text) <= concepts(tool.name[:_LONGEST]):
        yield Problem(
            at=("description",),
            message=f"{show(text)} only repeats the name.",
            severity=None if is_copy else Severity.HINT,
        )
