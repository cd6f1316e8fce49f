"""Choose among runs: by name, by filter, and the passing trials of a task."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import did_you_mean, listing, plural
from toolhone.core.tools import ToolSpec
from toolhone.trace.blame import suspects_of
from toolhone.trace.case import Case
from toolhone.trace.redaction import Redactor
from toolhone.trace.suspects import Suspect
from toolhone.trace.transcripts import Run, Transcripts

_MOST_COMPARED = 20  # passing trials


def load_runs(paths: Sequence[Path], *, follow: bool = True) -> list[Run]:
    """Every run, held in memory."""
    return held(Transcripts(paths, follow=follow))


def held(runs: Iterable[Run]) -> list[Run]:
    return [replace(run, events=list(run.events)) for run in runs]


def pick(runs: Sequence[Run], name: str | None, *, failed: bool = False) -> Run:
    """The run of that name or task. With no name, the only one, or with `failed` the first such."""
    fitting = [run for run in runs if name in (None, run.name)]
    fitting = fitting or [run for run in runs if name == run.setup.task_id]
    names = [run.name for run in runs]
    if not fitting:
        raise ToolhoneError(
            "NO_SUCH_RUN",
            f"There is no run {name}.{did_you_mean(name or '', names)}",
            f"Give --run one of {listing(names, 'or', most=6)}.",
        )
    if failed and (first := next((run for run in fitting if run.outcome == "fail"), None)):
        return first
    if name is None and len(runs) > 1:
        raise ToolhoneError(
            "MANY_RUNS",
            f"There are {plural(len(runs), 'run')}: {listing(names, most=6)}.",
            "Choose one with --run NAME. `toolhone trace view` lists them all.",
        )
    return fitting[0]


def cases_of(
    chosen: Iterable[Run],
    runs: Iterable[Run],
    tools: Sequence[ToolSpec] = (),
    good: Sequence[Run] = (),
) -> dict[str, Case]:
    """Each by name, with the `good` runs and those `runs` that passed its task."""
    passed = defaultdict(list)
    for run in runs:
        if run.task and run.outcome == "pass":
            passed[run.task].append(run)
    cases = {}
    for run in chosen:
        task = run.setup.task_id
        named = [
            r
            for r in good
            if r.outcome in ("pass", None) and (not task or r.setup.task_id in (task, None))
        ]
        others = (*named, *(passed[run.task] if run.task else ()))
        trials = [other.events for other in others if other is not run]
        cases[run.name] = Case(run.events, trials[:_MOST_COMPARED], tools)
    return cases


def masked_cases(
    runs: Sequence[Run], name: str | None, tools: Sequence[ToolSpec], good: Sequence[Run]
) -> tuple[list[Run], dict[str, Case]]:
    """The named run, or all that may have failed, and their cases. Both are fit to be shown."""
    chosen = [run for run in runs if run.outcome in ("fail", None)]
    if name or len(runs) == 1:
        chosen = [pick(runs, name, failed=True)]
    tasks, names = {run.task for run in chosen}, {run.name for run in chosen}
    passed = [r for r in runs if r.outcome == "pass" and r.task in tasks and r.name not in names]
    mask = Redactor([*chosen, *passed, *good])
    chosen, passed, good = (list(map(mask.run, some)) for some in (chosen, passed, good))
    masked = [ToolSpec(mask(tool.definition)) for tool in tools]
    return chosen, cases_of(chosen, passed, masked, good)


def blame_run(run: Run, runs: Sequence[Run]) -> list[Suspect]:
    return suspects_of(cases_of([run], runs)[run.name])
