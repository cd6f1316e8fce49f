from collections import defaultdict
from collections.abc import Iterator

from toolhone.checks.budgets.duplicates import Duplicate, duplicates
from toolhone.checks.budgets.project import Project
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.library import TextFile
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, plural, shorten


@rule(Category.BUDGET, Severity.WARNING)
def duplicate_passage(corpus: Corpus) -> Iterator[Problem]:
    """The same passage, or nearly the same, stands in several files.

    It is paid for twice, and the copies drift apart. A skill's files may repeat each other so as
    to stand alone. So with no `[budget]` declared, only a copy in an instruction file is a warning,
    and bundled guides are compared only where there is such a file, and not with each other.

    Fix: Keep it in one file and link to that, or put its key under `[budget.accepted]` with a
    reason.
    """
    accepted = corpus.derive(Project).settings.accepted
    by_files: dict[tuple[TextFile, ...], list[Duplicate]] = defaultdict(list)
    for duplicate in corpus.derive(duplicates):
        if duplicate.key not in accepted:
            by_files[tuple(dict.fromkeys(copy.text for copy in duplicate.copies))].append(duplicate)
    for texts, found in by_files.items():
        first, *others = found[0].copies
        places = listing(
            (f"{c.text.path}:{c.line}" for c in others if c.text != first.text), most=2
        )
        how = "repeated" if found[0].is_exact else "nearly repeated"
        more = f", with {plural(len(found) - 1, 'more passage')}" if found[1:] else ""
        is_paid = "budget" in corpus.config.data or not all(text.skill for text in texts)
        keys = [duplicate.key for duplicate in found]
        yield Problem(
            subject=first.text.subject,
            at=first.text.locate(first.line),
            message=f'"{shorten(first.content, 50)}" is {how} in {places}{more} '
            f"({'keys' if more else 'key'} {', '.join(keys)}).",
            related=[str(text.path) for text in texts[1:]],
            severity=None if is_paid else Severity.HINT,
            evidence={"keys": keys},
        )
