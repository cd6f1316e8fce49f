from collections import Counter
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.checks.skills.library import Library
from toolhone.checks.skills.markdown import Page
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.skills import Skill
from toolhone.core.text import listing, plural, shorten

_LEEWAY = 1.2  # nobody splits a file that is only just over one of the limits


@rule(Category.BUDGET, Severity.WARNING)
def skill_too_long(skill: Skill, corpus: Corpus) -> Iterator[Problem]:
    """SKILL.md is longer than the specification advises: 500 lines, or about 5,000 tokens.

    All of it is loaded whenever the skill is picked, whichever part the request needs. A file that
    is only a little over gets a hint.

    Fix: Move what only some requests need into files that SKILL.md links to.
    """
    main = corpus.derive(Library).bundles[skill].main
    lines, tokens = skill.body.count("\n"), main.tokens
    many, heavy = lines / hosts.ADVISED_LINES, tokens / hosts.ADVISED_TOKENS
    if many > 1.1 or heavy > 1:
        yield Problem(
            message=f"{skill.path.name} has {plural(lines, 'line')} and {tokens:,} tokens.",
            fix=_advice(main.page),
            severity=None if heavy > _LEEWAY or (heavy > 1 and many > _LEEWAY) else Severity.HINT,
            evidence={"lines": lines, "tokens": tokens},
        )


def _advice(page: Page) -> str:
    """Name the longest sections."""
    depth = int(len({block.headings[0] for block in page.blocks if block.headings}) == 1)
    sizes: Counter[str] = Counter()
    for block in page.blocks:
        if len(block.headings) > depth:
            sizes[block.headings[depth]] += len(block.text)
    total = sum(len(block.text) for block in page.blocks)
    longest = listing(
        f'"{shorten(title, 40)}" ({n / total:.0%})' for title, n in sizes.most_common(3) if n
    )
    return (
        f"Move what only some requests need into linked files. Longest: {longest}."
        if longest
        else ""
    )
