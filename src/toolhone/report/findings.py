"""Findings as text: one cause is one entry, however many subjects share it."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Sequence

from toolhone.core.findings import Basis, Category, Finding, Severity
from toolhone.core.text import listing, plural, shorten, show
from toolhone.report.terminal import one_line, paint

_STYLES = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.HINT: "cyan"}
_INDENT = " " * 9
_MOST_SHOWN = 3
_MOST_LISTED = 12
_WIDEST = 400  # characters of a message or a fix


def by_cause(findings: Sequence[Finding], *, detailed: bool) -> list[list[Finding]]:
    """The findings that a report shows, in groups of one rule. Each judged one stands alone."""
    groups: dict[tuple[object, ...], list[Finding]] = {}
    for index, found in enumerate(findings):
        if detailed or found.severity is not Severity.HINT:
            cause = index if found.basis is Basis.JUDGED else found.basis
            groups.setdefault((found.severity, found.rule, cause), []).append(found)
    order = tuple(Category)
    return sorted(groups.values(), key=lambda g: (g[0].severity.rank, order.index(g[0].category)))


def by_fix(group: Sequence[Finding]) -> dict[str, list[Finding]]:
    found: dict[str, list[Finding]] = {}
    for finding in group:
        found.setdefault(finding.fix, []).append(finding)
    return found


def level(finding: Finding) -> str:
    return "lead" if finding.basis is Basis.LEAD else finding.severity.value


def judgement(finding: Finding) -> str:
    """Who judged, and on which words. It is empty for what code found."""
    if finding.basis is not Basis.JUDGED:
        return ""
    judge, quote = finding.evidence.get("judge") or "a review", finding.evidence.get("quote")
    return f"Judged by {judge}, on {show(quote, 160)}." if quote else f"Judged by {judge}."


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
        label = paint(f"{level(first):<9}", _STYLES[first.severity], colour)
        lines += [label + paint(head, "bold", colour), *(_INDENT + line for line in rest)]
    return lines


def _entry(group: Sequence[Finding], detailed: bool) -> list[str]:
    first = group[0]
    width = 10_000 if detailed else _WIDEST
    rule = f"[{first.rule}]"
    if len(group) == 1:
        lines = wrap(shorten(headline(first), width), tail=_place(first))
        if judged := judgement(first):
            lines += wrap(judged)
        return lines + wrap(f"Fix: {shorten(first.fix, width)}", tail=rule)

    # Every error is shown. Other long groups are cut to a sample, and the names of the rest.
    is_shared = len(by_fix(group)) == 1
    is_whole = detailed or first.severity is Severity.ERROR or len(group) <= _MOST_SHOWN
    shown = group if is_whole else group[: 1 if is_shared else _MOST_SHOWN - 1]
    title = f"{first.summary or first.message} ({len(group):,} times)"
    lines = wrap(title, tail="" if is_shared else rule)
    for fix, sharing in by_fix(shown).items():
        for found in sharing:
            lines += wrap(f"- {shorten(headline(found), width)}", "  ", _place(found))
        if not is_shared:
            lines += [f"  {line}" for line in wrap(f"Fix: {shorten(fix, width)}")]
    if rest := dict.fromkeys(name for found in group[len(shown) :] for name in members(found)):
        lines += wrap(f"- Also {listing((shorten(n) for n in rest), most=_MOST_LISTED)}.", "  ")
    return lines + wrap(f"Fix: {shorten(first.fix, width)}", tail=rule) if is_shared else lines


def tally(findings: Sequence[Finding], *, detailed: bool = False) -> str:
    """`1 error, 2 warnings, 6 hints (--detail detailed shows them)`."""
    counts = Counter(finding.severity for finding in findings)
    shown = [plural(counts[s], s.value) for s in (Severity.ERROR, Severity.WARNING) if counts[s]]
    if not counts[Severity.HINT]:
        return ", ".join(shown) or "no findings"
    hints = plural(counts[Severity.HINT], "hint")
    if not detailed:
        hints += " (--detail detailed shows them)"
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
