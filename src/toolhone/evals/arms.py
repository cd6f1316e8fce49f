"""One suite run in several ways, side by side: on each model, and without its skills."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from msgspec import structs

from toolhone.agent.skills import Skills
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import LOAD_SKILL, READ_SKILL_FILE
from toolhone.evals.compare import Comparison, compare_results
from toolhone.evals.plan import Plan
from toolhone.evals.records import Trial
from toolhone.evals.results import EvalResults
from toolhone.evals.settings import Settings
from toolhone.evals.tasks import Task
from toolhone.evals.trial import STOPPED_EARLY

_COMPARED = ("verdict", "tasks", "pass_rate", "difference", "interval", "fixed", "broken")


@dataclass(frozen=True)
class Arm:
    plan: Plan
    folder: Path
    has_skills: bool = True

    @property
    def name(self) -> str:
        model = self.plan.settings.model
        return model if self.has_skills else f"{model} without skills"


@dataclass(frozen=True)
class Contrast:
    """How much better the arm `name` did than the arm `against`."""

    name: str
    against: str
    comparison: Comparison

    def to_json(self) -> dict[str, Any]:
        whole = self.comparison.to_json()
        return {"name": self.name, "against": self.against} | {k: whole[k] for k in _COMPARED}


def arms_of(plan: Plan, models: Sequence[str], without_skills: bool, out: Path) -> list[Arm]:
    """A single arm is stored in `out`, and several in folders within it."""
    models = list(dict.fromkeys(models))
    if len(models) == 1 and not without_skills:
        return [Arm(plan, out)]
    arms: list[Arm] = []
    for number, model in enumerate(models, 1):
        own = replace(plan, settings=_for_model(plan, model, models))
        name = f"{number}-{re.sub(r'[^a-z0-9.]+', '-', model.lower())[:60].strip('-.')}"
        arms.append(Arm(own, out / name))
        if without_skills:
            arms.append(Arm(_without_skills(own), out / f"{name}-without-skills", has_skills=False))
    return arms


def differences(runs: Sequence[tuple[Arm, EvalResults]]) -> list[Contrast]:
    """Each model against itself without the skills, and against the first model."""
    (first, reference), found = runs[0], []
    for index, (arm, results) in enumerate(runs[1:]):
        if arm.has_skills:
            names, sides = (arm.name, first.name), (reference, results)
        else:
            skilled, with_skills = runs[index]
            trials = list(map(_by_outcome, with_skills.trials))
            names, sides = (skilled.name, arm.name), (results, replace(with_skills, trials=trials))
        try:
            found.append(Contrast(*names, compare_results(*sides)))
        except ToolhoneError:  # one side has no grade, which its own row shows
            continue
    return found


def _for_model(plan: Plan, model: str, models: Sequence[str]) -> Settings:
    """One judge grades all, or the models would be held to different standards."""
    given = plan.settings
    if len(models) == 1:
        return given
    served = {name.partition(":")[0] for name in models} - {"local", "agent"}

    def address(name: str) -> str | None:
        return given.base_url if name.partition(":")[0] in served else None

    settings = replace(given, model=model, base_url=address(model))
    if not any(task.expect.rubric for task in plan.suite.tasks):
        return settings
    judge = given.judge or models[0]
    return replace(settings, judge=judge, judge_url=address(judge))


def _without_skills(plan: Plan) -> Plan:
    """Tasks that test only which skill is loaded have no meaning here, and are left out."""
    tasks = [_unskilled(task) for task in plan.suite.tasks if task.skills]
    if not (tasks := [task for task in tasks if task.expect.verifies]):
        raise ToolhoneError(
            "NO_TASKS",
            "--without-skills has nothing to compare: no task has both a skill and an outcome.",
            "Give a task `skills`, and expect an `answer`, `files`, `calls` or a `rubric`.",
        )
    none = {task.id: Skills() for task in tasks}
    return replace(plan, suite=replace(plan.suite, tasks=tasks), skills=none)


def _unskilled(task: Task) -> Task:
    calls = task.expect.calls
    if calls:
        calls = [one for one in calls if one[0].tool not in (LOAD_SKILL, READ_SKILL_FILE)] or None
    return structs.replace(
        task, skills=[], expect=structs.replace(task.expect, skill=None, calls=calls)
    )


def _by_outcome(trial: Trial) -> Trial:
    """Graded as the arm without skills is, where no skill has to be loaded."""
    counted = (f for f in trial.failures if not f.message.startswith(STOPPED_EARLY))
    if all(f.kind == "skill" or f.tool in (LOAD_SKILL, READ_SKILL_FILE) for f in counted):
        return structs.replace(trial, outcome="pass")
    return trial
