"""A check's report, in each of its formats."""

import json
from collections.abc import Sequence

from toolhone.checks.report import CheckReport
from toolhone.core.findings import ANTI_PATTERNS, Category, Finding, Severity
from toolhone.core.text import listing, plural, shorten
from toolhone.report.findings import by_cause, finding_lines, headline, tally
from toolhone.report.terminal import one_line, paint, table

_HEADER = ("tool", *map(str, ANTI_PATTERNS), "next step")
_MOST_ROWS = 20
_MOST_PAIRS = 6


def render(
    report: CheckReport,
    output_format: str = "text",
    *,
    detailed: bool = False,
    colour: bool = False,
    sections: Sequence[Sequence[str]] = (),
) -> str:
    """`sections` are further blocks of plain text, shown before the totals."""
    if output_format == "json":
        return json.dumps(report.to_json())
    sections = [*sections, *_context(report, detailed)]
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
    blocks = [finding_lines(report.findings, detailed=detailed, colour=colour)]
    if rows := _rows(report, detailed):
        head, *body = table(_HEADER, rows[: None if detailed else _MOST_ROWS], "<^^^^^<")
        more = [f"... and {len(rows) - len(body):,} more"] * (len(body) < len(rows))
        key = ["x: an error or a warning   ?: a hint"] * any("?" in row[1:-1] for row in rows)
        footer = [paint(one_line(line), "dim", colour) for line in (*more, *key)]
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
        lines += ["", f"### {first.severity}: {escape(first.summary)} (`{first.rule}`)", ""]
        lines += [f"- {escape(f'{found.location}: {headline(found)}')}" for found in group]
        lines += ["", f"**Fix:** {escape(first.fix)}"]
    if rows := _rows(report, detailed):
        lines += ["", *markdown.table(_HEADER, rows)]
    for line in (*_pairs(report, detailed), *_changes(report, detailed), *report.notes):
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
    aside = [f"; {report.suppressed:,} suppressed"] * bool(report.suppressed)
    aside += [f"; {report.in_baseline:,} in the baseline"] * bool(report.in_baseline)
    return tally(report.findings, detailed=detailed) + "".join(aside)


def _rows(report: CheckReport, detailed: bool) -> list[list[str]]:
    """One row for each tool that shows an anti-pattern, the worst first."""
    of_tool: dict[str, list[Finding]] = {tool.name: [] for tool in report.tools}
    for found in report.findings:
        if found.category in ANTI_PATTERNS:
            for name in (found.subject, *found.related * (found.category is Category.OVERLAP)):
                of_tool.get(name, []).append(found)
    rows = []
    for name, findings in of_tool.items():
        shown = [found for found in findings if detailed or found.severity is not Severity.HINT]
        if shown:
            marks = {found.category: "?" for found in findings}
            marks |= {f.category: "x" for f in findings if f.severity is not Severity.HINT}
            shown.sort(key=lambda f: (f.severity.rank, ANTI_PATTERNS.index(f.category)))
            steps = list(dict.fromkeys(found.step for found in shown if found.step))
            cells = [marks.get(category, "") for category in ANTI_PATTERNS]
            rows.append([shorten(name, 40), *cells, "; ".join(steps[:2])])
    return sorted(rows, key=lambda row: -row[1:-1].count("x"))


def _pairs(report: CheckReport, detailed: bool) -> list[str]:
    pairs = [
        _pair(found)
        for found in report.findings
        if found.category is Category.OVERLAP and (detailed or found.severity is not Severity.HINT)
    ]
    shown = pairs[: None if detailed else _MOST_PAIRS]
    more = [f"... and {len(pairs) - len(shown):,} more"] * (len(shown) < len(pairs))
    return [one_line(f"Overlap: {pair}") for pair in (*shown, *more)]


def _pair(found: Finding) -> str:
    others = ("its namesake" if name == found.subject else name for name in found.related)
    return f"{found.subject} ~ {listing(dict.fromkeys(others), most=3)}"


def _changes(report: CheckReport, detailed: bool) -> list[str]:
    if not report.changes:
        return []
    total = sum(change.tokens for change in report.changes)
    shown = report.changes[: None if detailed else _MOST_ROWS]
    return [
        f"Since the baseline: {plural(len(report.changes), 'change')}, {total:+,} tokens",
        *(f"  {c.change:<8} {c.kind} {c.name} ({c.tokens:+,})" for c in shown),
    ]
