"""One trial: a fresh folder and fresh tools, the agent, then the graders."""

import asyncio
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec

from toolhone.agent.batch import CRASHED
from toolhone.agent.consent import NOT_CONFIRMED, Gate, User
from toolhone.agent.log import EventLog
from toolhone.agent.loop import run_agent
from toolhone.agent.options import RunOptions
from toolhone.agent.result import RunResult, Stop
from toolhone.agent.skills import open_skills
from toolhone.core.aio import first_cause
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Failure, Setup, Usage, Verdict, encode_event, loaded_skills
from toolhone.core.secrets import map_text
from toolhone.core.text import listing, shorten
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import ToolSource, server_info
from toolhone.evals import folders, graders
from toolhone.evals.attempt import Attempt, CallReader
from toolhone.evals.call_grader import forbids, grade_calls, is_tolerated
from toolhone.evals.faults import Faulty
from toolhone.evals.graders import grade_rubric
from toolhone.evals.history import history_events
from toolhone.evals.records import CallRecord, Trial
from toolhone.evals.settings import Settings, consent_for, is_definitions, secrets_of, source_of
from toolhone.evals.tasks import WORKDIR, Expect, Task
from toolhone.models.base import Model
from toolhone.sources import Source, open_source

STOPPED_EARLY = "The run stopped early"


@dataclass(frozen=True)
class TrialJob:
    task: Task
    number: int  # from 1
    suite: Path  # absolute
    settings: Settings

    @property
    def folder(self) -> Path:
        return self.suite.parent


@dataclass(frozen=True)
class FinishedTrial:
    trial: Trial
    log: bytes
    error_code: str = ""  # of a harness error


async def run_trial(job: TrialJob, model: Model, judge: Model) -> FinishedTrial:
    """Whatever goes wrong that is not the agent's doing ends as a harness error."""
    source = source_of(job.task, job.folder, job.settings)
    log = EventLog(secrets=secrets_of(source))
    trial = Trial(task=job.task.id, trial=job.number, outcome="error")
    try:
        await _run_and_grade(job, source, model, judge, log, trial)
    except Exception as error:  # a user's own ToolSource can raise anything
        return harness_error(job, first_cause(error), log)
    trial.outcome = "fail" if trial.failures else "pass"
    return _close(trial, log)


def harness_error(
    job: TrialJob, error: BaseException, log: EventLog | None = None
) -> FinishedTrial:
    log = log or EventLog(secrets=secrets_of(source_of(job.task, job.folder, job.settings)))
    if not log.events:
        setup = Setup(job.settings.model, task_id=job.task.id, trial=job.number, tags=job.task.tags)
        log.add("start", None, None, setup=setup)
    code = error.code if isinstance(error, ToolhoneError) else type(error).__name__
    failure = Failure("harness", _in_brief(log.mask(f"{code}: {error}")))
    trial = Trial(task=job.task.id, trial=job.number, outcome="error", failures=[failure])
    trial.usage = RunResult(log.events).usage
    return _close(trial, log, code)


@asynccontextmanager
async def trial_folder(job: TrialJob) -> AsyncIterator[Path]:
    with tempfile.TemporaryDirectory(prefix="toolhone-", ignore_cleanup_errors=True) as made:
        workdir = Path(made).resolve()
        if job.task.folder or job.task.files:
            await asyncio.to_thread(folders.fill_folder, workdir, job.task, job.suite)
        yield workdir


def options_of(job: TrialJob) -> RunOptions:
    task, settings = job.task, job.settings
    skills = [job.folder / Path(path).expanduser() for path in task.skills]
    on_demand = task.expect.skill is not None  # a skill that is always active cannot be chosen
    return RunOptions(
        system=task.system,
        history=history_events(task, settings.overlay),
        skill_texts=settings.skill_texts,
        skills=[] if on_demand else skills,
        offered_skills=skills if on_demand else [],
        skill_placement=settings.skill_placement,
        max_steps=task.max_steps,
        temperature=settings.temperature,
        seed=None if settings.seed is None else settings.seed + job.number - 1,
        thinking=settings.thinking,
        max_output_tokens=settings.max_output_tokens,
        allow_writes=settings.consent.everything,
        user=None if task.user is None else User(task.user),
        task_id=task.id,
        trial=job.number,
        tags=task.tags,
    )


