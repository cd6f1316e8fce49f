"""Run tasks under a set of edits: each pair once, and within the budget."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event
from toolhone.evals.manifest import fingerprints
from toolhone.evals.plan import Plan
from toolhone.evals.records import Trial
from toolhone.evals.results import EvalResults
from toolhone.evals.runner import Schedule, run_plan
from toolhone.evals.tasks import Task
from toolhone.models.base import Model
from toolhone.models.registry import DEFAULT_MODEL
from toolhone.tune.edits import Edit, Originals

_CALL_TOKENS = 128  # room for one call; the prose that a model writes instead is cut short


@dataclass(frozen=True)
class TaskOutcome:
    """The trials of one task."""

    task: Task
    trials: list[Trial]
    results: EvalResults

    @property
    def rate(self) -> float:
        """A harness error is no pass, since a longer text may be what overran the context."""
        return sum(trial.passed for trial in self.trials) / len(self.trials)

    def logs(self, outcome: str) -> list[list[Event]]:
        return [self.results.events(trial) for trial in self.trials if trial.outcome == outcome]


@dataclass
class Spent:
    trials: int = 0
    tokens: int = 0


@dataclass
class Evaluator:
    """What a resumed folder holds counts as spent, so that a resumed search takes the same path."""

    plan: Plan
    originals: Originals
    folder: Path
    model: Model
    judge: Model
    schedule: Schedule  # its `max_tokens` is for the whole run
    max_trials: int
    reserved: int  # trials, for the test
    spent: Spent = field(default_factory=Spent)
    _each: float = 0.0  # the most tokens that a trial has cost, as the mean of a run
    _known: dict[tuple[frozenset[Edit], str], TaskOutcome] = field(default_factory=dict)

    def affords(self, edits: Sequence[Edit], tasks: Sequence[Task], more: int = 0) -> bool:
        """Whether these tasks, `more` others and then the test can still be run."""
        new = (len(self._unknown(edits, tasks)) + more) * self.schedule.trials
        due, most = new + self.reserved, self.schedule.max_tokens
        has_tokens = most is None or self.spent.tokens + due * self._each <= most
        return not new or (has_tokens and self.spent.trials + due <= self.max_trials)

    async def measure(self, edits: Sequence[Edit], tasks: Sequence[Task]) -> list[TaskOutcome]:
        key = frozenset(edits)
        if unknown := self._unknown(edits, tasks):
            plan = self._hastened(self._plan(edits, unknown))
            name = hashlib.sha256(repr(fingerprints(plan)).encode()).hexdigest()[:12]
            folder = self.folder / "search" / f"{name}-{self.schedule.trials}"
            results = await self._run(plan, folder, tolerant=bool(edits))
            for task in unknown:
                trials = [trial for trial in results.trials if trial.task == task.id]
                self._known[key, task.id] = TaskOutcome(task, trials, results)
        return [self._known[key, task.id] for task in tasks]

    async def test(self, edits: Sequence[Edit], tasks: Sequence[Task], name: str) -> EvalResults:
        """The tasks exactly as `eval` runs them."""
        return await self._run(self._plan(edits, tasks), self.folder / "test" / name)

    def rates(self, task: Task) -> list[float]:
        """Under each set of edits that it was run with."""
        return [o.rate for (edits, name), o in self._known.items() if edits and name == task.id]

    def out_of_tokens(self) -> ToolhoneError:
        return ToolhoneError(
            "BUDGET_TOO_SMALL",
            f"{self.schedule.max_tokens:,} tokens are too few to try edits and to test them.",
            f"Raise --max-tokens, and run again with --out {self.folder}.",
        )

    def _unknown(self, edits: Sequence[Edit], tasks: Sequence[Task]) -> list[Task]:
        key = frozenset(edits)
        return list({t.id: t for t in tasks if (key, t.id) not in self._known}.values())

    def _plan(self, edits: Sequence[Edit], tasks: Sequence[Task]) -> Plan:
        plan, overlay = self.plan, self.originals.overlay(edits)
        settings = replace(
            plan.settings,
            overlay=overlay if overlay.tools else None,
            skill_texts=self.originals.skill_texts(edits),
        )
        return replace(plan, suite=replace(plan.suite, tasks=list(tasks)), settings=settings)

    def _hastened(self, plan: Plan) -> Plan:
        """The built-in model hardly ever corrects a first step, and a second doubles the time."""
        if plan.settings.model != DEFAULT_MODEL or not all(map(_is_one_step, plan.suite.tasks)):
            return plan
        tasks = [msgspec.structs.replace(task, max_steps=1) for task in plan.suite.tasks]
        longest = max(len(task.prompt) for task in tasks) // 3
        most = plan.settings.max_output_tokens or _CALL_TOKENS + longest
        settings = replace(plan.settings, max_output_tokens=most)
        return replace(plan, suite=replace(plan.suite, tasks=tasks), settings=settings)

    async def _run(self, plan: Plan, folder: Path, *, tolerant: bool = False) -> EvalResults:
        most, before = self.schedule.max_tokens, self.spent.trials
        schedule = replace(
            self.schedule,
            max_tokens=None if most is None else most - self.spent.tokens,
            on_progress=lambda done, _: self.schedule.on_progress(before + done, self.max_trials),
        )
        results = await run_plan(plan, folder, self.model, schedule, self.judge)
        tokens = sum(trial.usage.total for trial in results.trials)
        self.spent.trials += len(results.trials)
        self.spent.tokens += tokens
        self._each = max(self._each, tokens / max(len(results.trials), 1))
        if results.not_run and most is not None and self.spent.tokens + self._each >= most:
            raise self.out_of_tokens()
        errors = [f.message for t in results.trials if not t.graded for f in t.failures]
        overran = tolerant and all(error.startswith("CONTEXT_") for error in errors)
        if results.not_run or not (results.summary.trials or overran):
            fix = f"The last error: {errors[-1]}" if errors else "Run again."
            raise ToolhoneError("NOTHING_GRADED", f"The trials in {folder} were not graded.", fix)
        return results


def _is_one_step(task: Task) -> bool:
    expect = task.expect
    later = expect.files or expect.state or expect.function or expect.rubric or task.faults
    steps = len(expect.calls or ()) + isinstance(expect.skill, str)
    return steps <= 1 and expect.answer is None and task.user is None and not later
