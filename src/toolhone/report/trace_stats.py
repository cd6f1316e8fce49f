"""`trace stats` as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import msgspec

from toolhone.core.findings import Finding
from toolhone.core.text import listing, plural, shorten
from toolhone.report.findings import headline, wrap
from toolhone.report.terminal import duration, one_line, paint, percent, table
from toolhone.trace.counts import Counts
from toolhone.trace.stats import Stats
from toolhone.trace.transcripts import Transcripts

_COLUMNS = (
    "calls",
    "errors",
    "error rate",
    "refused",
    "recovered",
    "repeats",
    "~tokens",
    "~per call",
    "time per call",
)

_MOST_ROWS, _MOST_ERRORS, _MOST_FINDINGS = 20, 8, 10


def _cells(counts: Counts) -> list[str]:
    return [
        f"{counts.calls:,}",
        f"{counts.failures:,}",
        percent(counts.error_rate),
        f"{counts.refused:,}" if counts.refused else "-",
        percent(counts.recovery_rate),
        f"{counts.repeats:,}",
        f"{counts.result_tokens:,}",
        f"{counts.mean_tokens:,.0f}",
        duration(counts.mean_seconds),
    ]


def tables(stats: Stats) -> list[tuple[list[str], list[list[str]]]]:
    """The header and rows for tools, scripts, servers, skills and skills' files."""
    tools = [[tool.name, *_cells(tool.counts)] for tool in stats.tools]
    scripts = [[command.name, *_cells(command.counts)] for command in stats.commands]
    servers = [[name, *_cells(counts)] for name, counts in stats.servers.items()]
    skills = []
    for (name, tag), use in sorted(stats.skills.items()):
        outcomes = use.outcomes
        passed = percent(outcomes.passed / outcomes.graded if outcomes.graded else None)
        label = f"{name} [{tag}]" if tag else name
        skills.append([label, f"{outcomes.runs:,}", passed, *_cells(use.counts)])
    found = [
        (["tool"], tools),
        (["script"], scripts),
        (["server"], servers),
        (["skill [tag]", "runs", "passed"], skills),
    ]
    filled = [_filled([*header, *_COLUMNS], rows) for header, rows in found if rows]
    by_cost = sorted(stats.skill_files.items(), key=lambda pair: -pair[1].tokens)
    files = [["/".join(place), f"{use.reads:,}", f"{use.tokens:,}"] for place, use in by_cost]
    return [*filled, (["skill file", "reads", "~tokens"], files)] if files else filled