async def _run_and_grade(
    job: TrialJob,
    source: Source | ToolSource | None,
    model: Model,
    judge: Model,
    log: EventLog,
    trial: Trial,
) -> None:
    first_step = is_definitions(source)
    async with AsyncExitStack() as stack:
        workdir = await stack.enter_async_context(trial_folder(job))
        job = replace(job, task=folders.task_in(workdir, job.task))
        task, options = (
            job.task,
            replace(options_of(job), workdir=workdir, first_step_only=first_step),
        )
        if task.skills:
            skills = open_skills(options, lambda note: None)
            copies = await asyncio.to_thread(folders.mount_skills, workdir, skills, task, job.suite)
            options = replace(options, skill_copies=copies)
        tools, shown, reader = None, None, CallReader({}, None)
        if source:
            opening = open_source(folders.source_in(workdir, source), workdir=workdir)
            tools = await stack.enter_async_context(opening)
            shown, reader = await _make_ready(job, source, tools)
        before = folders.stamps(workdir) if task.expect.rubric else {}

        began = time.perf_counter()
        run = await run_agent("" if task.history else task.prompt, model, shown, options, log)
        if run.error and not any(r.code == CRASHED for e in run.events for r in e.results):
            raise run.error
        trial.seconds = round(time.perf_counter() - began, 4)
        if tools and not run.error and server_info(tools).list_changes:
            reader.tools.update({spec.name: spec for spec in await tools.list_tools()})
        attempt = Attempt(
            answer=run.answer,
            calls=reader.made_calls(run.events),
            skills=loaded_skills(run.events),
            workdir=workdir,
            usage=run.usage,
            events=run.events,
        )
        if crashed := next((call for call in attempt.calls if call.code == CRASHED), None):
            # What the agent would have done next is unknown, so nothing else is held against it.
            message = f"{crashed.tool} crashed or hung. {_in_brief(log.mask(crashed.result))}"
            failures = [Failure("crash", message, crashed.tool, event_id=crashed.event_id)]
        else:
            calls = grade_calls(task.expect, attempt, first_step=first_step)
            failures = calls.failures + await _grade_rest(job, attempt, tools, first_step)
            if task.expect.rubric:
                written = [p for p, now in folders.stamps(workdir).items() if before.get(p) != now]
                failures += await grade_rubric(task, attempt, written, judge)
            _require_gradable(task.expect, attempt, failures)
            trial.choices = log.mask(calls.choices)
    # The same failure in two trials must read the same.
    failures = map_text(failures, lambda text, _: text.replace(str(workdir), WORKDIR))
    trial.failures, trial.skills = list(map(reader.as_shown, failures)), attempt.skills
    _count(trial, attempt, run)


def _require_gradable(expect: Expect, attempt: Attempt, failures: list[Failure]) -> None:
    """A call that was not run, though the task allows it, may have decided the outcome."""
    stopped = [call for call in attempt.calls if call.code == NOT_CONFIRMED]
    if not stopped or any(f.kind in ("forbidden_call", "unexpected_call") for f in failures):
        return
    if expect.calls is not None and not all(is_tolerated(call, expect) for call in stopped):
        return  # it fails, whatever that call would have done
    if failures or expect.files or expect.state or expect.function:
        names = listing(dict.fromkeys(call.tool for call in stopped))
        message = f"The model called {names}, which may write and so was not run."
        raise ToolhoneError(
            "NOT_ALLOWED", message, "Pass --allow-writes, or forbid it in the task."
        )


def _in_brief(text: str) -> str:
    said = " ".join(text.split())
    return f"{said[:250]} ... {said[-450:]}" if len(said) > 700 else said  # a cause comes last


async def _make_ready(
    job: TrialJob, source: Source | ToolSource, tools: ToolSource
) -> tuple[ToolSource, CallReader]:
    """Make the task's `setup` calls, and give the tools as the model is to have them."""
    task, overlay = job.task, job.settings.overlay
    for call in () if is_definitions(source) else task.setup:
        if (result := await tools.call(call.tool, call.args)).is_error:
            message = f"The set-up call to {call.tool} failed: {shorten(result.text, 300)}"
            raise ToolhoneError("SETUP_FAILED", message, "Correct the task's `setup`.")
    consent = consent_for(task, source, job.settings)
    shown: ToolSource = Gate(tools, consent, forbids=partial(forbids, task.expect))
    reader = CallReader({spec.name: spec for spec in await shown.list_tools()}, overlay)
    shown = Faulty(shown, task.faults) if task.faults else shown
    return await overlay.wrap(shown) if overlay else shown, reader


async def _grade_rest(
    job: TrialJob, attempt: Attempt, tools: ToolSource | None, first_step: bool
) -> list[Failure]:
    expect = job.task.expect
    failures = [*graders.grade_skill(expect, attempt), *graders.grade_limits(expect, attempt)]
    if not (first_step and expect.calls):  # with no result to go on, there can be no answer
        failures += graders.grade_answer(expect, attempt)
    if not first_step:
        failures += graders.grade_files(expect, attempt)
        for read in expect.state:
            assert tools, "a suite that names a tool which is not there is refused"
            failures += await graders.grade_read(read, tools)
    if expect.function:
        failures += await graders.grade_function(expect, attempt, job.folder)
    return failures


def _count(trial: Trial, attempt: Attempt, run: RunResult) -> None:
    steps = {event.id: event for event in run.events if event.kind == "assistant"}
    blamed = {failure.event_id for failure in trial.failures}
    trial.steps, trial.usage, trial.stop_reason = len(steps), run.usage, run.stop_reason
    trial.wrong_step = next((n for n, step in enumerate(steps, 1) if step in blamed), None)
    for call in attempt.calls:
        step = steps[call.event_id]
        spent = msgspec.structs.astuple(step.usage or Usage())
        share = Usage(*(tokens // len(step.calls) for tokens in spent))
        size = count_tokens(call.result) if call.result else 0
        use = CallRecord(call.tool, call.is_error, bool(call.invalid), size, call.seconds, share)
        trial.calls.append(use)
    one_step_task = run.stop_reason == Stop.STEP_LIMIT and len(steps) == 1
    stopped_early = run.stop_reason not in (Stop.DONE, Stop.FIRST_STEP, Stop.ERROR)
    if trial.failures and stopped_early and not one_step_task:
        trial.failures.append(Failure("limit", f"{STOPPED_EARLY}: {run.stop_reason}."))


def _close(trial: Trial, log: EventLog, error_code: str = "") -> FinishedTrial:
    log.add_verdict(Verdict(trial.outcome, trial.failures))
    trial.failures = log.mask(trial.failures)
    return FinishedTrial(trial, b"".join(map(encode_event, log.masked)), error_code)
