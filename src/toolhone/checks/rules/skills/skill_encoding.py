from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.SKILL, Severity.WARNING)
def skill_encoding(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """SKILL.md starts with a byte order mark, or is not UTF-8.

    A loader looks for `---` in the first three bytes. Recent versions of Claude Code pass over a
    UTF-8 mark; other loaders find no frontmatter, and drop the skill.

    Fix: Save the file as UTF-8 with no byte order mark.
    """
    if skill.encoding == "utf-8-sig":
        yield Problem(
            message=f"{skill.path.name} starts with a byte order mark. Claude Code forgives it; "
            "other loaders find no frontmatter.",
            severity=hosts.severity(corpus, hosts.STRICT, Severity.WARNING),
        )
    elif skill.encoding != "utf-8":
        yield Problem(
            message=f"{skill.path.name} is {skill.encoding[:6].upper()}, and loaders read UTF-8.",
            severity=hosts.severity(corpus, hosts.HOSTS, Severity.WARNING),
        )
