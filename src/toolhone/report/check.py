"""A check's report, in each of its formats."""

import json
from collections.abc import Sequence
from dataclasses import replace

from toolhone.checks.report import CheckReport
from toolhone.core.findings import ANTI_PATTERNS, Basis, Category, Finding, Location, Severity
from toolhone.core.text import listing, plural, shorten
from toolhone.report.findings import (
    by_cause,
    by_fix,
    finding_lines,
    headline,
    judgement,
    level,
    tally,
)
from toolhone.report.terminal import one_line, paint, table

_HEADER = ("tool", *map(str, ANTI_PATTERNS), "next step")
_MARKS = {
    "x": "an error or a warning",
    "?": "a lead, for `toolhone review` to confirm or drop",
    ".": "a hint",
}
_MOST_ROWS = 20
_MOST_PAIRS = 6


def render(
    report: CheckReport,
    output_format: str = "text",
    *,
    detailed: bool = False,
    colour: bool = False,
) -> str:
    if output_format == "json":
        return json.dumps(report.to_json())
    sections = _context(report, detailed)
    if output_format == "text":
        return "\n".join(_text(report, detailed, colour, sections))
    if output_format == "markdown":
        return "\n".join(_markdown(report, detailed, sections))
    from toolhone.report import annotations

    shown = [found for group in by_cause(report.findings, detailed=detailed) for found in group]
    if output_format == "sarif":
        return json.dumps(annotations.sarif(shown))
    return "\n".join([*annotations.github(shown), f"toolhone: {_totals(report, detailed)}"])


def _text(
    report: CheckReport, detailed: bool, colour: bool, sections: Sequence[Sequence[str]]
) -> list[str]:
    # The first line names the server, so no finding repeats that as its place.
    placed = [
        replace(f, location=Location("")) if str(f.location) == report.title else f
        for f in report.findings
    ]
    blocks = [finding_lines(placed, detailed=detailed, colour=colour)]
    if rows := _rows(report, detailed):
        head, *body = table(_HEADER, rows[: None if detailed else _MOST_ROWS], "<^^^^^<")
        footer = [paint(line, "dim", colour) for line in (*_more(rows, body), *_key(rows))]
        blocks.append([paint(head, "bold", colour), *body, *footer, *_pairs(report, detailed)])
    blocks += [*map(list, sections), [*map(one_line, [*_changes(report, detailed), *report.notes])]]
    scope, totals = one_line(_scope(report)), _totals(report, detailed)
    if not any(blocks):
        return [f"{scope}; {paint(totals, 'green', colour)}"]
    body = [line for block in blocks if block for line in (*block, "")]
    return [paint(scope, "bold", colour), "", *body, totals[0].upper() + totals[1:]]


def _markdown(report: CheckReport, detailed: bool, sections: Sequence[Sequence[str]]) -> list[str]:
    from toolhone.report import markdown
    from toolhone.report.markdown import escape

    lines = [f"## toolhone: {escape(_scope(report))}", "", escape(_totals(report, detailed))]
    for group in by_cause(report.findings, detailed=detailed):
        first = group[0]
        lines += ["", f"### {level(first)}: {escape(first.summary)} (`{first.rule}`)"]
        for fix, sharing in by_fix(group).items():
            items = (f"{f.location}: {headline(f)} {judgement(f)}".strip() for f in sharing)
            lines += ["", *(f"- {escape(item)}" for item in items), "", f"**Fix:** {escape(fix)}"]
    if rows := _rows(report, detailed):
        lines += ["", *markdown.table(_HEADER, rows)]
    for line in (
        *_key(rows),
        *_pairs(report, detailed),
        *_changes(report, detailed),
        *report.notes,
    ):
        lines += ["", escape(line.strip())]
    for section in filter(None, sections):
        lines += ["", *(f"    {line}" for line in section)]
    return lines


def _context(report: CheckReport, detailed: bool) -> list[list[str]]:
    context = report.context
    if not context or not (detailed or context.load_sets):
        return []
    from toolhone.report.skills import context_lines, parts_lines

    parts = parts_lines((skill.name, parts) for skill, parts in report.parts) if detailed else []
    return [parts, context_lines(context)]


