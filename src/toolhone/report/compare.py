"""A comparison as text."""

import shlex

from toolhone.core.text import listing, plural
from toolhone.evals.compare import Comparison, Means
from toolhone.report.terminal import one_line, paint, table

_STYLES = {"better": "green", "worse": "red", "inconclusive": "yellow"}
_MOST_TAGS = 12


def compare_text(found: Comparison, a: str, b: str, colour: bool = False) -> str:
    rows = [_rate_row("pass rate", found.pass_rate)]
    rows += [_rate_row(f"  {tag}", change) for tag, change in found.tags.items()][:_MOST_TAGS]
    rows += [
        _mean_row("calls a trial", found.calls, 2),
        _mean_row("tokens a trial", found.tokens, 0),
    ]
    notes = [
        f"{label} ({len(tasks):,}): {listing(tasks)}"
        for label, tasks in (("Broken", found.broken), ("Fixed", found.fixed))
        if tasks
    ]
    notes += [_power(found), *(f"warning: {warning}" for warning in found.warnings)]
    if found.broken:
        notes.append(f"Next: toolhone trace blame {shlex.quote(b)}")
    return "\n".join(
        [
            verdict_line(found, colour),
            one_line(f"A is {a}, and B is {b}"),
            "",
            *table(["", "A", "B", "change"], rows, "<>>>"),
            "",
            *map(one_line, notes),
        ]
    )


def verdict_line(found: Comparison, colour: bool) -> str:
    low, high = (100 * end for end in found.interval)
    verdict = paint(found.verdict, _STYLES[found.verdict], colour)
    return (
        f"{verdict}: {100 * found.difference:+.1f} points (95% interval {low:+.1f} to "
        f"{high:+.1f}), over {plural(found.tasks, 'paired task')}"
    )


def _rate_row(label: str, rate: Means) -> list[str]:
    points = 100 * (rate.after - rate.before)
    return [label, f"{rate.before:.1%}", f"{rate.after:.1%}", f"{points:+.1f}"]


def _mean_row(label: str, mean: Means, digits: int) -> list[str]:
    change = f"{mean.after / mean.before - 1:+.0%}" if mean.before else "-"
    return [label, f"{mean.before:,.{digits}f}", f"{mean.after:,.{digits}f}", change]


def _power(found: Comparison) -> str:
    if found.detectable >= 1:
        return "So few tasks can hardly show any difference. Add tasks."
    more = " More tasks would detect a smaller one." if found.verdict == "inconclusive" else ""
    points = f"{100 * found.detectable:.0f} points"
    return (
        f"The smallest difference that these tasks detect, four times in five, is {points}.{more}"
    )
