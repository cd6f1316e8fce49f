import os
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from toolhone.checks.budgets.summary import listing_tokens
from toolhone.checks.corpus import Corpus
from toolhone.checks.skills import hosts
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, plural


@rule(Category.BUDGET, Severity.WARNING)
def skill_listing(corpus: Corpus) -> Iterator[Problem]:
    """The names and descriptions of all skills outgrow the host's budget for them.

    Claude Code gives the listing 1% of the context, which is 2,000 tokens of 200,000. What does
    not fit is cut, and a skill without its description is not picked. Where no one folder of
    skills is over, they may never be installed together, and it is a hint.

    Fix: Shorten the longest descriptions, or set `disable-model-invocation: true` on skills that
    people start by hand.
    """
    costs = corpus.derive(listing_tokens)
    distinct = {skill.name: tokens for skill, tokens in costs.items()}
    total, limit = sum(distinct.values()), hosts.CLAUDE_CODE_LISTING
    chosen = corpus.targets.intersection(hosts.HOSTS)
    if total <= limit or (chosen and "claude-code" not in chosen):
        return
    folders: Counter[Path] = Counter()
    for skill, tokens in costs.items():
        folders[skill.folder.parent] += tokens
    longest = listing(f"{name} ({tokens})" for name, tokens in Counter(distinct).most_common(3))
    is_over = max(folders.values()) > limit
    home = os.path.commonpath([folder.absolute() for folder in folders])
    yield Problem(
        subject=home if corpus.skills[0].path.is_absolute() else os.path.relpath(home),
        message=f"Listing {plural(len(distinct), 'skill')} takes {total:,} tokens, and Claude Code "
        f"allows {limit:,} in a context of 200,000. The longest are {longest}.",
        severity=None if is_over else Severity.HINT,
        evidence={"tokens": total, "limit": limit},
    )
