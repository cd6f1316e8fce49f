"""A probe's report as text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from toolhone.core.config import REVIEW_FILE
from toolhone.core.findings import Finding, Location, Severity
from toolhone.core.text import listing, plural, shorten, show
from toolhone.core.tools import compact_json
from toolhone.probe.run import ProbeReport
from toolhone.report.findings import by_cause, finding_lines, tally
from toolhone.report.terminal import one_line, paint, table, unused
from toolhone.sources import Source

_INDENT = " " * 9
_PROXY_FIXES = ("schema-not-enforced", "result-over-budget", "error-without-next-step")


def render(report: ProbeReport, source: Source, *, detailed: bool, colour: bool) -> str:
    checked = report.checked
    scope = one_line(
        f"{checked.title}: {plural(len(report.calls), 'call')} to {len(report.probed):,} of "
        f"{plural(len(checked.tools), 'tool')}"
    )
    if report.dry_run:
        rows = [
            [c.tool.name, c.kind, shorten(compact_json(c.arguments), 400)] for c in report.calls
        ]
        body = table(["tool", "kind", "arguments"], rows)
        last = (
            "Nothing was called. In a run, reads are also repeated, and tried with values that "
            "other reads return."
        )
    else:
        groups = by_cause(checked.findings, detailed=detailed)
        body = [line for group in groups for line in _entry(group, detailed, colour)]
        last = tally(checked.findings, detailed=detailed)
        if checked.suppressed:
            last += f"; {checked.suppressed:,} suppressed"
    blocks = [body, _not_covered(report, detailed)]
    then = map(one_line, [] if report.dry_run else _next_lines(report, source))
    if not any(blocks):
        return "\n".join([f"{scope}; {paint(last, 'green', colour)}", *then])
    lines = [line for block in blocks if block for line in (*block, "")]
    return "\n".join([paint(scope, "bold", colour), "", *lines, last[0].upper() + last[1:], *then])


def _next_lines(report: ProbeReport, source: Source) -> Iterator[str]:
    if any(
        f.rule in _PROXY_FIXES and f.severity is not Severity.HINT for f in report.checked.findings
    ):
        yield "If you cannot change the server, a proxy adds validation, bounds and next steps:"
        yield f"  {source.command_line('serve')}"
    if Path(REVIEW_FILE).exists():
        yield f"Next: {source.command_line('draft', '--out', unused('suite.yaml'))}"
    else:
        yield f"Next: {source.command_line('review', '--brief')}"


def _entry(group: Sequence[Finding], detailed: bool, colour: bool) -> list[str]:
    """One cause, with commands that are never wrapped, so that they can be pasted."""
    shown = group if detailed or group[0].severity is Severity.ERROR else group[:1]
    # The title names the server, so only a line of its source is worth showing.
    placed = [f if f.location.line else replace(f, location=Location("")) for f in shown]
    lines = finding_lines(placed, detailed=detailed, colour=colour)
    if others := [found.subject for found in group[len(shown) :]]:
        lines.append(_INDENT + one_line(f"The same in {listing(others, most=6)}."))
    for found in shown:
        if after := found.evidence.get("after"):
            between = f"{after['tool']} {show(after['arguments'], 200)}"
            lines.append(_INDENT + one_line(f"In one session, before and after {between}:"))
        lines.append(_INDENT + one_line(f"$ {found.evidence['reproduce']}"))
    return lines


def _not_covered(report: ProbeReport, detailed: bool) -> list[str]:
    most = 10_000 if detailed else 12
    lines = [line for note in report.checked.notes for line in note.splitlines()]
    if failed := report.never_succeeded:
        lines.append(f"No successful call: {listing(failed, most=most)}.")
        answers = list(failed.items())[: None if detailed else 1]  # one often explains them all
        lines += [f"  {name}: {shorten(answer, 100)}" for name, answer in answers]
        lines.append("  To have results judged too, give valid arguments with --samples FILE:")
        first = next(tool for tool in report.checked.tools if tool.name in failed)
        wanted = [p for p in first.parameters() if p.required] or list(first.parameters())[:1]
        needed = ", ".join(f"{p.name}: VALUE" for p in wanted)
        lines.append(f"  tools: {{{first.name}: {{{needed or 'NAME: VALUE'}}}}}")
    for reason in dict.fromkeys(report.skipped.values()):
        names = [name for name, why in report.skipped.items() if why == reason]
        lines.append(f"Skipped, {reason}: {listing(names, most=most)}.")
    if any("read-only" in reason for reason in report.skipped.values()):
        lines.append("  --allow NAME calls one for real. --dry-run shows the calls first.")
    return list(map(one_line, lines))
