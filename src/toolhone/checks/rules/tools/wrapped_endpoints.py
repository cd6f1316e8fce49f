from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.families import families
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.GRANULARITY, Severity.HINT)
def wrapped_endpoints(corpus: Corpus) -> Iterator[Problem]:
    """An API's create, update and delete endpoints are wrapped one to one.

    The list then grows with the API and not with what users ask for, and the model has to string
    the calls together itself. Tools that explain themselves in more than a sentence are left alone.
    So are reads, so that a client can still allow them without asking.

    Question: Are the tools too fine for what users ask, so that a common request needs a chain of
    them? `read_line` and `write_char` are cases, and so are three lookups that should be one
    `schedule_event`. Name the rest in `related`, and the tool that would replace them.

    Fix: Offer the task that users ask for as one tool, or one writing tool for each record.
    """
    return (f.problem() for f in corpus.derive(families) if f.kind == "endpoints")