def _filled(header: list[str], rows: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Without the columns that the logs say nothing about."""
    kept = [at for at in range(len(header)) if not at or any(row[at] != "-" for row in rows)]
    return [header[at] for at in kept], [[row[at] for at in kept] for row in rows]


_BLIND_SPOTS = {
    "ATIF": "Not every ATIF log marks errors, so 0 may mean unknown.",
    "Cursor": "Cursor does not log results, so its errors are unknown.",
    "Gemini CLI stream": "Gemini CLI's stream has no exit codes; its session file does.",
}


def caveat(stats: Stats) -> str:
    blind = (text for name, text in _BLIND_SPOTS.items() if name in stats.transcripts.files)
    return " ".join(["~ Result sizes are estimates, at four bytes a token.", *blind])


def unread(stats: Stats, *, name_files: bool = True) -> str:
    if not stats.unread_calls:
        return ""
    files = listing(stats.transcripts.unread_calls, most=2)
    count = plural(stats.unread_calls, "entry looks", "entries look")
    where = f" They are in {files}." if files else " They are results whose call the log lacks."
    said = f"The counts are too low: {count} like a tool call and could not be read."
    return said + where if name_files else said


def unflagged(stats: Stats) -> str:
    """Without it, a server that never sets the flag would seem never to fail."""
    tools = sorted((t for t in stats.tools if t.unflagged), key=lambda t: -t.unflagged)
    if not tools:
        return ""
    count = plural(sum(tool.unflagged for tool in tools), "result reads", "results read")
    names = listing((f"{tool.name} ({tool.unflagged:,})" for tool in tools), most=4)
    return f"Not counted: {count} like an error without being marked as one, from {names}."


def whence(finding: Finding) -> str:
    evidence = finding.evidence
    place = f"; see run {evidence['run']}, step {evidence['step']}" if "run" in evidence else ""
    cost = evidence["cost_tokens"]
    return f"Costs about {round(cost, 2 - len(str(cost))):,} input tokens{place}"


def skipped_notes(transcripts: Transcripts) -> list[str]:
    notes = []
    if lines := transcripts.skipped_lines:
        count = plural(lines.total(), "torn or unknown line")
        notes.append(f"Skipped {count} in {listing(lines, most=2)}.")
    if others := transcripts.skipped_files:
        notes.append(f"Skipped {plural(others, 'other file')}.")
    if calls := transcripts.unread_calls.total():
        notes.append(f"{calls:,} of what was skipped may be tool calls.")
    return notes + transcripts.unreadable[:3]


def stats_lines(stats: Stats, *, detailed: bool, colour: bool) -> list[str]:
    def first(items: Sequence[Any], most: int) -> tuple[Sequence[Any], list[str]]:
        if detailed or len(items) <= most:
            return items, []
        return items[:most], [f"and {len(items) - most:,} more (--detail detailed shows them)"]

    lines = _summary(stats)
    for header, rows in tables(stats):
        shown, more = first(rows, _MOST_ROWS)
        top, *body = table(header, shown, "<" + ">" * (len(header) - 1))
        lines += ["", paint(top, "bold", colour), *body, *more]
    if stats.tools:
        lines.append(paint(caveat(stats), "dim", colour))
    if note := unflagged(stats):
        lines += wrap(note)
    for refused in (False, True):
        groups, more = first([e for e in stats.errors if e[1].refused == refused], _MOST_ERRORS)
        rows = [[f"{g.count:,}", f"{g.recovered:,}", n, shorten(g.example, 70)] for n, g in groups]
        header = ["errors", "recovered", "tool", "such as"]
        if refused:
            header, rows = ["refused", *header[2:]], [[row[0], *row[2:]] for row in rows]
        if rows:
            top, *body = table(header, rows, ">" * (len(header) - 2))
            lines += ["", paint(top, "bold", colour), *body, *more]
    findings, more = first(stats.findings(), _MOST_FINDINGS)
    lines += ["", *(paint(line, "yellow", colour) for line in wrap(unread(stats)) if line)]
    lines += ["Findings, most costly first:"] if findings else _no_findings(stats)
    for finding in findings:
        top, *body = wrap(headline(finding))
        body += wrap(f"Fix: {finding.fix}")
        body += [
            paint(line, "dim", colour) for line in wrap(f"{whence(finding)}  [{finding.rule}]")
        ]
        lines.append(paint(f"{finding.severity:<9}", "yellow", colour) + paint(top, "bold", colour))
        lines += [" " * 9 + line for line in body]
    return [*lines, *more, "", *map(one_line, skipped_notes(stats.transcripts))]


def _no_findings(stats: Stats) -> list[str]:
    if stats.unread_calls:
        return []
    if not stats.total.calls:
        return ["These logs hold no tool call."]
    if stats.own_tools or stats.own_commands:
        return ["No findings."]
    return ["No findings: every call was of the agent's own tools, which you cannot change."]


def _summary(stats: Stats) -> list[str]:
    total, outcomes, usage = stats.total, stats.outcomes, stats.usage
    files = stats.transcripts.files
    lines = [
        f"{plural(outcomes.runs, 'run')} in {plural(files.total(), 'file')} ({', '.join(files)}): "
        f"{plural(total.calls, 'tool call')}, {plural(total.failures, 'error')}"
    ]
    if total.refused:
        lines[0] += f", {plural(total.refused, 'refused permission')}"
    if usage.total:
        cached = usage.cache_read_tokens + usage.cache_write_tokens
        lines.append(
            f"Tokens: {usage.input_tokens:,} in, {cached:,} cached, {usage.output_tokens:,} out"
        )
    if outcomes.graded:
        rates = "  ".join(
            f"pass^{k} {rate:.3f}" for k, rate in list(outcomes.pass_hat_k.items())[:8]
        )
        lines.append(f"{outcomes.passed:,} of {outcomes.graded:,} passed: {rates}")
    return lines


def stats_json(stats: Stats) -> dict[str, Any]:
    total, transcripts = stats.total, stats.transcripts
    return {
        **stats.outcomes.to_json(),
        "tool_calls": total.calls,
        "tool_errors": total.errors,
        "refused": total.refused,
        "unread_calls": stats.unread_calls,
        "usage": msgspec.structs.asdict(stats.usage),
        "tools": [
            {
                "name": tool.name,
                "server": stats.server_of(tool.name) or None,
                "built_in": not tool.is_own,
                **tool.counts.to_json(),
            }
            for tool in stats.tools
        ],
        "commands": [{"name": use.name, **use.counts.to_json()} for use in stats.commands],
        "skill_files": [
            {"skill": skill, "path": path, **asdict(use)}
            for (skill, path), use in sorted(stats.skill_files.items())
        ],
        "servers": [{"name": name, **counts.to_json()} for name, counts in stats.servers.items()],
        "skills": [
            {"name": name, "tag": tag or None, **use.outcomes.to_json(), **use.counts.to_json()}
            for (name, tag), use in sorted(stats.skills.items())
        ],
        "errors": [
            {"tool": name}
            | {
                key: getattr(group, key)
                for key in ("message", "count", "recovered", "refused", "example", "run", "step")
            }
            for name, group in stats.errors
        ],
        "findings": [finding.to_json() for finding in stats.findings()],
        "files": dict(transcripts.files),
        "skipped_files": transcripts.skipped_files,
        "skipped_lines": transcripts.skipped_lines.total(),
    }
