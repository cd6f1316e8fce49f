from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.likeness import Match
from toolhone.checks.meaning.pairs import names_of, overlaps
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.OVERLAP, Severity.WARNING)
def contained_tool(corpus: Corpus) -> Iterator[Problem]:
    """One tool can do all that another does.

    The wider tool takes the narrower one's inputs, and has a parameter for what makes it narrow:
    `update_task` has a `title`, so it holds `rename_task`. A model has two right ways to do one
    thing, and no way to choose. Where the parameter only may cover it, this is a hint.

    Question: Can one tool do all that another does, so that the narrower one could be deleted or
    made a parameter? Give the wider tool as the subject and the narrower ones in `related`.

    Fix: Remove the narrower tool, or say in its description when to prefer it, naming the other.
    """
    for match, holders in corpus.derive(overlaps).inside.items():
        is_sure = match is Match.SURE
        for wide, held in holders.items():
            first, *others = names_of([wide, *held])
            yield Problem(
                subject=wide.tool,
                related=[job.tool.name for job in held],
                message=f"{first} {'already does' if is_sure else 'may already do'} the job of "
                f"{listing(others)}.",
                fix=f"Keep only {first}, or say in each narrower tool when to prefer it to that.",
                step=f"keep only {first}",
                severity=None if is_sure else Severity.HINT,
            )
