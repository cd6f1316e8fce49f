"""The pages of `eval` and `compare`."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Failure
from toolhone.core.files import write_atomic
from toolhone.core.secrets import Masker
from toolhone.core.text import plural, show
from toolhone.evals.compare import Comparison
from toolhone.evals.records import TaskInfo, Trial
from toolhone.evals.results import EvalResults
from toolhone.evals.summary import Confusion, Figures, by_task
from toolhone.report.eval import money, trigger_lines
from toolhone.report.html import link, render_page, require_page
from toolhone.report.terminal import duration
from toolhone.report.timeline import Note, Timelines

# Past these, a browser would crawl. results.json and the logs hold the rest.
MAX_TRANSCRIPTS = 2_000
MAX_TASKS = 2_000
MAX_MATRIX = 16  # tools on a side
MAX_BARS = 8


@dataclass(frozen=True)
class _Shown:
    """A trial whose transcript is on the page."""

    index: int  # in the page's timelines
    name: str
    trial: Trial
    steps: dict[str, str]  # where each of its failures is, by its message


@dataclass(frozen=True)
class _Task:
    """One task in one run."""

    id: str
    info: TaskInfo
    figures: Figures | None  # None if it was not run
    reasons: Counter[str]
    shown: list[_Shown] = field(default_factory=list)

    def example(self, passed: bool = False) -> _Shown | None:
        """A graded trial with that result if there is one, and else any."""
        return min(
            self.shown, key=lambda s: (not s.trial.graded, s.trial.passed != passed), default=None
        )

    def evidence(self, reason: str) -> str | None:
        having = (shown for shown in self.shown if reason in shown.steps)
        return next((link(run=shown.name, step=shown.steps[reason]) for shown in having), None)


def eval_html(results: EvalResults) -> str:
    timelines, tasks = Timelines(), _tasks(results)
    # Failures first, and what was not run last.
    listed = sorted(tasks.values(), key=lambda t: (t.figures.pass_rate or 0) if t.figures else 2)
    listed = listed[:MAX_TASKS]
    for trial in _most_telling(results, listed)[:MAX_TRANSCRIPTS]:
        if not timelines.is_full:
            _show(results, trial, tasks[trial.task], timelines)
    wrong = [pair for pair in results.confusion if pair.expected != pair.chosen]
    # The confused tools come first, so that they are the ones that fit.
    names = dict.fromkeys(n for p in (*wrong, *results.confusion) for n in (p.expected, p.chosen))
    axis = sorted(list(names)[:MAX_MATRIX], key=lambda name: (name is None, name or ""))
    counts = {(pair.expected, pair.chosen): pair.count for pair in results.confusion}
    dearest = sorted(results.tasks.items(), key=lambda item: -(item[1].cost or item[1].usage.total))
    return render_page(
        "eval.html",
        results=results,
        title=PurePath(results.run.suite).name,
        summary=results.summary,
        tasks=listed,
        by_id=tasks,
        rows=[name for name in axis if any((name, chosen) in counts for chosen in axis)],
        columns=axis,
        tools_left_out=len(names) - len(axis),
        counts=counts,
        confused=_with_findings(results, wrong[:MAX_MATRIX]),
        dearest=[item for item in dearest[:MAX_BARS] if item[1].usage.total],
        triggers=trigger_lines(results),
        money=money,
        timelines=timelines,
    )


def write_comparison(out: Path, found: Comparison, a: EvalResults, b: EvalResults) -> None:
    require_page(out, "compare", "difference")
    # The folders may be from a release that stored secrets.
    mask = Masker()
    a, b = (replace(side, run=mask(side.run), trials=mask(side.trials)) for side in (a, b))
    before, after = _tasks(a), _tasks(b)
    changes = dict.fromkeys(mask(found.broken), "broken")
    changes |= dict.fromkeys(mask(found.fixed), "fixed")
    for task, new in after.items():
        old = before.get(task)
        is_graded = all(side and side.figures and side.figures.trials for side in (old, new))
        if old and is_graded and old.info.prompt == new.info.prompt:
            changes.setdefault(task, "same")
    timelines, listed = Timelines(), list(changes)[:MAX_TASKS]
    sides = {"A": (a, before), "B": (b, after)}
    ranked = {
        side: by_task(_most_telling(results, [tasks[task] for task in listed]))
        for side, (results, tasks) in sides.items()
    }
    each = max(2, MAX_TRANSCRIPTS // (2 * len(listed)))
    for task in listed:
        if timelines.is_full or len(timelines) >= MAX_TRANSCRIPTS:
            break
        for side, (results, tasks) in sides.items():
            for trial in ranked[side][task][:each]:
                _show(results, trial, tasks[task], timelines, mask, side, changes[task])
    page = render_page(
        "compare.html",
        found=replace(found, tags=mask(found.tags), warnings=mask(found.warnings)),
        sides={"A": a, "B": b},
        rows=[(changes[task], before[task], after[task]) for task in listed],
        # The axis takes in the interval and zero, in steps of ten points.
        reach=min(1, (int(10 * max(map(abs, found.interval))) + 1) / 10),
        timelines=timelines,
    )
    write_atomic(out, page)


def _tasks(results: EvalResults) -> dict[str, _Task]:
    failures, errors = results.reasons("fail"), results.reasons("error")
    return {
        task: _Task(
            task,
            info,
            results.tasks.get(task),
            failures.get(task, Counter()) + errors.get(task, Counter()),
        )
        for task, info in results.run.tasks.items()
    }


def _most_telling(results: EvalResults, tasks: Iterable[_Task]) -> list[Trial]:
    """One trial of each kind in every task before a second, and failures before passes."""
    seen: Counter[tuple[Any, ...]] = Counter()

    def rank(trial: Trial) -> tuple[int, bool]:
        seen[kind := (trial.task, trial.outcome, *trial.choices)] += 1
        return seen[kind], trial.passed

    wanted = {task.id for task in tasks}
    return sorted((trial for trial in results.trials if trial.task in wanted), key=rank)


def _show(
    results: EvalResults,
    trial: Trial,
    task: _Task,
    timelines: Timelines,
    mask: Masker | None = None,
    side: str = "",
    change: str = "",
) -> None:
    about = [plural(len(trial.calls), "call"), plural(trial.usage.total, "token")]
    about += [duration(trial.seconds)] if trial.seconds else []
    try:
        events = results.events(trial)
        about.append(trial.log)
    except ToolhoneError:  # a folder that was kept without its logs
        events = []
        about.append(f"{trial.log} could not be read")
    name = f"{side}/{trial.task}/{trial.trial}" if side else f"{trial.task}/{trial.trial}"
    index = timelines.add(
        name,
        mask(events) if mask else events,
        map(_note, trial.failures),
        outcome=trial.outcome,
        about=" · ".join(about),
        task=trial.task,
        trial=str(trial.trial),
        tags=task.info.tags,
        choices=[[tool or "" for tool in pair] for pair in trial.choices if trial.graded],
        side=side,
        change=change,
    )
    noted = zip(trial.failures, timelines.noted_steps(index), strict=False)
    task.shown.append(_Shown(index, name, trial, {f.message: step for f, step in noted}))


def _note(failure: Failure) -> Note:
    if failure.kind == "harness":
        return Note(None, "lead", "The harness failed, so there is no grade", [failure.message])
    reasons = [failure.message]
    if failure.kind == "missing_call" and failure.expected:
        reasons.append(f"Expected `{failure.tool}` with `{show(failure.expected, 2000)}`.")
    if failure.kind == "rubric":
        return Note(failure.event_id, "judged", "Failed by the judge", reasons)
    return Note(failure.event_id, "fact", f"Failed: {failure.kind.replace('_', ' ')}", reasons)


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
