from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.pairs import neighbours
from toolhone.checks.rules.tools._words import description as known
from toolhone.checks.wording.reading import quoted, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.DESCRIPTION, Severity.HINT, step="say when to use it")
def no_usage_guidance(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool is easily taken for a neighbour, and does not say when to use it.

    Where two tools could serve one request, a model picks by chance unless one of them says
    which is for what.

    Question: Is a tool easily taken for a neighbour that does a different job, while neither says
    when to choose it? Name the neighbour in `related`.

    Fix: Add a sentence on when to use this tool, and name the one to use otherwise.
    """
    others = corpus.derive(neighbours).get(tool.name)
    read = reading(tool, corpus)
    about = read.description
    if not known.QUALIFIERS.isdisjoint(read.name):
        return  # `get_price_by_date` says when in its name
    if others and about and about.judged and not about.find(known.GUIDANCE):
        yield Problem(
            at=("description",),
            related=others,
            message=f"It is close to {quoted(others)}, and does not say when to choose it.",
        )
