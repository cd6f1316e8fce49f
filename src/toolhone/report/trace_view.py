"""`trace view`: the statistics and every run on one page."""

from collections.abc import Sequence
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import write_atomic
from toolhone.core.secrets import redact
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.report import trace_blame, trace_stats
from toolhone.report.html import render_page
from toolhone.trace.redaction import Redactor
from toolhone.trace.select import blame_runs, held
from toolhone.trace.stats import Stats

MOST_RUNS = 1_000  # on one page; failed ones are kept first

_WORTH_MARKING = 0.4  # the least score, in a run that is not known to have failed


def write_view(out: Path, stats: Stats, *, redacted: bool) -> int:
    """Fill `stats` from its transcripts, write the page, and say how many runs it lists."""
    transcripts = stats.transcripts
    mask = Redactor() if redacted else None
    runs = list(map(mask.run, transcripts)) if mask else held(transcripts)
    if transcripts.has_read(out):
        raise ToolhoneError(
            "USAGE", f"{out} is one of the transcripts.", "Give --out another name."
        )
    counted = stats.count(runs)
    admitted = [run for run in runs if run.name in counted]
    kept = {run.name for run in sorted(admitted, key=lambda run: run.outcome != "fail")[:MOST_RUNS]}
    listed = [run for run in admitted if run.name in kept]
    tools = [ToolSpec(mask.value(t.definition)) for t in stats.offered] if mask else stats.offered
    suspects = {
        run.name: [s for s in found if run.outcome or s.score >= _WORTH_MARKING]
        for run, found in blame_runs(
            [r for r in listed if r.outcome in ("fail", None)], runs, tools
        )
    }
    label = listing((path.absolute().name for path in transcripts.paths), most=2)
    notes = " ".join(trace_stats.skipped_notes(transcripts))
    label, notes = (redact(text) if redacted else text for text in (label, notes))
    write_atomic(
        out, _page(label, notes, stats, [(run, suspects.get(run.name, [])) for run in listed])
    )
    return len(listed)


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
        rows=rows,
        action=trace_blame.action,
        cover=trace_blame.cover,
        strength=trace_blame.strength,
    )
