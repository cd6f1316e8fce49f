"""Open the models for a run of `tune`, and write its files."""

from contextlib import AsyncExitStack

import msgspec

from toolhone.core.aio import run_sync
from toolhone.core.files import write_atomic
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
    files = {
        OVERLAY: overlay_text(tuned),
        DIFF: skills_diff(tuned),
        BRIEF: brief_markdown(tuned),
        REPORT: tune_text(tuned, detailed=True) + "\n",
        SUMMARY: msgspec.json.format(msgspec.json.encode(tuned.to_json())).decode() + "\n",
    }
    for name, text in files.items():
        if text:
            write_atomic(tuned.folder / name, text)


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
            writer = await stack.enter_async_context(open_model(name, url))
        return await tuning.run(model, judge, writer)
