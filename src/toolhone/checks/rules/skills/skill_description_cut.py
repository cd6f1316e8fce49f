import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import shorten

_COMMENT = re.compile(r"[^\"'|>#\s][^#]*\s(#\S.*)")


@rule(Category.SKILL, Severity.WARNING)
def skill_description_cut(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """Loaders see only the start of a skill's description.

    In YAML an unquoted ` #` starts a comment, and the reference validator ends the frontmatter at
    any `---`. Claude Code lists 1,536 characters of `description` and `when_to_use`. The occasion
    for a skill usually comes last, so that is the part that is lost.

    Fix: Put the description in double quotes.
    """
    if not skill.description:
        return
    at = ("description",)
    written = skill.written("description")
    if comment := _COMMENT.match(written):
        lost = shorten(comment[1], 50)
        yield Problem(
            message=f'YAML takes "{lost}" for a comment, and drops it.',
            edit={"frontmatter": {"description": written}},
            at=at,
        )
    elif "---" in skill.description and "agentskills" in corpus.targets:
        yield Problem(
            message="The reference validator ends the frontmatter at the `---` in the description.",
            fix="Use another dash.",
            at=at,
            severity=Severity.ERROR,
        )
    length = len(hosts.advertised(skill))
    if length > hosts.CLAUDE_CODE_ENTRY and len(skill.description) <= hosts.MAX_DESCRIPTION:
        yield Problem(
            message=f"`description` and `when_to_use` have {length:,} characters, and Claude Code "
            f"lists the first {hosts.CLAUDE_CODE_ENTRY:,}.",
            fix="Shorten them, and put the main occasion first.",
            at=("when_to_use",),
        )
