"""`toolhone eval`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, progress, say, wants_colour
from toolhone.cli.suites import takes_settings, with_consent
from toolhone.core.errors import ToolhoneError

if TYPE_CHECKING:
    from toolhone.evals.plan import Plan
    from toolhone.evals.results import EvalResults
    from toolhone.evals.settings import Settings


@click.command(cls=options.TakesServerCommand)
@click.argument("suite", type=options.PATH)
@options.model_options
@options.suite_options
@options.request_options
@options.placement_option
@click.option("--task", "tasks", multiple=True, metavar="ID", help="Run this task. Repeatable.")
@options.overlay_option
@click.option("--dry-run", is_flag=True, help="Check the suite and estimate tokens. Call no model.")
@click.option(
    "--min-pass",
    type=click.FloatRange(0, 1),
    metavar="RATE",
    help="Exit 1 below this pass rate, from 0 to 1, or if a trial has no grade.",
)
@click.option(
    "--max-tokens", type=options.COUNT, metavar="N", help="Start no trial after this many."
)
@click.option("--seed", type=int, metavar="N", help="Of the first trial. Later ones count up.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the trials on this Dask cluster.")
@options.connection_options
@options.format_option("junit")
@takes_settings
def command(
    suite: Path,
    settings: "Settings",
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

    \b
    Example:
      toolhone eval suite.yaml --out results/before
    """
    from toolhone.api import evaluate as api
    from toolhone.evals.runner import Schedule
    from toolhone.mcp.divert import diverted_stdout

    with diverted_stdout():  # what tools and graders print is not our output
        plan = api.prepare(suite, replace(settings, seed=seed), tasks, tags)
    if (no_key := _missing_key(plan)) or dry_run:
        plan.require_servers()
        return _dry_run(plan, trials, output_format, None if dry_run else no_key)
    folder = out or api.new_folder(plan)
    api.require_unfinished(folder)
    plan = with_consent(plan)
    try:
        with diverted_stdout(), progress("Trials") as advance:
            schedule = Schedule(
                trials=trials,
                concurrency=concurrency,
                max_tokens=max_tokens,
                scheduler=scheduler,
                on_progress=advance,
            )
            results = api.execute(plan, folder, schedule)
    except KeyboardInterrupt:
        if (folder / api.REPORT).exists():
            say(f"Report: {folder / api.REPORT}")
        say(f"Finished trials are kept. To resume: {_resume(folder)}")
        raise
    return _report(plan, results, min_pass, output_format)


def _resume(folder: Path) -> str:
    from toolhone.cli.typed import again

    return again("--out", str(folder), without=["out"])


def _missing_key(plan: "Plan") -> ToolhoneError | None:
    from toolhone.models.registry import check_model

    try:
        check_model(plan.settings.model, plan.settings.base_url)
    except ToolhoneError as error:
        if error.code != "MISSING_KEY":
            raise
        return error
    return None


def _dry_run(plan: "Plan", trials: int, output_format: str, no_key: ToolhoneError | None) -> int:
    from toolhone.cli.typed import again
    from toolhone.core.text import printable
    from toolhone.report.eval import dry_run_json, dry_run_text

    if output_format == "json":
        return _emit_json(dry_run_json(plan, trials), no_key)
    emit(dry_run_text(plan, trials))
    if no_key:
        raise no_key
    emit(printable(f"Next: {again(without=['dry_run'])}"))
    return 0


def _report(
    plan: "Plan", results: "EvalResults", min_pass: float | None, output_format: str
) -> int:
    from toolhone.report.eval import eval_text, gate_failure
    from toolhone.report.junit import junit_xml

    error = None if results.summary.trials else _nothing_graded(plan, results)
    if output_format == "json":
        if _emit_json(results.to_json(), error):
            return 2
    elif output_format == "junit":
        emit(junit_xml(results))
    else:
        emit(eval_text(results, wants_colour(), _resume(results.folder)))
    if error:
        raise error
    if min_pass is not None and (why := gate_failure(results, min_pass)):
        say(why)
        return 1
    return 0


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
        document["error"] = {"code": error.code, "message": error.message, "fix": error.fix}
    emit_json(document)
    return 2 if error else 0
