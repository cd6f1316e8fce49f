from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing


@rule(Category.SKILL, Severity.ERROR)
def skill_unquoted_colon(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """A value in the frontmatter has an unquoted colon or bracket, which is not valid YAML.

    Claude Code forgives it, so the author sees nothing wrong. Other loaders drop the skill.

    Fix: Put the value in double quotes, with a backslash before any that are inside it.
    """
    if skill.unquoted:
        keys = listing(f"`{key}`" for key in skill.unquoted)
        yield Problem(
            message=f"Without quotes, {keys} is not valid YAML. Claude Code forgives it; "
            "other loaders drop the skill.",
            edit={"frontmatter": {key: skill.fields.get(key) for key in skill.unquoted}},
            at=skill.unquoted[:1],
            parts=skill.unquoted,
            severity=hosts.severity(corpus, hosts.STRICT, Severity.ERROR),
        )
