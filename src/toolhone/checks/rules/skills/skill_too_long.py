from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.checks.skills.library import Library
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import plural

_LEEWAY = 1.1  # nobody splits a file for a few short lines


@rule(Category.BUDGET, Severity.HINT)
def skill_too_long(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """SKILL.md is longer than the specification advises: 500 lines, or about 5,000 tokens.

    All of it is loaded whenever the skill is picked, whichever part the request needs.

    Fix: Move what only some requests need into files that SKILL.md links to.
    """
    lines, tokens = skill.body.count("\n"), corpus.derive(Library).bundles[skill].main.tokens
    if lines > hosts.ADVISED_LINES * _LEEWAY or tokens > hosts.ADVISED_TOKENS:
        yield Problem(
            message=f"{skill.path.name} has {plural(lines, 'line')} and {tokens:,} tokens.",
            evidence={"lines": lines, "tokens": tokens},
        )
