"""`trace view`: the statistics and every run on one page."""

from collections.abc import Sequence
from pathlib import Path

from toolhone.core.files import require_replaceable, write_atomic
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.report import trace_blame, trace_stats
from toolhone.report.html import render_page
from toolhone.trace.blame import suspects_of
from toolhone.trace.redaction import Redactor
from toolhone.trace.select import cases_of, held
from toolhone.trace.stats import Stats

MOST_RUNS = 1_000  # on one page; failed ones are kept first


def write_view(out: Path, stats: Stats, *, redacted: bool) -> int:
    """Fill `stats` from its transcripts, write the page, and say how many runs it lists.

    Secrets are always masked. `redacted` masks e-mail addresses too.
    """
    require_replaceable(out, "a page that `trace view` wrote", _is_page)
    transcripts = stats.transcripts
    runs = held(transcripts)
    mask = Redactor(runs, addresses=redacted)
    runs = list(map(mask.run, runs))
    counted = stats.count(runs)
    admitted = [run for run in runs if run.name in counted]
    kept = {run.name for run in sorted(admitted, key=lambda run: run.outcome != "fail")[:MOST_RUNS]}
    listed = [run for run in admitted if run.name in kept]
    tools = [ToolSpec(mask(tool.definition)) for tool in stats.offered]
    cases = cases_of([run for run in listed if run.outcome in ("fail", None)], runs, tools)
    suspects = {
        run.name: [s for s in suspects_of(cases[run.name]) if run.outcome or not s.is_guess]
        for run in listed
        if run.name in cases
    }
    label = mask(listing((path.absolute().name for path in transcripts.paths), most=2))
    notes = mask(" ".join(trace_stats.skipped_notes(transcripts)))
    write_atomic(
        out, _page(label, notes, stats, [(run, suspects.get(run.name, [])) for run in listed])
    )
    return len(listed)


def _is_page(text: str) -> bool:
    return (
        text.startswith("<!doctype html>") and " · toolhone</title>" in text and 'id="runs"' in text
    )


def _page(label: str, notes: str, stats: Stats, blamed: Sequence[trace_blame.Blamed]) -> str:
    rows = []
    for run, suspects in blamed:
        events = list(run.events)
        rows.append(
            {
                "run": run,
                "suspects": suspects[:3],
                "prompt": next(
                    (event.text for event in (*run.setup.history, *events) if event.kind == "user"),
                    "",
                ),
                "calls": [call.name for event in events for call in event.calls],
                "errors": sum(result.is_error for event in events for result in event.results),
            }
        )
    return render_page(
        "trace.html",
        label=label,
        stats=stats,
        tables=trace_stats.tables(stats),
        findings=[(f, trace_stats.whence(f)) for f in stats.findings()],
        notes=f"{trace_stats.caveat(stats)} {trace_stats.unflagged(stats)} {notes}",
        unread=trace_stats.unread(stats, name_files=False),
        rows=rows,
        action=trace_blame.action,
        cover=trace_blame.cover,
        strength=trace_blame.strength,
    )
