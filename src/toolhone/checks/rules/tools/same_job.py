from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.overlap import Job, confusable_pairs, jobs, seem_the_same
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.OVERLAP, Severity.WARNING)
def same_job(corpus: Corpus) -> Iterator[Problem]:
    """Tools do the same job, and nothing says which to use.

    A model picks between them by chance, or calls both, and each costs tokens on every request. It
    is a fact where only their names differ, and a lead where their words mean much the same. To
    answer it without merging, name one tool in the other's description.

    Question: Would two tools both serve one request, with nothing in either description to say
    which to use? `web_fetch` beside `web_ingest` is a case. Name the other tools in `related`.
    Opposites, one verb on different objects, and tools that say how they differ are fine.

    Fix: Merge them. If they do differ, say in each description when to use the other, by name.
    """
    twins: dict[tuple[object, ...], list[Job]] = {}
    for job in corpus.derive(jobs):
        if job.read.plain:
            twins.setdefault((job.read.plain, job.nouns, job.takes), []).append(job)
    told: set[Job] = set()
    for group in twins.values():
        if len({job.name for job in group}) > 1:
            told.update(group)
            yield _problem(group, "have the same description and parameters.", Basis.FACT)
    alike: dict[Job, list[Job]] = {}
    for first, other in corpus.derive(confusable_pairs):
        if (
            other not in told
            and (first in alike or first not in told)
            and seem_the_same(first, other)
        ):
            alike.setdefault(first, [first]).append(other)
            told.update((first, other))
    for group in alike.values():
        yield _problem(group, "may do the same job, and nothing says which to use.", Basis.LEAD)


def _problem(group: list[Job], what: str, basis: Basis) -> Problem:
    names = [job.name for job in group]
    return Problem(
        subject=group[0].read.tool,
        related=names[1:],
        message=f"{quoted(names)} {what}",
        step=f"merge or tell apart {listing((f'`{name}`' for name in names), most=2)}",
        basis=basis,
    )
