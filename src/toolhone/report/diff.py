"""What changed between two versions, as text and as a pull request's comment."""

from collections.abc import Sequence
from dataclasses import replace

from toolhone.contract.pairs import ContractDiff
from toolhone.core.findings import Finding, Severity
from toolhone.core.text import listing, plural, show
from toolhone.report import markdown
from toolhone.report.findings import wrap
from toolhone.report.terminal import one_line, paint

_GROUPS = {
    Severity.ERROR: ("Breaks callers", "red"),
    Severity.WARNING: ("Changes what a call does or returns", "yellow"),
    Severity.HINT: ("Other changes", "cyan"),
}
_MOST_HINTS = 12
_MOST_ROWS = 100  # a comment may have 65,536 characters


def diff_text(difference: ContractDiff, *, detailed: bool, colour: bool) -> str:
    scope = one_line(f"{difference.old.label} -> {difference.new.label}: {_sizes(difference)}")
    if difference.bump == "none":
        return f"{scope}; {paint('no changes', 'green', colour)}"
    lines = [paint(scope, "bold", colour)]
    for severity, (title, style) in _GROUPS.items():
        group = _of(difference, severity)
        shown = group[: _MOST_HINTS if severity is Severity.HINT and not detailed else None]
        if shown:
            lines += ["", paint(f"{severity}: {title}", style, colour)]
        lines += [line for found in shown for line in _entry(found, f"[{found.rule}]")]
        if len(shown) < len(group):
            lines.append(f"  ... and {len(group) - len(shown):,} more (--detail detailed)")
    if difference.accepted:
        lines += ["", "Accepted"]
    lines += [line for found, why in difference.accepted for line in _entry(found, f"({why})")]
    lines += ["", f"{_verdict(difference)}."]
    for first in _breaks(difference)[:1]:
        lines += [f"Fix: {first.fix}", "Or accept the break in toolhone.toml:"]
        entry = {"rule": first.rule, "subject": first.subject, "reason": "WHY"}
        lines += [
            "  [[suppress]]",
            *(one_line(f"  {k} = {show(v, 200)}") for k, v in entry.items()),
        ]
    return "\n".join(lines)


def diff_markdown(difference: ContractDiff) -> str:
    lines = [f"### toolhone: {_verdict(difference)}", "", f"{_sizes(difference)}."]
    rows = [
        [effect, found.subject, found.message]
        for severity, effect in ((Severity.ERROR, "Breaks"), (Severity.WARNING, "Changes"))
        for found in _of(difference, severity)
    ]
    rows += [["Accepted", f.subject, f"{f.message} ({why})"] for f, why in difference.accepted]
    if rows:
        lines += ["", *_table(("Effect", "Name", "Change"), rows)]
    if hints := [[f.subject, f.message] for f in _of(difference, Severity.HINT)]:
        summary = f"<details><summary>{plural(len(hints), 'other change')}</summary>"
        lines += ["", summary, "", *_table(("Name", "Change"), hints), "", "</details>"]
    return "\n".join(lines)


def _table(header: Sequence[str], rows: list[list[str]]) -> list[str]:
    more = ["", f"And {len(rows) - _MOST_ROWS:,} more."] if len(rows) > _MOST_ROWS else []
    return [*markdown.table(header, rows[:_MOST_ROWS]), *more]


def _of(difference: ContractDiff, severity: Severity) -> list[Finding]:
    """One entry for a change that several share, with all their names as its subject."""
    alike: dict[str, list[Finding]] = {}
    for found in difference.findings:
        if found.severity is severity:
            alike.setdefault(found.message, []).append(found)
    most = 8 if severity is Severity.HINT else 10_000
    return [
        replace(group[0], subject=listing((found.subject for found in group), most=most))
        for group in alike.values()
    ]


def _breaks(difference: ContractDiff) -> list[Finding]:
    return [found for found in difference.findings if found.severity is Severity.ERROR]


def _entry(found: Finding, tail: str) -> list[str]:
    return [f"  {line}" for line in wrap(f"{found.subject}: {found.message}", "  ", tail)]


def _verdict(difference: ContractDiff) -> str:
    if difference.bump == "none":
        return "No changes"
    if breaks := len(_breaks(difference)):
        state = plural(breaks, "breaking change")
    else:
        state = "Every break is accepted" if difference.bump == "major" else "Nothing breaks"
    return f"{state}. Raise the {difference.bump} version"


def _sizes(difference: ContractDiff) -> str:
    old, new = difference.old, difference.new
    counts = [(kind, old.count(kind), new.count(kind)) for kind in ("tool", "skill")]
    return ", ".join(
        plural(after, noun) + (f" ({after - before:+,})" if after != before else "")
        for noun, before, after in (*counts, ("token", old.tokens, new.tokens))
        if before or after
    )
