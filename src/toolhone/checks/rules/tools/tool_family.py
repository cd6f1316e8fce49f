from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.families import families
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.GRANULARITY, Severity.WARNING)
def tool_family(corpus: Corpus) -> Iterator[Problem]:
    """Several tools are one tool with a parameter spelt into their names.

    They read parts of one record, do one job on several kinds of thing, or differ only in how they
    pick what to act on. Each repeats the others' schema on every request, and a question about one
    record takes several calls. A group of three, or one whose members require different arguments,
    is only a hint.

    Question: Do several tools differ only in one value, such as a field, a format or a direction,
    so that one tool with an enum would replace them? Name the rest in `related`, and give the
    merged tool's name and parameter.

    Fix: Replace them with one tool, and make what differs a parameter.
    """
    return (family.problem() for family in corpus.derive(families) if family.kind != "endpoints")
