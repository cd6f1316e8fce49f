import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, progress, say, wants_colour
from toolhone.cli.suites import takes_settings, with_consent

if TYPE_CHECKING:
    from toolhone.evals.settings import Settings
    from toolhone.tune.result import Tuned


@click.command(cls=options.TakesServerCommand)
@click.argument("suite", type=options.PATH)
@options.model_options
@options.suite_options
@options.request_options
@click.option("--writer", metavar="MODEL", help="Let this model write the edits.")
@click.option(
    "--apply", is_flag=True, help="Write the edits to the skills, if the test shows a gain."
)
@click.option("--seed", type=int, default=0, metavar="N", help="The split's seed.  [default: 0]")
@click.option(
    "--max-trials",
    type=options.COUNT,
    metavar="N",
    help="The budget in trials.  [default: about 160, and the test]",
)
@click.option(
    "--max-growth",
    type=click.IntRange(0),
    default=250,
    metavar="TOKENS",
    help="What edits may add to one tool or skill.  [default: 250]",
)
@options.connection_options
@options.format_option()
@takes_settings
def command(
    suite: Path,
    out: Path | None,
    writer: str | None,
    apply: bool,
    seed: int,
    trials: int,
    max_trials: int | None,
    max_tokens: int | None,
    max_growth: int,
    concurrency: int | None,
    output_format: str,
    tags: tuple[str, ...],
    settings: "Settings",
) -> int:
    """Repair descriptions and skills from failures, and test the repair on tasks that it never saw.

    It writes an overlay and a diff. Tools that write need consent, as in `eval`.

    \b
    Example:
      toolhone tune suite.yaml --out tuned
    """
    from toolhone.api import evaluate
    from toolhone.api.tune import execute
    from toolhone.evals.runner import Schedule
    from toolhone.mcp.divert import diverted_stdout
    from toolhone.report.tune import tune_text
    from toolhone.tune.run import TuneOptions, Tuning

    with diverted_stdout():  # what tools and graders print is not our output
        plan = evaluate.prepare(suite, settings, tags=tags)
    plan.require_servers()
    plan = with_consent(plan)
    folder = out or Path(".toolhone", "tune", evaluate.new_folder(plan).name)
    with diverted_stdout(), progress("Trials, at most") as advance:
        schedule = Schedule(
            trials=trials, concurrency=concurrency, max_tokens=max_tokens, on_progress=advance
        )
        chosen = TuneOptions(
            seed=seed, writer=writer, growth=max_growth, max_trials=max_trials, schedule=schedule
        )
        tuning = Tuning(plan, folder, chosen)
        for warning in tuning.warnings:
            say(f"warning: {warning}")
        try:
            tuned = execute(tuning)
        except KeyboardInterrupt:
            again = f"run again with --out {shlex.quote(str(folder))}"
            say(f"Finished trials are kept. To resume, {again}")
            raise
    applied = _apply(tuned) if apply else []
    if output_format == "json":
        emit_json(tuned.to_json() | {"applied": applied})
    else:
        emit(tune_text(tuned, applied=applied, colour=wants_colour()))
    return 0


def _apply(tuned: "Tuned") -> list[str]:
    from toolhone.tune.output import apply_skills

    applied = list(map(str, apply_skills(tuned))) if tuned.is_gain else []
    if not applied:
        why = "`toolhone fix` changes tools" if tuned.is_gain else "The test proves no gain"
        say(f"{why}, so --apply changed no file.")
    return applied
