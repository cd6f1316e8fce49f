"""Skills and context budgets as lines of text."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from toolhone.core.text import plural
from toolhone.report.terminal import one_line, table

if TYPE_CHECKING:
    from toolhone.checks.budgets.init import Written
    from toolhone.checks.budgets.summary import ContextSummary
    from toolhone.checks.skills.procedure import Parts

_SPENDERS = {
    "tools": "tools",
    "skill_listing": "skill listing",
    "instructions": "instructions",
    "skills": "SKILL.md",
    "skill_files": "bundled Markdown",
}


def context_lines(summary: "ContextSummary") -> list[str]:
    """What is always loaded and what on demand, then a table of any load sets."""
    lines = [
        f"Always loaded: {_spending(summary.always)}",
        f"On demand:     {_spending(summary.on_demand)}",
    ]
    rows = [
        [
            each.name,
            *(f"{tokens:,}" for tokens in (each.least, each.typical, each.most)),
            f"{each.ceiling:,}" if each.ceiling else "-",
            "over" if each.ceiling and each.most > each.ceiling else "",
        ]
        for each in summary.load_sets
    ]
    header = ("load set", "least", "typical", "most", "ceiling", "")
    return [*lines, "", *table(header, rows, "<>>>>")] if rows else lines


def parts_lines(skills: Iterable[tuple[str, "Parts"]]) -> list[str]:
    """For each skill's name, the line on which each of the four parts stands."""
    rows = [
        [name, *(f"line {line}" if line else "-" for line in parts.to_json().values())]
        for name, parts in skills
    ]
    return table(("skill", "triggers", "loop", "stop", "edge cases"), rows) if rows else []


def init_lines(written: "Written") -> list[str]:
    path = one_line(str(written.path))
    if not written.changes:
        return [f"{path} is unchanged: every ceiling in it passes."]
    rows = [
        [" ".join(c.key), f"{c.tokens:,}", f"{c.new:,}", f"was {c.old:,}" if c.old else "new"]
        for c in written.changes
    ]
    kept = f", and left {written.kept:,} that passed" if written.kept else ""
    return [
        *table(("budget", "tokens", "ceiling", ""), rows, "<>>"),
        "",
        f"Wrote {plural(len(rows), 'ceiling')} to {path}{kept}. `toolhone check` now holds them.",
    ]


def _spending(tokens: Mapping[str, int]) -> str:
    shares = [f"{_SPENDERS[key]} {count:,}" for key, count in tokens.items() if count]
    return plural(sum(tokens.values()), "token") + (f" ({', '.join(shares)})" if shares else "")
