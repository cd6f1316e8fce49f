"""The results of a run, as `toolhone.evaluate` returns them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.events import Event, decode_events
from toolhone.core.files import read_bytes
from toolhone.core.text import plural
from toolhone.evals import summary as sums
from toolhone.evals.records import Manifest, Trial

_OVER_TASKS = ("tasks", "interval")  # figures that mean nothing for one task


@dataclass(frozen=True, repr=False)
class EvalResults:
    folder: Path
    run: Manifest
    trials: list[Trial]  # in the suite's order
    resumed: int = 0  # how many of them the folder held already

    def __repr__(self) -> str:
        return f"EvalResults({str(self.folder)!r}, pass_rate={self.summary.pass_rate})"

    @cached_property
    def summary(self) -> sums.Figures:
        return sums.figures(self.trials, self.run.price)

    @cached_property
    def tasks(self) -> dict[str, sums.Figures]:
        groups = sums.by_task(self.trials)
        return {task: sums.figures(group, self.run.price) for task, group in groups.items()}

    @cached_property
    def tags(self) -> dict[str, sums.Figures]:
        groups = sums.by_tag(self.trials, self.run.tasks)
        return {tag: sums.figures(group, self.run.price) for tag, group in groups.items()}

    @cached_property
    def tools(self) -> dict[str, sums.ToolFigures]:
        return sums.tool_figures(self.trials, self.run.price)

    @cached_property
    def confusion(self) -> list[sums.Confusion]:
        return sums.confusion(self.trials)

    @cached_property
    def triggers(self) -> list[sums.Triggers]:
        return sums.triggers(self.trials, self.run.tasks)

    @cached_property
    def step_errors(self) -> sums.StepErrors | None:
        return sums.step_errors(self.trials)

    @property
    def not_run(self) -> int:
        """Trials that an interrupt or the cap on tokens left for a later run."""
        return len(self.run.tasks) * self.run.trials - len(self.trials)

    @property
    def ungraded(self) -> int:
        """No gate passes while there are any. A run with none is finished."""
        return self.not_run + self.summary.harness_errors

    @property
    def warnings(self) -> list[str]:
        found = list(self.run.warnings)
        if version := self.run.agent_version:
            found.append(
                f"This ran through {self.run.model} ({version}), with your global instructions "
                "for it in play. Another user's results may differ."
            )
        if self.summary.trials and not self.summary.calls:
            found.append(
                "No trial called any tool. Check that the model supports tool calls, "
                "before you change any description."
            )
        if judged := sum(task.model_judged for task in self.run.tasks.values()):
            found.append(f"{plural(judged, 'task is', 'tasks are')} model-judged.")
        return found

    def events(self, trial: Trial) -> list[Event]:
        """A trial's event log. The last event is its verdict."""
        lines = read_bytes(self.folder / trial.log, limit=2**30).splitlines()
        return [event for event in decode_events(lines) if event]

    def reasons(self, outcome: str) -> dict[str, Counter[str]]:
        """For each task, why its trials had this outcome, and how often."""
        groups = sums.by_task(trial for trial in self.trials if trial.outcome == outcome)
        return {
            task: Counter(failure.message for trial in group for failure in trial.failures)
            for task, group in groups.items()
        }

    def findings(self, pair: sums.Confusion) -> list[dict[str, Any]]:
        """What `check` says of two tools that were confused."""
        if pair.expected == pair.chosen or None in (pair.expected, pair.chosen):
            return []
        names = {pair.expected, pair.chosen}
        found = [f for f in self.run.findings if f["subject"] in names]
        together = [f for f in found if names <= {f["subject"], *f["related"]}]
        return together + [f for f in found if not f["related"]]

    def to_json(self) -> dict[str, Any]:
        failures, errors = self.reasons("fail"), self.reasons("error")
        plain = msgspec.to_builtins
        tasks = [
            {"id": task, **plain(self.run.tasks[task])}
            | {key: value for key, value in plain(figures).items() if key not in _OVER_TASKS}
            | {"failures": [*failures.get(task, ()), *errors.get(task, ())]}
            for task, figures in self.tasks.items()
        ]
        return {
            "version": self.run.version,
            "suite": self.run.suite,
            "model": self.run.model,
            "agent_version": self.run.agent_version,
            "folder": str(self.folder),
            "git_commit": self.run.git_commit,
            "fingerprints": self.run.fingerprints,
            "summary": plain(self.summary)
            | {"not_run": self.not_run, "resumed": self.resumed}
            | {"step_errors": plain(self.step_errors)},
            "tasks": tasks,
            "tools": [{"name": name, **plain(each)} for name, each in self.tools.items()],
            "tags": [{"name": name, **plain(each)} for name, each in self.tags.items()],
            "confusion": [plain(c) | {"findings": self.findings(c)} for c in self.confusion],
            "triggers": plain(self.triggers),
            "warnings": self.warnings,
        }
