from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills.rivals import rivals
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.OVERLAP, Severity.WARNING)
def skill_overlap(corpus: Corpus) -> Iterator[Problem]:
    """Two skills compete for the same requests.

    A model loads either, or both. Skills that name each other, opposites, and the same job on
    different systems are left alone.

    Question: Is there a realistic request that two skills' descriptions both claim, where neither
    says which to pick? Name the request. The same job on different systems, and opposites, do not
    compete.

    Fix: Merge them, or say in each description which requests belong to the other.
    """
    for group in corpus.derive(rivals):
        first, *others = group.skills
        names = listing(skill.name for skill in group.skills)
        yield Problem(
            subject=first,
            related=[skill.name for skill in others],
            message=f"{names} claim the same requests ({', '.join(group.shared[:5])}), and no "
            "description says which to pick.",
            at=("description",),
            severity=None if group.sure else Severity.HINT,
        )
