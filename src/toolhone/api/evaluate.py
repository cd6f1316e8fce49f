"""Measure an agent on a suite, and compare two measurements."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from toolhone.core.aio import run_sync
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import write_atomic
from toolhone.core.text import listing
from toolhone.core.tools import ToolSource
from toolhone.evals.compare import Comparison, compare_results
from toolhone.evals.plan import Plan, make_plan
from toolhone.evals.results import EvalResults
from toolhone.evals.runner import Schedule, run_plan
from toolhone.evals.settings import Settings, open_models
from toolhone.evals.store import read_results
from toolhone.evals.suite import read_suite
from toolhone.models.registry import DEFAULT_MODEL, provider_of
from toolhone.report.eval_html import eval_html
from toolhone.report.junit import junit_xml
from toolhone.sources import SourceLike, parse_source

PathLike = str | os.PathLike[str]

REPORT, JUNIT = "report.html", "junit.xml"


def evaluate(
    suite: PathLike,
    *,
    model: str | None = None,
    base_url: str | None = None,
    trials: int = 1,
    out: PathLike | None = None,
    tasks: Sequence[str] = (),
    tags: Sequence[str] = (),
    tools: SourceLike | None = None,
    overlay: PathLike | None = None,
    judge: str | None = None,
    temperature: float | None = None,
    seed: int | None = None,
    thinking: str | None = None,
    max_output_tokens: int | None = None,
    skill_placement: Literal["end", "system"] = "end",
    max_tokens: int | None = None,
    concurrency: int | None = None,
    scheduler: str | None = None,
    allow_writes: bool = False,
    env: Mapping[str, str] | None = None,
    headers: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> EvalResults:
    """Run a suite's tasks against the real tools, as `toolhone eval` does.

    A folder `out` that holds part of the same run is resumed. Harness errors are counted in the
    summary, not raised: `summary.pass_rate` is None if no trial was graded.
    """
    for name, count in {
        "trials": trials,
        "concurrency": concurrency,
        "max_tokens": max_tokens,
    }.items():
        if count is not None and count < 1:
            raise ToolhoneError("USAGE", f"`{name}` is {count}.", "Give 1 or more.")
    plan = prepare(
        suite,
        tasks=[tasks] if isinstance(tasks, str) else tasks,
        tags=[tags] if isinstance(tags, str) else tags,
        tools=tools,
        overlay=overlay,
        model=model,
        base_url=base_url,
        judge=judge,
        temperature=temperature,
        seed=seed,
        thinking=thinking,
        max_output_tokens=max_output_tokens,
        skill_placement=skill_placement,
        env=env or {},
        headers=headers or {},
        timeout=timeout,
        allow_dead=True,
    )
    if plan.remote_writes and not allow_writes:
        raise needs_consent(plan, "allow_writes=True")
    schedule = Schedule(
        trials=trials, concurrency=concurrency, max_tokens=max_tokens, scheduler=scheduler
    )
    return execute(plan, Path(out) if out else new_folder(plan), schedule)


def compare(a: EvalResults | PathLike, b: EvalResults | PathLike) -> Comparison:
    """Say whether B is better than A. Each is what `evaluate` returned, or its folder."""
    before, after = (s if isinstance(s, EvalResults) else read_results(Path(s)) for s in (a, b))
    return compare_results(before, after)


def prepare(
    suite: PathLike,
    *,
    tasks: Sequence[str] = (),
    tags: Sequence[str] = (),
    tools: SourceLike | None = None,
    overlay: PathLike | None = None,
    model: str | None = None,
    allow_dead: bool = False,
    **settings: Any,
) -> Plan:
    """Read the suite and check it against its tools. No model is opened.

    With `allow_dead`, the trials of a server that does not start will be harness errors.
    """
    chosen = read_suite(Path(suite)).select(tasks, tags)
    for name in filter(None, (model, settings.get("judge"))):
        provider_of(name)
    if overlay:
        from toolhone.toolset.overlay import Overlay

        settings["overlay"] = Overlay.read(Path(overlay))
    if tools is not None:
        live = isinstance(tools, ToolSource)
        settings["tools"] = tools if live else parse_source(tools, base=Path.cwd())  # type: ignore[arg-type]
    plan = run_sync(make_plan(chosen, Settings(model=model or DEFAULT_MODEL, **settings)))
    if not allow_dead:
        plan.require_servers()
    return plan


def execute(plan: Plan, folder: Path, schedule: Schedule) -> EvalResults:
    async def run() -> EvalResults:
        async with open_models(plan.settings) as (model, judge):
            return await run_plan(plan, folder, model, schedule, judge)

    if schedule.scheduler and isinstance(plan.settings.tools, ToolSource):
        message = "A live object cannot be sent to a cluster."
        raise ToolhoneError("USAGE", message, "Name it as `file.py:object`.")
    results = run_sync(run())
    write_atomic(folder / JUNIT, junit_xml(results))
    write_atomic(folder / REPORT, eval_html(results))
    return results


def new_folder(plan: Plan) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    return Path(".toolhone", "evals", f"{plan.suite.path.stem}-{stamp}-{os.urandom(2).hex()}")


def needs_consent(plan: Plan, how: str) -> ToolhoneError:
    return ToolhoneError(
        "NEEDS_CONSENT",
        f"The model could really call {listing(plan.remote_writes)} on a remote server, which "
        "does not mark them read-only. Nothing was called.",
        f"If that server's data may change, pass {how}.",
    )
