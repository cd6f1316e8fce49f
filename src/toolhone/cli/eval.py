from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, progress, say, wants_colour
from toolhone.cli.suites import takes_settings, with_consent
from toolhone.core.errors import ToolhoneError

if TYPE_CHECKING:
    from toolhone.evals.arms import Arm
    from toolhone.evals.plan import Plan
    from toolhone.evals.results import EvalResults
    from toolhone.evals.settings import Settings
    from toolhone.report.arms import Runs


@click.command(cls=options.TakesServerCommand)
@click.argument("suite", type=options.PATH)
@options.several_models_options
@options.suite_options
@options.request_options
@options.placement_option
@options.repeatable("--task", "tasks", metavar="ID", help="Only this task.")
@options.skill_option
@click.option("--without-skills", is_flag=True, help="Also run without the skills, and compare.")
@options.overlay_option
@options.dry_run_option
@click.option(
    "--min-pass",
    type=click.FloatRange(0, 1),
    metavar="RATE",
    help="Exit 1 below this pass rate, from 0 to 1, or if a trial has no grade.",
)
@click.option("--seed", type=int, metavar="N", help="The first trial's seed. Later ones count up.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
@options.connection_options
@options.format_option("junit")
@takes_settings
def command(
    suite: Path,
    settings: "Settings",
    models: tuple[str, ...],
    skills: tuple[Path, ...],
    without_skills: bool,
    tasks: tuple[str, ...],
    tags: tuple[str, ...],
    seed: int | None,
    trials: int,
    out: Path | None,
    dry_run: bool,
    min_pass: float | None,
    max_tokens: int | None,
    concurrency: int | None,
    scheduler: str | None,
    output_format: str,
) -> int:
    """Measure how often an agent succeeds on a suite.

    Tools that are marked read-only really run. Others need --allow-writes or a yes.
    --tools and --skill replace the suite's own. --dry-run checks the suite and estimates tokens.

    \b
    Example:
      toolhone eval suite.yaml --out results/before
      toolhone eval my-skill --without-skills --model agent:codex --model agent:claude
    """
    from toolhone.api import evaluate as api
    from toolhone.evals.arms import arms_of
    from toolhone.evals.runner import Schedule
    from toolhone.mcp.divert import diverted_stdout

    models = models or (settings.model,)
    settings = replace(settings, model=models[0], seed=seed)
    with diverted_stdout():  # what tools and graders print is not our output
        plan = api.prepare(suite, settings, tasks, tags, skills)
    folder = out or api.new_folder(plan)
    arms = arms_of(plan, models, without_skills, folder)
    if (missing := _missing_model(arms)) or dry_run:
        plan.require_servers()
        return _dry_run(arms, trials, output_format, None if dry_run else missing)
    api.require_unfinished(folder, [arm.folder for arm in arms])
    arms = arms_of(with_consent(plan), models, without_skills, folder)
    share = max_tokens and max(1, max_tokens // len(arms))
    schedule = Schedule(
        trials=trials, concurrency=concurrency, max_tokens=share, scheduler=scheduler
    )
    runs = []
    for arm in arms:
        label = "Trials" if len(arms) == 1 else f"Trials on {arm.name}"
        try:
            with diverted_stdout(), progress(label) as advance:
                watched = replace(schedule, on_progress=advance)
                runs.append((arm, api.execute(arm.plan, arm.folder, watched)))
        except KeyboardInterrupt:
            if (report := arm.folder / api.REPORT).exists():
                say(f"Report: {report}")
            say(f"Finished trials are kept. To resume: {_resume(folder)}")
            raise
    return _report(runs, min_pass, output_format, _resume(folder))


def _resume(folder: Path) -> str:
    from toolhone.cli.typed import again

    return again("--out", str(folder), without=["out"])


def _missing_model(arms: "list[Arm]") -> ToolhoneError | None:
    from toolhone.models.registry import check_model

    try:
        for arm in arms:
            check_model(arm.plan.settings.model, arm.plan.settings.base_url)
    except ToolhoneError as error:
        if error.code not in ("MISSING_KEY", "AGENT_NOT_FOUND"):
            raise
        return error
    return None


def _dry_run(
    arms: "list[Arm]", trials: int, output_format: str, missing: ToolhoneError | None
) -> int:
    from toolhone.cli.typed import again
    from toolhone.core.text import printable
    from toolhone.report.eval import dry_run_json, dry_run_text

    if output_format == "json":
        return _emit_json(dry_run_json([arm.plan for arm in arms], trials), missing)
    emit(dry_run_text({arm.name: arm.plan for arm in arms}, trials))
    if missing:
        raise missing
    consent = ["--allow-writes"] if any(arm.plan.writes.needed for arm in arms) else []
    emit(printable(f"Next: {again(*consent, without=['dry_run'])}"))
    return 0


def _report(runs: "Runs", min_pass: float | None, output_format: str, resume: str) -> int:
    from toolhone.report.arms import arms_json, arms_text
    from toolhone.report.eval import eval_text, gate_failure
    from toolhone.report.junit import junit_xml

    empty = (_nothing_graded(arm.plan, run) for arm, run in runs if not run.summary.trials)
    error, only = next(empty, None), runs[0][1] if len(runs) == 1 else None
    gated = {arm.name: run for arm, run in runs if arm.has_skills}  # the others are meant to fail
    if output_format == "json":
        if _emit_json(only.to_json() if only else arms_json(runs), error):
            return 2
    elif output_format == "junit":
        emit(junit_xml(*gated.values()))
    else:
        colour = wants_colour()
        emit(eval_text(only, colour, resume) if only else arms_text(runs, colour, resume))
    if error:
        raise error
    status = 0
    for name, run in gated.items():
        if min_pass is not None and (why := gate_failure(run, min_pass)):
            say(why if only else f"{name}: {why}")
            status = 1
    return status


def _nothing_graded(plan: "Plan", results: "EvalResults") -> ToolhoneError:
    first = results.trials[0]
    dead = plan.tools[first.task].error
    cause, fix = (
        (dead.message, dead.fix)
        if dead
        else (first.failures[0].message, "Fix that, and run again.")
    )
    return ToolhoneError("NOTHING_GRADED", f"No trial was graded. {cause}", fix)


def _emit_json(document: dict[str, Any], error: ToolhoneError | None) -> int:
    if error:
        document["error"] = error.to_json()
    emit_json(document)
    return 2 if error else 0
