"""`trace view`: the statistics and every run on one page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from toolhone.core.files import write_atomic
from toolhone.core.findings import Finding
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.report import trace_blame, trace_stats
from toolhone.report.html import render_page, require_page
from toolhone.report.timeline import Note, Timelines, request_of
from toolhone.trace.blame import suspects_of
from toolhone.trace.case import Case, Fact
from toolhone.trace.error_text import is_refusal
from toolhone.trace.redaction import Redactor
from toolhone.trace.select import cases_of, held
from toolhone.trace.stats import Stats
from toolhone.trace.suspects import Suspect
from toolhone.trace.transcripts import Run

MOST_RUNS = 5_000  # on one page; failed ones are kept first

Judge = Callable[[Mapping[str, Case]], Mapping[str, Fact]]

_TITLES = {"fact": "Blamed: proven", "judged": "Blamed by a model", "lead": "A lead, not proven"}


@dataclass(frozen=True)
class _Row:
    index: int  # in the page's timelines
    run: Run
    request: str
    calls: int
    errors: int
    suspects: list[Suspect]


def write_view(out: Path, stats: Stats, judge: Judge, *, redacted: bool) -> int:
    """Fill `stats` from its transcripts, write the page, and say how many runs it lists.

    Secrets are always masked. `redacted` masks e-mail addresses too. `judge` gives the step that
    a model names in each run.
    """
    require_page(out, "trace view", "runs")
    transcripts = stats.transcripts
    runs = held(transcripts)
    mask = Redactor(runs, addresses=redacted)
    runs = list(map(mask.run, runs))
    counted = stats.count(runs)
    admitted = [run for run in runs if run.name in counted]
    kept = sorted(admitted, key=lambda run: run.outcome != "fail")[:MOST_RUNS]
    tools = [ToolSpec(mask(tool.definition)) for tool in stats.offered]
    cases = cases_of([run for run in kept if run.outcome in ("fail", None)], runs, tools)
    judged = judge(cases) if cases else {}
    timelines, rows, findings = Timelines(), {}, stats.findings()
    for run in kept:
        if timelines.is_full:
            break
        found = suspects_of(cases.pop(run.name), judged.get(run.name)) if run.name in cases else []
        # A run with no verdict may have gone well, so a mere lead is noise there.
        suspects = [suspect for suspect in found if run.outcome or not suspect.is_guess]
        own = [finding for finding in findings if finding.evidence.get("run") == run.name]
        rows[run.name] = _row(run, suspects, own, timelines)
    skipped = mask(trace_stats.skipped_notes(transcripts))
    page = render_page(
        "trace.html",
        label=mask(listing((path.absolute().name for path in transcripts.paths), most=2)),
        stats=stats,
        tables=trace_stats.tables(stats),
        findings=[(finding, trace_stats.whence(finding)) for finding in findings],
        notes=[trace_stats.caveat(stats), trace_stats.unflagged(stats), *skipped],
        unread=trace_stats.unread(stats, name_files=False),
        rows=[rows[run.name] for run in admitted if run.name in rows],
        listed=rows,
        timelines=timelines,
    )
    write_atomic(out, page)
    return len(rows)


def _row(run: Run, suspects: list[Suspect], findings: list[Finding], timelines: Timelines) -> _Row:
    notes = [
        Note(
            suspect.event.id,
            suspect.basis,
            _TITLES[suspect.basis],
            [evidence.message for evidence in suspect.evidence],
            ""
            if suspect.is_guess or suspect.event.kind == "user"
            else trace_blame.cover(suspect.cause),
        )
        for suspect in suspects
    ]
    notes += [
        Note(f.evidence["step"], "warning", f"Finding on {f.subject}", [f.message], f"Fix: {f.fix}")
        for f in findings
    ]
    about = " · ".join(filter(None, [run.format.name, run.setup.model]))
    results = [result for event in run.events for result in event.results]
    return _Row(
        timelines.add(run.name, run.events, notes, outcome=run.outcome, about=about),
        run,
        request_of(run.events) or request_of(run.setup.history),
        calls=sum(len(event.calls) for event in run.events),
        errors=sum(result.is_error and not is_refusal(result) for result in results),
        suspects=suspects,
    )
