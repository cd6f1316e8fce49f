"""Open the models for a run of `tune`, and write its files."""

from contextlib import AsyncExitStack

import msgspec

from toolhone.core.aio import run_sync
from toolhone.core.files import read_text, write_atomic
from toolhone.evals.settings import open_models
from toolhone.models.registry import check_model, open_model, provider_of
from toolhone.report.tune import BRIEF, DIFF, OVERLAY, REPORT, SUMMARY, brief_markdown, tune_text
from toolhone.tune.evolve import require_gepa
from toolhone.tune.output import overlay_text, skills_diff
from toolhone.tune.result import Tuned
from toolhone.tune.run import Tuning


def execute(tuning: Tuning) -> Tuned:
    tuned = run_sync(_run(tuning))
    write_files(tuned)
    return tuned


def write_files(tuned: Tuned) -> None:
    # The user may have edited these three since an earlier report of the same run.
    kept = {OVERLAY: overlay_text(tuned), DIFF: skills_diff(tuned), BRIEF: brief_markdown(tuned)}
    for name, text in kept.items():
        path = tuned.folder / name
        if text and not path.exists():
            write_atomic(path, text)
        elif text and name == OVERLAY and read_text(path) != text:
            tuned.warnings.append(f"{path} was edited, and is kept. The verdict is not of it.")
    write_atomic(tuned.folder / REPORT, tune_text(tuned, detailed=True) + "\n")
    summary = msgspec.json.format(msgspec.json.encode(tuned.to_json()))
    write_atomic(tuned.folder / SUMMARY, summary + b"\n")


async def _run(tuning: Tuning) -> Tuned:
    settings, name = tuning.plan.settings, tuning.options.writer
    # As for a judge, --base-url holds for a writer of the same provider.
    url = settings.base_url if name and provider_of(name) is provider_of(settings.model) else None
    if name:
        require_gepa()
        check_model(name, url)
    async with AsyncExitStack() as stack:
        model, judge = await stack.enter_async_context(open_models(settings))
        writer = model if name == settings.model else None
        if name and not writer:
            writer = await stack.enter_async_context(
                open_model(name, url, allow_writes=settings.consent.everything)
            )
        return await tuning.run(model, judge, writer)
