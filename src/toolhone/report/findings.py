"""Findings as text: one cause is one entry, however many subjects share it."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence

from toolhone.core.findings import Category, Finding, Severity
from toolhone.core.text import listing, plural
from toolhone.report.terminal import one_line, paint

_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.HINT: "cyan"}
_INDENT = " " * 9
_MOST_LISTED = 12


def by_cause(findings: Sequence[Finding], *, detailed: bool) -> list[list[Finding]]:
    """The findings that a report shows, in groups that have one rule and one fix."""
    groups: dict[tuple[Severity, str, str], list[Finding]] = {}
    for found in findings:
        if detailed or found.severity is not Severity.HINT:
            groups.setdefault((found.severity, found.rule, found.fix), []).append(found)
    order = tuple(Category)
    return sorted(groups.values(), key=lambda g: (g[0].severity.rank, order.index(g[0].category)))


def headline(finding: Finding) -> str:
    """The message, led by its subject unless it starts with it."""
    named = finding.message.lstrip("`").startswith(finding.subject)
    return finding.message if named else f"{finding.subject}: {finding.message}"


def members(finding: Finding) -> list[str]:
    """`add_item.p` for a parameter, and the bare subject for a finding about all of it."""
    if finding.category in (Category.OVERLAP, Category.GRANULARITY):
        return [" + ".join(dict.fromkeys((finding.subject, *finding.related)))]
    return [f"{finding.subject}.{part}" for part in finding.parts] or [finding.subject]


def finding_lines(
    findings: Sequence[Finding], *, detailed: bool = False, colour: bool = False
) -> list[str]:
    lines = []
    for group in by_cause(findings, detailed=detailed):
        first = group[0]
        head, *rest = _entry(group, detailed)
        rest += wrap(f"Fix: {first.fix}", tail=f"[{first.rule}]")
        label = paint(f"{first.severity:<9}", _STYLES[first.severity], colour)
        lines += [label + paint(head, "bold", colour), *(_INDENT + line for line in rest)]
    return lines


def _entry(group: Sequence[Finding], detailed: bool) -> list[str]:
    first = group[0]
    if len(group) == 1:
        return wrap(headline(first), tail=_place(first))
    lines = wrap(f"{first.summary or first.message} ({len(group):,} times)")
    # Every error is shown. Other long groups are cut to the names of their subjects.
    if detailed or first.severity is Severity.ERROR or len(group) <= 3:
        for found in group:
            lines += wrap(f"- {headline(found)}", "  ", _place(found))
        return lines
    names = dict.fromkeys(name for found in group for name in members(found))
    lines += wrap(f"- {headline(first)}", "  ", _place(first))
    others = (name for name in names if name not in members(first))
    return lines + wrap(f"- Also {listing(others, most=_MOST_LISTED) or 'further on'}.", "  ")


def tally(findings: Sequence[Finding], *, detailed: bool = False) -> str:
    """`1 error, 2 warnings, 6 hints (--detail detailed shows them)`."""
    counts = Counter(finding.severity for finding in findings)
    shown = [plural(counts[s], s.value) for s in (Severity.ERROR, Severity.WARNING) if counts[s]]
    if not counts[Severity.HINT]:
        return ", ".join(shown) or "no findings"
    hints = plural(counts[Severity.HINT], "hint") + " (--detail detailed shows them)" * (
        not detailed
    )
    return ", ".join([*(shown or ["no errors or warnings"]), hints])


def _place(finding: Finding) -> str:
    place = finding.location
    return str(place) if place.line or place.path != finding.subject else ""


def wrap(text: str, hang: str = "", tail: str = "") -> list[str]:
    columns = min(max(shutil.get_terminal_size((110, 0)).columns, 60), 120) - len(_INDENT)
    text = one_line(f"{text}  {tail}".rstrip())
    if len(text) <= columns:
        return [text]
    return textwrap.wrap(
        text, columns, subsequent_indent=hang, break_long_words=False, break_on_hyphens=False
    )
