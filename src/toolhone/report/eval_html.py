"""The results of a run as one HTML page."""

from collections import Counter
from pathlib import PurePath
from typing import Any

from toolhone.core.events import Event
from toolhone.evals.records import Trial
from toolhone.evals.results import EvalResults
from toolhone.evals.summary import Confusion
from toolhone.report.eval import money
from toolhone.report.html import render_page

# Past these, a browser would crawl. results.json and the logs hold the rest.
MAX_TRANSCRIPTS = 300
MAX_TASKS = 1_000
MAX_MATRIX = 16  # tools on a side
MAX_BARS = 10


def eval_html(results: EvalResults) -> str:
    tasks = sorted(results.tasks.items(), key=lambda item: item[1].pass_rate or 0)[:MAX_TASKS]
    shown: dict[str, list[Trial]] = {}
    for trial in _with_transcript(results):
        shown.setdefault(trial.task, []).append(trial)
    wrong = [pair for pair in results.confusion if pair.expected != pair.chosen]
    # The confused tools come first, so that they are the ones that fit.
    names = dict.fromkeys(n for p in (*wrong, *results.confusion) for n in (p.expected, p.chosen))
    axis = sorted(list(names)[:MAX_MATRIX], key=lambda name: (name is None, name or ""))
    counts = {(pair.expected, pair.chosen): pair.count for pair in results.confusion}
    failures, errors = results.reasons("fail"), results.reasons("error")
    dearest = sorted(results.tasks.items(), key=lambda item: -(item[1].cost or item[1].usage.total))
    return render_page(
        "eval.html",
        results=results,
        title=PurePath(results.run.suite).name,
        summary=results.summary,
        tasks=tasks,
        can_filter=len(tasks) > 8,
        reasons={
            task: failures.get(task, Counter()) + errors.get(task, Counter()) for task, _ in tasks
        },
        transcripts={task: sorted(group, key=lambda t: t.trial) for task, group in shown.items()},
        left_out=max(0, len(results.trials) - MAX_TRANSCRIPTS),
        rows=[name for name in axis if any((name, chosen) in counts for chosen in axis)],
        columns=axis,
        counts=counts,
        confused=_with_findings(
            results, [p for p in wrong if p.expected and p.chosen][:MAX_MATRIX]
        ),
        dearest=[item for item in dearest[:MAX_BARS] if item[1].usage.total],
        money=money,
        first_wrong=_first_wrong,
    )


def _with_findings(
    results: EvalResults, pairs: list[Confusion]
) -> list[tuple[Confusion, list[dict[str, Any]]]]:
    """A finding is told once, beside the first pair that it bears on."""
    told: list[dict[str, Any]] = []
    rows = []
    for pair in pairs:
        fresh = [found for found in results.findings(pair) if found not in told][:2]
        told += fresh
        rows.append((pair, fresh))
    return rows


def _first_wrong(trial: Trial, events: list[Event]) -> Event | None:
    faulted = {failure.event_id for failure in trial.failures}
    return next((event for event in events if event.id in faulted), None)


def _with_transcript(results: EvalResults) -> list[Trial]:
    """One of each outcome of every task before a second, and failures before passes."""
    seen: Counter[tuple[str, str]] = Counter()

    def rank(trial: Trial) -> tuple[int, bool]:
        seen[trial.task, trial.outcome] += 1
        return seen[trial.task, trial.outcome], trial.passed

    return sorted(results.trials, key=rank)[:MAX_TRANSCRIPTS]
