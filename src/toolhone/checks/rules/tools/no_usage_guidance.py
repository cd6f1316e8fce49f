from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.overlap import Job, confusable_pairs
from toolhone.checks.wording.phrases import Phrases
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule

_GUIDANCE = Phrases(
    r"use|used|useful|when|instead|prefer\w*|unlike|only|if", "使用|用[于於]|[时時]|适用"
)


@rule(Category.DESCRIPTION, Severity.HINT, step="say when to use it", basis=Basis.LEAD)
def no_usage_guidance(corpus: Corpus) -> Iterator[Problem]:
    """A tool is easily taken for a neighbour, and does not say when to use it.

    Where two tools could serve one request, a model picks by chance unless one of them says
    which is for what.

    Question: Is a tool easily taken for a neighbour that does a different job, while neither says
    when to choose it? Name the neighbour in `related`.

    Fix: Add a sentence on when to use this tool, and name the one to use otherwise.
    """
    close: dict[Job, list[str]] = {}
    for pair in corpus.derive(confusable_pairs):
        short, long = sorted(pair, key=lambda job: len(job.nouns))
        # The longer name says what sets it apart. The shorter one does not.
        if short.nouns < long.nouns and short.likeness(long) >= 0.7 and short.takes == long.takes:
            close.setdefault(short, []).append(long.name)
    for job, others in close.items():
        if job.read.plain and job.read.is_known_language and not _GUIDANCE.search(job.read.plain):
            yield Problem(
                subject=job.read.tool,
                at=("description",),
                related=others,
                message=f"It is close to {quoted(others)}, and does not say when to choose it.",
            )
