from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.overlap import Job, confusable_pairs
from toolhone.checks.wording.reading import name_words, quoted
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.words import stem


@rule(Category.OVERLAP, Severity.WARNING)
def contained_tool(corpus: Corpus) -> Iterator[Problem]:
    """One tool can do all that another does.

    `update_task` takes all that `rename_task` does, and more. A model has two right ways to do one
    thing, and no way to choose. It is a fact where the narrower tool is the other with one flag
    set, and otherwise a lead.

    Question: Can one tool do all that another does, with the same arguments or fewer, so that the
    narrower one could be deleted as it stands? Give the wider tool as the subject and the narrower
    ones in `related`. A variant whose name says when it is needed is fine.

    Fix: Remove the narrower tool, or say in its description when to prefer it, naming the other.
    """
    held: dict[Job, list[str]] = {}
    for pair in corpus.derive(confusable_pairs):
        narrow, wide = sorted(pair, key=lambda job: len(job.takes))
        # `set_task_title` names the parameter that makes it narrow.
        extra = narrow.nouns - wide.nouns
        is_named = extra <= {stem(word) for name in narrow.takes for word in name_words(name)}
        if flag := _flag(narrow, wide):
            yield Problem(
                subject=wide.read.tool,
                related=[narrow.name],
                message=f"`{narrow.name}` is `{wide.name}` with `{flag}` set.",
                fix=f"Remove `{narrow.name}`, or say in its description when to prefer it.",
                step=f"keep only `{wide.name}`",
            )
        elif narrow.takes < wide.takes and wide.nouns < narrow.nouns and wide.nouns and is_named:
            held.setdefault(wide, []).append(narrow.name)
    for wide, names in held.items():
        yield Problem(
            subject=wide.read.tool,
            related=names,
            message=f"`{wide.name}` may already do the job of {quoted(names)}.",
            fix=f"Keep only `{wide.name}`, or say in each narrower tool when to prefer it.",
            step=f"keep only `{wide.name}`",
            basis=Basis.LEAD,
        )


def _flag(narrow: Job, wide: Job) -> str:
    """`draft` in `create_post`, beside `create_draft_post`."""
    if not (narrow.takes < wide.takes and {*wide.read.name} < {*narrow.read.name}):
        return ""
    extra = {*narrow.read.name} - {*wide.read.name}
    flags = (f for f in wide.read.top if f.is_a("boolean") and f.name not in narrow.takes)
    return next((flag.name for flag in flags if {*flag.words} - {"is", "as"} == extra), "")
