from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.likeness import Match
from toolhone.checks.meaning.pairs import names_of, overlaps
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.OVERLAP, Severity.WARNING)
def same_job(corpus: Corpus) -> Iterator[Problem]:
    """Tools do the same job in different words.

    Their verbs, objects and inputs mean the same, and neither description names the other tool.
    A model picks between them by chance, or calls both, and each costs tokens on every request.
    Where they are close but not the same, this is only a hint.

    Opposites, one verb on different objects, and one job on different systems are not overlap.

    Question: Would two tools both serve one request, with nothing in either description to say
    which to use? `web_fetch` beside `web_ingest` is a case. Name the other tools in `related`.
    Opposites, one verb on different objects, and tools that say how they differ are fine.

    Fix: Merge them. If they do differ, say in each description when to use the other, by name.
    """
    for match, groups in corpus.derive(overlaps).same.items():
        is_sure = match is Match.SURE
        for group in groups:
            names = names_of(group)
            yield Problem(
                subject=group[0].tool,
                related=[job.tool.name for job in group[1:]],
                message=f"{listing(names)} {'do' if is_sure else 'may do'} the same job, "
                "and nothing says which to use.",
                step=f"{'merge' if is_sure else 'tell apart'} {listing(names, most=2)}",
                severity=None if is_sure else Severity.HINT,
            )
