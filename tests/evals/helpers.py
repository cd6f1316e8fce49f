"""Run a suite in this process, on a scripted model."""

from tests.scripted import ScriptedModel
from tests.support import EXAMPLES
from toolhone.core.yaml_text import dump_yaml
from toolhone.evals.plan import make_plan
from toolhone.evals.runner import Schedule, run_plan
from toolhone.evals.settings import Settings
from toolhone.evals.suite import read_suite

SUITES = EXAMPLES / "suites"
WALLET = f"{SUITES / 'wallet.py'}:tools"


def write_suite(folder, /, *tasks, **shared):
    """Tasks get an id and a prompt unless they have one, and the suite gets the wallet's tools."""
    filled = [{"id": f"t{n}", "prompt": f"Task {n}"} | task for n, task in enumerate(tasks, 1)]
    path = folder / "suite.yaml"
    path.write_text(
        dump_yaml({"version": 1, "tools": WALLET, "allow_writes": True, **shared, "tasks": filled}),
        "utf-8",
    )
    return path


async def run_suite(path, out, model, schedule=None, judge=None, **settings):
    plan = await make_plan(read_suite(path), Settings(model="scripted", **settings))
    return await run_plan(plan, out, model, schedule or Schedule(), judge)


async def run_task(folder, task, *steps, **settings):
    """The results of one task, with a model that takes these steps."""
    path = write_suite(folder, task)
    return await run_suite(path, folder / "out", ScriptedModel(*steps), **settings)


async def failures_of(folder, expect, *steps, **task):
    (trial,) = (await run_task(folder, {"expect": expect, **task}, *steps)).trials
    assert trial.graded, trial.failures
    return trial.failures
