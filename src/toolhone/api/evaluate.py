"""Measure an agent on a suite, and compare two measurements."""

import os
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from toolhone.agent.consent import Consent
from toolhone.core.aio import run_sync
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import write_atomic
from toolhone.core.tools import ToolSource
from toolhone.evals.compare import Comparison, compare_results
from toolhone.evals.plan import Plan, make_plan
from toolhone.evals.results import EvalResults
from toolhone.evals.runner import Schedule, run_plan
from toolhone.evals.settings import Settings, open_models
from toolhone.evals.store import is_finished, read_results
from toolhone.evals.suite import read_suite
from toolhone.models.registry import DEFAULT_MODEL, provider_of
from toolhone.report.eval_html import eval_html
from toolhone.report.junit import junit_xml
from toolhone.sources import Source, SourceLike, parse_source

if TYPE_CHECKING:
    from toolhone.toolset.overlay import Overlay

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
    skills: Sequence[PathLike] = (),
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

    A folder `out` that holds an unfinished run of the same inputs is resumed. Harness errors are
    counted in the summary, not raised: `summary.pass_rate` is None if no trial was graded.
    """
    for name, count in {
        "trials": trials,
        "concurrency": concurrency,
        "max_tokens": max_tokens,
    }.items():
        if count is not None and count < 1:
            raise ToolhoneError("USAGE", f"`{name}` is {count}.", "Give 1 or more.")
    settings = Settings(
        model=model or DEFAULT_MODEL,
        base_url=base_url,
        judge=judge,
        temperature=temperature,
        seed=seed,
        thinking=thinking,
        max_output_tokens=max_output_tokens,
        skill_placement=skill_placement,
        tools=tools_given(tools),
        overlay=overlay_given(overlay),
        env=env or {},
        headers=headers or {},
        timeout=timeout,
        consent=Consent(allow_writes),
    )
    ids, marks = ([given] if isinstance(given, str) else given for given in (tasks, tags))
    plan = prepare(
        suite, settings, ids, marks, [skills] if isinstance(skills, str | os.PathLike) else skills
    )
    schedule = Schedule(
        trials=trials, concurrency=concurrency, max_tokens=max_tokens, scheduler=scheduler
    )
    folder = Path(out) if out else new_folder(plan)
    require_unfinished(folder)
    return execute(plan, folder, schedule)


def compare(a: EvalResults | PathLike, b: EvalResults | PathLike) -> Comparison:
    """Say whether B is better than A. Each is what `evaluate` returned, or its folder."""
    before, after = (s if isinstance(s, EvalResults) else read_results(Path(s)) for s in (a, b))
    return compare_results(before, after)


def prepare(
    suite: PathLike,
    settings: Settings,
    tasks: Sequence[str] = (),
    tags: Sequence[str] = (),
    skills: Sequence[PathLike] = (),
) -> Plan:
    """Read the suite and check it against its tools. No model is opened.

    The trials of a server that does not start will be harness errors: see `require_servers`.
    """
    chosen = read_suite(Path(suite), list(map(Path, skills))).select(tasks, tags)
    for name in filter(None, (settings.model, settings.judge)):
        provider_of(name)
    return run_sync(make_plan(chosen, settings))


def tools_given(tools: SourceLike | None) -> Source | ToolSource | None:
    if tools is None or isinstance(tools, ToolSource):
        return tools
    return parse_source(tools, base=Path.cwd())


def overlay_given(path: PathLike | None) -> "Overlay | None":
    if not path:
        return None
    from toolhone.toolset.overlay import Overlay

    return Overlay.read(Path(path))


def require_unfinished(folder: Path, parts: Sequence[Path] = ()) -> None:
    """Not all that decides a result can be seen, so an old result never stands for a new one."""
    if is_finished(folder) or (parts and all(map(is_finished, parts))):
        raise ToolhoneError(
            "RESULTS_DIFFER",
            f"{folder} holds a finished run, which says nothing of the tools as they are now.",
            "Name another folder with --out, or delete this one.",
        )


def execute(plan: Plan, folder: Path, schedule: Schedule) -> EvalResults:
    async def run() -> EvalResults:
        async with open_models(plan.settings) as (model, judge):
            return await run_plan(plan, folder, model, schedule, judge)

    if schedule.scheduler and isinstance(plan.settings.tools, ToolSource):
        message = "A live object cannot be sent to a cluster."
        raise ToolhoneError("USAGE", message, "Name it as `file.py:object`.")
    plan.require_consent()
    try:
        results = run_sync(run())
    except KeyboardInterrupt:
        with suppress(ToolhoneError):  # it may not have begun
            _write_reports(read_results(folder))
        raise
    _write_reports(results)
    return results


def _write_reports(results: EvalResults) -> None:
    write_atomic(results.folder / JUNIT, junit_xml(results))
    write_atomic(results.folder / REPORT, eval_html(results))


def new_folder(plan: Plan) -> Path:
    stamp = time.strftime("%Y%m%d-%H%M%S")
    return Path(".toolhone", "evals", f"{plan.suite.path.stem}-{stamp}-{os.urandom(2).hex()}")
