"""The figures of a run. Harness errors are counted, and enter nothing else."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

import msgspec

from toolhone.core.events import Usage
from toolhone.core.passk import pass_hat_k
from toolhone.evals.records import CallRecord, TaskInfo, Trial
from toolhone.evals.stats import rate_interval

_HORIZONS = (1, 2, 3, 5, 10, 20)

Price = Mapping[str, float]
"""What a million tokens cost: `input`, `output`, and perhaps `cache_read` and `cache_write`."""


class Figures(msgspec.Struct):
    """Totals over the graded trials of a task, a tag or the whole run."""

    tasks: int
    trials: int
    passed: int
    harness_errors: int
    pass_rate: float | None  # the mean over tasks
    interval: tuple[float, float] | None
    pass_hat_k: dict[str, float]
    calls: int
    errors: int
    invalid_arguments: int
    steps: int
    usage: Usage
    cost: float | None
    seconds: float


class ToolFigures(msgspec.Struct):
    calls: int
    errors: int
    invalid_arguments: int
    result_tokens: int
    usage: Usage  # of the model steps that called it
    cost: float | None
    seconds: float


class StepErrors(msgspec.Struct):
    p: float
    predicted: dict[str, float]  # by k, (1-p)^k


class Confusion(msgspec.Struct):
    expected: str | None
    chosen: str | None
    count: int


class Triggers(msgspec.Struct):
    """How often one skill was loaded, in the tasks that say which should be."""

    skill: str
    wanted: int  # trials that should load it
    triggered: int
    rate: float | None
    unwanted: int
    false_triggers: int
    false_rate: float | None


def figures(trials: Sequence[Trial], price: Price | None) -> Figures:
    graded = [trial for trial in trials if trial.graded]
    passes = outcomes(graded)
    rates = [fmean(each) for each in passes.values()]
    calls = [call for trial in graded for call in trial.calls]
    usage = sum((trial.usage for trial in graded), Usage())
    return Figures(
        tasks=len(rates),
        trials=len(graded),
        passed=sum(trial.passed for trial in graded),
        harness_errors=len(trials) - len(graded),
        pass_rate=fmean(rates) if rates else None,
        interval=rate_interval(rates) if rates else None,
        pass_hat_k={str(k): rate for k, rate in pass_hat_k(passes.values()).items()},
        calls=len(calls),
        errors=sum(call.is_error for call in calls),
        invalid_arguments=sum(call.invalid for call in calls),
        steps=sum(trial.steps for trial in graded),
        usage=usage,
        cost=cost(usage, price),
        seconds=round(sum(trial.seconds for trial in graded), 3),
    )


def by_task(trials: Iterable[Trial]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[trial.task].append(trial)
    return dict(groups)


def outcomes(trials: Iterable[Trial]) -> dict[str, list[bool]]:
    groups = by_task(trial for trial in trials if trial.graded)
    return {task: [trial.passed for trial in group] for task, group in groups.items()}


def by_tag(trials: Iterable[Trial], tasks: Mapping[str, TaskInfo]) -> dict[str, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        for tag in tasks[trial.task].tags:
            groups[tag].append(trial)
    return dict(sorted(groups.items()))


def tool_figures(trials: Iterable[Trial], price: Price | None) -> dict[str, ToolFigures]:
    groups: dict[str, list[CallRecord]] = defaultdict(list)
    for call in (call for trial in trials if trial.graded for call in trial.calls):
        groups[call.tool].append(call)
    found = {}
    for tool, calls in sorted(groups.items(), key=lambda item: (-len(item[1]), item[0])):
        usage = sum((call.usage for call in calls), Usage())
        found[tool] = ToolFigures(
            calls=len(calls),
            errors=sum(call.is_error for call in calls),
            invalid_arguments=sum(call.invalid for call in calls),
            result_tokens=sum(call.result_tokens for call in calls),
            usage=usage,
            cost=cost(usage, price),
            seconds=round(sum(call.seconds for call in calls), 3),
        )
    return found


def step_errors(trials: Iterable[Trial]) -> StepErrors | None:
    """Failures over the steps taken up to each trial's first wrong one."""
    graded = [trial for trial in trials if trial.graded]
    if not graded:
        return None
    at_risk = sum(max(1, trial.wrong_step or trial.steps) for trial in graded)
    p = sum(not trial.passed for trial in graded) / at_risk
    return StepErrors(p, {str(k): (1 - p) ** k for k in _HORIZONS})


def triggers(trials: Iterable[Trial], tasks: Mapping[str, TaskInfo]) -> list[Triggers]:
    tested = [(tasks[t.task].skill, t.skills) for t in trials if t.graded]
    tested = [(wanted, loaded) for wanted, loaded in tested if wanted is not None]
    names = {name for wanted, loaded in tested for name in (wanted, *loaded) if name}
    found = []
    for name in sorted(map(str, names)):
        right = [name in loaded for wanted, loaded in tested if wanted == name]
        wrong = [name in loaded for wanted, loaded in tested if wanted != name]
        rate, false_rate = (fmean(each) if each else None for each in (right, wrong))
        found.append(
            Triggers(name, len(right), sum(right), rate, len(wrong), sum(wrong), false_rate)
        )
    return found


def confusion(trials: Iterable[Trial]) -> list[Confusion]:
    counts = Counter(choice for trial in trials if trial.graded for choice in trial.choices)
    return [Confusion(*choice, count) for choice, count in counts.most_common()]


def cost(usage: Usage, price: Price | None) -> float | None:
    if not price:
        return None
    total = (
        usage.input_tokens * price["input"]
        + usage.output_tokens * price["output"]
        + usage.cache_read_tokens * price.get("cache_read", price["input"])
        + usage.cache_write_tokens * price.get("cache_write", price["input"])
    )
    return round(total / 1e6, 8)
