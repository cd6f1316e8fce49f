from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.overlap import Job, jobs
from toolhone.checks.wording.phrases import sentences
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule

_WRITES = ("create", "update", "delete")


@rule(Category.GRANULARITY, Severity.HINT, basis=Basis.LEAD)
def wrapped_endpoints(corpus: Corpus) -> Iterator[Problem]:
    """An API's create, update and delete endpoints are wrapped one to one.

    The list then grows with the API and not with what users ask for, and the model has to string
    the calls together itself. Tools that explain themselves in more than a sentence are left alone.
    So are reads, so that a client can still allow them without asking.

    Question: Are the tools too fine for what users ask, so that one simple request needs a chain of
    them that only passes values along? `read_line` and `write_char` are cases, and so are three
    lookups that should be one `schedule_event`. Name the rest in `related`, and the tool that would
    replace them. A tool that does one whole thing that a user would ask for is fine.

    Fix: Offer the task that users ask for as one tool, or one writing tool for each record.
    """
    records: dict[tuple[str, frozenset[str]], dict[str, Job]] = {}
    for job in corpus.derive(jobs):
        if job.verb in _WRITES and job.nouns and len(sentences(job.read.description)) < 2:
            records.setdefault((job.read.tool.origin.label, job.nouns), {})[job.verb] = job
    for first, *rest in (found.values() for found in records.values() if len(found) == 3):
        yield Problem(
            subject=first.read.tool,
            related=[job.name for job in rest],
            message=f"{quoted(job.name for job in (first, *rest))} each wrap one endpoint.",
        )