def _scope(report: CheckReport) -> str:
    counts = [(len(report.tools), "tool"), (len(report.skills), "skill")]
    pieces = [plural(count, noun) for count, noun in counts if count]
    context = report.context
    always = sum(context.always.values() if context else (tool.tokens for tool in report.tools))
    pieces.append(f"{plural(always, 'token')} on every request")
    if context and (on_demand := sum(context.on_demand.values())):
        pieces.append(f"{on_demand:,} on demand")
    return f"{report.title}: {', '.join(pieces)}"


def _totals(report: CheckReport, detailed: bool) -> str:
    aside = {"suppressed": report.suppressed, "in the baseline": report.in_baseline}
    counts = (f"{count:,} {what}" for what, count in aside.items() if count)
    return "; ".join([tally(report.findings, detailed=detailed), *counts])


def _is_tabled(found: Finding, detailed: bool) -> bool:
    """The table shows leads too, since a guess is all that code has for some anti-patterns."""
    is_shown = detailed or found.severity is not Severity.HINT or found.basis is Basis.LEAD
    return is_shown and found.category in ANTI_PATTERNS


def _mark(found: Finding) -> str:
    if found.severity is not Severity.HINT:
        return "x"
    return "?" if found.basis is Basis.LEAD else "."


def _key(rows: Sequence[Sequence[str]]) -> list[str]:
    used = {mark for row in rows for mark in row[1:-1]}
    meanings = [f"{mark}: {meaning}" for mark, meaning in _MARKS.items() if mark in used]
    return ["   ".join(meanings)] if used - {"x", ""} else []


def _more(whole: Sequence[object], shown: Sequence[object]) -> list[str]:
    return [f"... and {len(whole) - len(shown):,} more"] if len(shown) < len(whole) else []


def _rows(report: CheckReport, detailed: bool) -> list[list[str]]:
    """One row for each tool that shows an anti-pattern, the worst first."""
    of_tool: dict[str, list[Finding]] = {tool.name: [] for tool in report.tools}
    for found in report.findings:
        if _is_tabled(found, detailed):
            others = found.related if found.category is Category.OVERLAP else ()
            for name in (found.subject, *others):
                of_tool.get(name, []).append(found)
    rows = []
    for name, findings in of_tool.items():
        findings.sort(key=lambda f: (list(_MARKS).index(_mark(f)), ANTI_PATTERNS.index(f.category)))
        if marks := {found.category: _mark(found) for found in reversed(findings)}:
            steps = list(dict.fromkeys(shorten(found.step) for found in findings if found.step))
            cells = [marks.get(category, "") for category in ANTI_PATTERNS]
            rows.append([shorten(name, 40), *cells, "; ".join(steps[:2])])
    return sorted(rows, key=lambda row: (-row[1:-1].count("x"), -row[1:-1].count("?")))


def _pairs(report: CheckReport, detailed: bool) -> list[str]:
    overlaps = (f for f in report.findings if f.category is Category.OVERLAP and f.related)
    pairs = [_pair(found) for found in overlaps if _is_tabled(found, detailed)]
    shown = pairs[: None if detailed else _MOST_PAIRS]
    return [*map(one_line, shown), *_more(pairs, shown)]


def _pair(found: Finding) -> str:
    others = ("its namesake" if name == found.subject else name for name in found.related)
    label = "Overlap?" if found.basis is Basis.LEAD else "Overlap:"
    return f"{label} {found.subject} ~ {listing(dict.fromkeys(others), most=3)}"


def _changes(report: CheckReport, detailed: bool) -> list[str]:
    if not report.changes:
        return []
    head = f"Since the baseline: {plural(len(report.changes), 'change')}"
    total = sum(change.tokens for change in report.changes)
    lines = [f"{head}, {total:+,} tokens" if total else head]
    for c in report.changes[: None if detailed else _MOST_ROWS]:
        line = f"  {c.name}: {c.summary}" if c.summary else f"  {c.change:<8} {c.kind} {c.name}"
        lines.append(f"{line} ({c.tokens:+,})" if c.tokens else line)
    return lines
