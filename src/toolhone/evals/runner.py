"""Run a plan's trials side by side, and store each as it finishes."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass
from pathlib import Path

from toolhone.agent.setup import require_accepted
from toolhone.core.errors import ToolhoneError
from toolhone.evals.cluster import open_cluster
from toolhone.evals.manifest import findings_on, manifest_of
from toolhone.evals.plan import Plan
from toolhone.evals.results import EvalResults
from toolhone.evals.store import Store, open_store
from toolhone.evals.trial import FinishedTrial, TrialJob, harness_error, run_trial
from toolhone.models.base import Model, is_greedy
from toolhone.sources import Source

Progress = Callable[[int, int], None]
Worker = Callable[[TrialJob], Awaitable[FinishedTrial]]

MAX_OUTAGES = 100  # in a row; the trials that are left then wait for a later run

_OF_ONE_TASK = ("SERVER_", "GRADER_", "SETUP_", "CONTEXT_", "BAD_", "NOT_ALLOWED")
_OF_EVERY_TASK = ("AUTH_FAILED", "QUOTA_SPENT", "AGENT_NOT_FOUND", "NEEDS_CONSENT")


@dataclass(frozen=True, kw_only=True)
class Schedule:
    trials: int = 1
    concurrency: int | None = None
    max_tokens: int | None = None  # for this run; what a resumed folder holds does not count
    scheduler: str | None = None  # a Dask cluster's address
    on_progress: Progress = lambda done, total: None


class _Outages:
    """Keeps a run short when its model cannot be reached."""

    def __init__(self) -> None:
        self.end_the_run = False
        self._in_a_row = 0

    def count(self, error_code: str) -> None:
        """How a trial ended."""
        is_outage = error_code and not error_code.startswith(_OF_ONE_TASK)
        self._in_a_row = self._in_a_row + 1 if is_outage else 0
        self.end_the_run |= self._in_a_row >= MAX_OUTAGES or error_code in _OF_EVERY_TASK


async def run_plan(
    plan: Plan, folder: Path, model: Model, schedule: Schedule, judge: Model | None = None
) -> EvalResults:
    """Run the trials that `folder` does not hold yet. The model stays open."""
    plan.require_consent()
    for listing in plan.listings:
        require_accepted(model, listing.shown)
    manifest = manifest_of(plan, schedule.trials, model.defaults.get("agent_version"))
    if schedule.trials > 1 and is_greedy(model, plan.settings.temperature):
        manifest.warnings.append(
            "Decoding is greedy, so the trials of a task cannot differ and pass^k says nothing "
            "new. Set --temperature."
        )
    outages = _Outages()

    async def work(job: TrialJob) -> FinishedTrial:
        # Should it come back, its tools were neither checked against the suite nor consented to.
        if error := plan.tools[job.task.id].error:
            return harness_error(job, error)
        return await (cluster.run(job) if cluster else run_trial(job, model, judge or model))

    def slots() -> int:
        return 0 if outages.end_the_run else fixed or (cluster.slots if cluster else local)

    fixed, local = schedule.concurrency or int(plan.shares_state), _local_slots(plan, model)
    async with AsyncExitStack() as stack:
        address = schedule.scheduler
        cluster = await stack.enter_async_context(open_cluster(address)) if address else None
        try:
            store = stack.enter_context(open_store(folder, manifest))
        except ToolhoneError:
            plan.require_servers()  # a dead server's tools only seem to have changed
            raise
        try:
            await _drive(_jobs(plan, store), work, slots, store, schedule, outages.count)
            manifest.findings = findings_on(plan, store.trials)
        finally:
            results = store.finish()
    return results


def _jobs(plan: Plan, store: Store) -> Iterator[TrialJob]:
    """A round of every task at a time, so that a run that is cut short is still a fair sample."""
    done = {(trial.task, trial.trial) for trial in store.trials}
    for number in range(1, store.manifest.trials + 1):
        for task in plan.suite.tasks:
            if (task.id, number) not in done:
                yield TrialJob(task, number, plan.suite.path.absolute(), plan.settings)


async def _drive(
    jobs: Iterator[TrialJob],
    work: Worker,
    slots: Callable[[], int],
    store: Store,
    schedule: Schedule,
    on_end: Callable[[str], None],
) -> None:
    total = len(store.manifest.tasks) * schedule.trials
    running: set[asyncio.Future[FinishedTrial]] = set()
    spent = finished = 0

    def has_room() -> bool:
        if len(running) >= slots():
            return False
        if schedule.max_tokens is None:
            return True
        # Trials under way are expected to cost what the others did. The first runs alone.
        each = spent / finished if finished else schedule.max_tokens
        return spent + len(running) * each < schedule.max_tokens

    try:
        while True:
            schedule.on_progress(len(store.trials), total)
            while has_room() and (job := next(jobs, None)):
                running.add(asyncio.ensure_future(work(job)))
            if not running:
                return
            ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for end in (future.result() for future in ended):
                store.add(end.trial, end.log)
                # Where a server reports no usage, the size of the log stands in for it.
                spent, finished = spent + (end.trial.usage.total or len(end.log) // 4), finished + 1
                on_end(end.error_code)
    finally:
        for future in running:
            future.cancel()
        await asyncio.gather(*running, return_exceptions=True)


def _local_slots(plan: Plan, model: Model) -> int:
    """Too many servers starting at once would time out."""
    sources = [listing.source for listing in plan.listings]
    starts_servers = any(
        isinstance(s, Source) and s.kind in ("command", "python", "scripts") for s in sources
    )
    return (
        min(model.concurrency, 2 * (os.cpu_count() or 1)) if starts_servers else model.concurrency
    )
