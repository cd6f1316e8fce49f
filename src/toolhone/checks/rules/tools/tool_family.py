from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.overlap import Job, jobs
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import quoted
from toolhone.core.effects import seems_to_read
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.words import stem

_HTTP_METHODS = word_set("get post put patch delete")


@rule(Category.GRANULARITY, Severity.WARNING)
def tool_family(corpus: Corpus) -> Iterator[Problem]:
    """Several tools take the same parameters, and differ in one value.

    Each repeats the same schema on every request, and the model must choose among names where it
    could pick from an enum. It is a fact where most of a long list is one family, and else a
    lead.

    Question: Do three or more tools do one job on one kind of object, and differ only in what they
    select by, which part they read or set, or a format, so that one tool with an enum or optional
    parameters would replace them? Put the rest of the family in `related`, and give the merged
    tool. Keep reads apart from writes. Opposites, and tools that need different arguments, are
    fine.

    Fix: Make them one tool, with an enum for what differs.
    """
    same_inputs: dict[tuple[object, ...], list[Job]] = {}
    by_method: dict[tuple[object, ...], list[Job]] = {}
    for job in corpus.derive(jobs):
        label, name = job.read.tool.origin.label, job.read.name
        if "url" in job.takes and (methods := _HTTP_METHODS.intersection(name)):
            by_method.setdefault((label, *(w for w in name if w not in methods)), []).append(job)
        elif job.takes and seems_to_read(job.read.tool):
            same_inputs.setdefault((label, job.takes), []).append(job)
    for family in by_method.values():
        if len(family) >= 4:
            yield _problem(family, "differ by the HTTP method", "method", Basis.FACT)
    for group in same_inputs.values():
        what = f"all read with the same {quoted(sorted(group[0].takes))}"
        if len(group) >= 10 and len(group) * 2 > len(corpus.lists[group[0].read.tool.origin.label]):
            yield _problem(group, what, "include", Basis.FACT)
            continue
        by_opening: dict[tuple[str, ...], list[Job]] = {}
        for job in group:
            by_opening.setdefault(tuple(map(stem, job.read.name[:2])), []).append(job)
        for family in by_opening.values():
            if len(family) >= 3:
                yield _problem(family, what, "include", Basis.LEAD)


def _problem(family: list[Job], what: str, parameter: str, basis: Basis) -> Problem:
    first, *rest = family
    shared = [
        word
        for word in first.read.name
        if all(stem(word) in map(stem, job.read.name) for job in rest)
    ]
    values = ["_".join(w for w in job.read.name if w not in shared) or "basic" for job in family]
    replacement = "_".join(shared) or first.name
    return Problem(
        subject=first.read.tool,
        related=[job.name for job in rest],
        message=f"{quoted(job.name for job in family)} {what}.",
        fix=f"Make them one tool, whose `{parameter}` is an enum of {quoted(values)}.",
        step=f"merge into `{replacement}`",
        basis=basis,
        evidence={"replacement": replacement},
    )
