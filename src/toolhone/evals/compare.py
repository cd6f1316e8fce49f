"""Say whether B is better than A, from the tasks that both were graded on."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any, Literal

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import listing, plural
from toolhone.evals.records import Trial
from toolhone.evals.results import EvalResults
from toolhone.evals.stats import paired_difference
from toolhone.evals.summary import by_task

_Pairs = Sequence[tuple[list[Trial], list[Trial]]]


@dataclass(frozen=True)
class Means:
    """A mean per trial, in A and in B."""

    before: float
    after: float


@dataclass(frozen=True)
class Comparison:
    verdict: Literal["better", "worse", "inconclusive"]  # on B
    tasks: int
    pass_rate: Means
    difference: float
    interval: tuple[float, float]
    detectable: float  # the smallest difference that this many tasks find four times in five
    fixed: list[str]
    broken: list[str]
    calls: Means
    tokens: Means
    steps: Means
    tags: dict[str, Means]  # pass rates
    missing_trials: int  # with no grade on either side, or of tasks that only A has
    warnings: list[str]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


def compare_results(a: EvalResults, b: EvalResults) -> Comparison:
    paired = _paired(a, b)
    pairs = list(paired.values())
    gains = {task: _rate(new) - _rate(old) for task, (old, new) in paired.items()}
    gain = paired_difference(list(gains.values()))
    tagged: dict[str, list[str]] = {}
    for task in paired:
        for tag in b.run.tasks[task].tags:
            tagged.setdefault(tag, []).append(task)
    return Comparison(
        verdict=gain.verdict,
        tasks=len(pairs),
        pass_rate=_change(pairs, lambda trial: trial.passed),
        difference=gain.mean,
        interval=(gain.low, gain.high),
        detectable=gain.detectable,
        fixed=[task for task, change in gains.items() if change > 0],
        broken=[task for task, change in gains.items() if change < 0],
        calls=_change(pairs, lambda trial: len(trial.calls)),
        tokens=_change(pairs, lambda trial: trial.usage.total),
        steps=_change(pairs, lambda trial: trial.steps),
        tags={
            tag: _change([paired[task] for task in tasks], lambda trial: trial.passed)
            for tag, tasks in sorted(tagged.items())
        },
        missing_trials=a.ungraded
        + b.ungraded
        + len(a.run.tasks.keys() - b.run.tasks) * b.run.trials,
        warnings=_warnings(a, b, set(paired)),
    )


def _paired(a: EvalResults, b: EvalResults) -> dict[str, tuple[list[Trial], list[Trial]]]:
    before, after = (by_task(t for t in side.trials if t.graded) for side in (a, b))
    both = [task for task in after if task in before]
    if not (same := [t for t in both if a.run.tasks[t].prompt == b.run.tasks[t].prompt]):
        cause = "No task has the same prompt" if both else "No task was graded"
        raise ToolhoneError(
            "NOTHING_TO_COMPARE",
            f"{cause} in both {a.folder} and {b.folder}.",
            "Run the same tasks on both sides.",
        )
    return {task: (before[task], after[task]) for task in same}


def _rate(trials: list[Trial]) -> float:
    return fmean(trial.passed for trial in trials)


def _change(pairs: _Pairs, measure: Callable[[Trial], float]) -> Means:
    return Means(*(fmean(fmean(map(measure, pair[side])) for pair in pairs) for side in (0, 1)))


def _warnings(a: EvalResults, b: EvalResults, paired: set[str]) -> list[str]:
    found = []
    if left := [task for task in a.run.tasks | b.run.tasks if task not in paired]:
        found.append(
            f"{plural(len(left), 'task')} left out, as not graded with the same prompt "
            f"on both sides: {listing(left, most=4)}."
        )
    marks = a.run.fingerprints, b.run.fingerprints
    changed = [part for part in marks[0] if marks[0][part] != marks[1].get(part)]
    changed = [part for part in changed if part != "agent" or "model" not in changed]
    if len(changed) > 1:
        found.append(f"The {listing(changed)} changed, so any of them may be the cause.")
    elif changed == ["suite"] and not left:
        found.append("The suite changed, so the two sides may not be graded alike.")
    for side in (a, b):
        if missing := side.ungraded:
            found.append(f"{side.folder} has {plural(missing, 'trial')} with no grade.")
    if any(b.run.tasks[task].model_judged for task in paired):
        found.append("Some tasks are model-judged.")
    return found
