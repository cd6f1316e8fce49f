from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.NAMING, Severity.WARNING)
def skill_duplicate_name(corpus: Corpus) -> Iterator[Problem]:
    """Two different skills have the same name.

    Where both are installed, one hides the other. Skills in different folders may never meet, so
    there it is a hint. Copies with the same description are left alone.

    Fix: Rename one of them, or merge them.
    """
    firsts: dict[str, Skill] = {}
    for skill in corpus.skills:
        first = firsts.setdefault(skill.name, skill)
        beside = first is not skill and first.folder.parent == skill.folder.parent
        if beside or first.description != skill.description:
            yield Problem(
                subject=skill,
                message=f"{first.path} has the same name.",
                at=("name",),
                severity=None if beside else Severity.HINT,
            )
