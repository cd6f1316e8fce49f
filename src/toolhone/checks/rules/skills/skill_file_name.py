from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill


@rule(Category.SKILL, Severity.WARNING)
def skill_file_name(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A skill's file is named SKILL.md in another letter case.

    It loads on macOS and Windows, which ignore case, and is not found on Linux.

    Fix: Rename it to SKILL.md, with `git mv` so that git records the change.
    """
    name = skill.path.name
    if name != "SKILL.md" and name.lower() == "skill.md":
        refusing = [host for host in hosts.HOSTS if (host, name) != ("agentskills", "skill.md")]
        yield Problem(
            message=f"The file is named {name}, and loaders look for SKILL.md.",
            severity=hosts.severity(corpus, refusing, Severity.WARNING),
        )
