import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, progress, say, wants_colour
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import printable

if TYPE_CHECKING:
    from toolhone.core.tools import ToolSpec
    from toolhone.trace.transcripts import Run, Transcripts


class _Group(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if (
            args[0] not in self.commands
            and not args[0].startswith("-")
            and not ctx.resilient_parsing
        ):
            ctx.fail(f"`trace` goes on with stats, blame, show or view, and not `{args[0]}`.")
        return super().resolve_command(ctx, args)


@click.group("trace", cls=_Group)
def command() -> None:
    """Learn from transcripts, and find the step that went wrong.

    A PATH is a file or a folder of toolhone, Claude Code, Codex, OpenTelemetry, ATIF, OpenAI,
    Anthropic, tau-bench or Inspect logs, gzipped or not. They are only read.

    \b
    Example:
      toolhone trace stats ~/.claude/projects
      toolhone trace blame results/
    """


def _moment(ctx: click.Context, option: click.Parameter, text: str | None) -> float | None:
    from toolhone.trace.recorder import seconds_of

    if text is None:
        return None
    if (seconds := seconds_of(text)) is None:
        raise click.BadParameter("Write it as 2026-03-31 or 2026-03-31T14:00+02:00.")
    whole_day = option.name == "until" and len(text) <= len("2026-03-31")
    return seconds + 86_400 * whole_day


_reading = options.together(
    click.argument("paths", nargs=-1, required=True, type=options.PATH, metavar="PATH..."),
    click.option("--no-follow", is_flag=True, help="Do not follow sub-agents and continuations."),
)
_filters = options.together(
    click.option("--tool", "tools", multiple=True, metavar="NAME", help="Only this tool or glob."),
    click.option(
        "--server", "servers", multiple=True, metavar="NAME", help="Only this MCP server."
    ),
    click.option("--since", metavar="DATE", callback=_moment, help="From this day or time (UTC)."),
    click.option("--until", metavar="DATE", callback=_moment, help="Up to and with this day."),
    click.option("--outcome", type=click.Choice(["pass", "fail", "error"]), help="Only such runs."),
)
_definitions = click.option(
    "--tools", "sources", multiple=True, metavar="SOURCE", help="The tools that the agent had."
)
_run = click.option("--run", "name", metavar="NAME", help="One run: its name, or its task's id.")
_detail = click.option(
    "--detail",
    type=click.Choice(["concise", "detailed"]),
    default="concise",
    help="`detailed` leaves nothing out.",
)


@command.command(cls=options.TakesServerCommand)
@_reading
@_filters
@_definitions
@_detail
@options.format_option()
def stats(
    paths: Sequence[Path],
    no_follow: bool,
    sources: Sequence[str],
    server_command: list[str],
    detail: str,
    output_format: str,
    **filters: Any,
) -> int:
    """Count calls, errors and waste by tool, and say what to fix first.

    \b
    Example:
      toolhone trace stats ~/.claude/projects --since 2026-03-01 --server github
    """
    from toolhone.report.trace_stats import stats_json, stats_lines
    from toolhone.trace.stats import Filters, Stats

    offered = _tools(sources, server_command)
    with _transcripts(paths, no_follow) as transcripts:
        found = Stats(transcripts, Filters(**filters), offered)
        found.count(transcripts)
    if output_format == "json":
        emit_json(stats_json(found))
    else:
        lines = stats_lines(found, detailed=detail == "detailed", colour=wants_colour())
        failures = found.outcomes.passed < found.outcomes.graded
        emit("\n".join([*lines, _next("blame" if failures else "view", paths)]))
    return 0


@command.command()
@_reading
@_run
@click.option("--step", type=click.IntRange(1), metavar="N", help="Show what the model saw there.")
@_detail
@options.format_option()
def show(
    paths: Sequence[Path],
    no_follow: bool,
    name: str | None,
    step: int | None,
    detail: str,
    output_format: str,
) -> int:
    """Show one run as a tree of cause and effect.

    \b
    Example:
      toolhone trace show results/ --run balance/1 --step 4
    """
    from toolhone.report import trace_show
    from toolhone.report.onward import unused
    from toolhone.trace.outline import outline
    from toolhone.trace.select import pick

    run = pick(_runs(paths, no_follow), name)
    style = {"detailed": detail == "detailed", "colour": wants_colour()}
    if output_format == "json":
        emit_json(trace_show.prompt_json(run, step) if step else trace_show.run_json(run))
    elif step:
        lines = trace_show.prompt_lines(run, step, **style)
        if run.outcome != "pass" and len(paths) == 1 and _can_be_replayed(run, step):
            words = ["--from-trace", str(paths[0]), "--run", run.name, "--step", str(step)]
            draft = shlex.join(["toolhone", "draft", *words, "--out", unused("again.yaml")])
            lines += ["", printable(f"Next: {draft}")]
        emit("\n".join(lines))
    else:
        tree = trace_show.Tree(**style).lines(outline(run.events))
        then = [_next("blame", paths, *["--run", run.name] * bool(name))] * (run.outcome != "pass")
        emit("\n".join([trace_show.title(run), "", *tree, "", *then]))
    return 0


@command.command(cls=options.TakesServerCommand)
@_reading
@_run
@click.option("--passing", type=options.PATH, multiple=True, help="A good run of the same task.")
@_definitions
@options.model_options
@_detail
@options.format_option()
def blame(
    paths: Sequence[Path],
    no_follow: bool,
    name: str | None,
    passing: Sequence[Path],
    sources: Sequence[str],
    server_command: list[str],
    model: str | None,
    base_url: str | None,
    detail: str,
    output_format: str,
) -> int:
    """Rank the steps at which each failed run may have gone wrong.

    It needs no model. With --model, that model also reads each run, as a judge.

    \b
    Example:
      toolhone trace blame results/ --run balance/1
    """
    from toolhone.report.trace_blame import blame_lines
    from toolhone.trace.select import blame_runs, pick

    if base_url and not model:
        raise click.UsageError("--base-url needs --model.")
    runs = _runs(paths, no_follow)
    chosen = [run for run in runs if run.outcome in ("fail", None)]
    if name or len(runs) == 1:
        chosen = [pick(runs, name, failed=True)]
    opinions = {}
    if model:
        from toolhone.trace.judge import opinions_of

        with progress("Judging") as advance:
            opinions = opinions_of(chosen, model, base_url, advance)
        if silent := len(chosen) - len(opinions):
            say(f"{model} named no step of {silent:,} of {len(chosen):,} runs.")
    good = _runs(passing, no_follow) if passing else []
    blamed = blame_runs(chosen, runs, _tools(sources, server_command), good, opinions)
    if output_format == "json":
        found = [
            {"run": run.name, "outcome": run.outcome, "suspects": [s.to_json() for s in suspects]}
            for run, suspects in blamed
        ]
        emit_json({"runs": found})
        return 0
    lines = blame_lines(blamed, detailed=detail == "detailed", colour=wants_colour())
    if tops := [(found[0].score, run.name, found[0].step) for run, found in blamed if found]:
        _, worst, step = max(tops, key=lambda top: top[0])
        then = ("show", "--step", str(step)) if len(blamed) == 1 else ("blame",)
        lines.append(_next(then[0], paths, "--run", worst, *then[1:]))
    emit("\n".join(lines or ["No run failed, so there is nothing to blame."]))
    return 0


@command.command(cls=options.TakesServerCommand)
@_reading
@click.option("--out", type=options.PATH, default="trace.html", show_default=True, help="The page.")
@click.option("--redact", is_flag=True, help="Mask secrets and e-mail addresses.")
@_filters
@_definitions
@options.format_option()
def view(
    paths: Sequence[Path],
    no_follow: bool,
    out: Path,
    redact: bool,
    sources: Sequence[str],
    server_command: list[str],
    output_format: str,
    **filters: Any,
) -> int:
    """Write one HTML file with the statistics and each run's timeline.

    \b
    Example:
      toolhone trace view results/ --redact --out trace.html
    """
    from toolhone.report.trace_view import write_view
    from toolhone.trace.stats import Filters, Stats

    offered = _tools(sources, server_command)
    with _transcripts(paths, no_follow) as transcripts:
        found = Stats(transcripts, Filters(**filters), offered)
        listed = write_view(out, found, redacted=redact)
    if output_format == "json":
        emit_json({"path": str(out), "runs": found.outcomes.runs, "listed": listed})
    else:
        emit(printable(f"Wrote {out}, which lists {listed:,} of {found.outcomes.runs:,} runs."))
    return 0


@contextmanager
def _transcripts(paths: Sequence[Path], no_follow: bool) -> Iterator["Transcripts"]:
    from toolhone.trace.transcripts import Transcripts

    with progress("Reading") as advance:
        try:
            yield Transcripts(
                [p.expanduser() for p in paths], follow=not no_follow, progress=advance
            )
        except MemoryError:
            fix = "Name fewer or smaller files. `trace stats` on JSONL needs the least."
            raise ToolhoneError("TOO_LARGE", "The logs do not fit in memory.", fix) from None


def _runs(paths: Sequence[Path], no_follow: bool) -> list["Run"]:
    from toolhone.report.trace_stats import skipped_notes
    from toolhone.trace.select import held

    with _transcripts(paths, no_follow) as transcripts:
        runs = held(transcripts)
    if transcripts.skipped_lines or transcripts.unreadable:
        say("\n".join(skipped_notes(transcripts)))
    return runs


def _tools(sources: Sequence[str], server_command: list[str]) -> list["ToolSpec"]:
    if not sources and not server_command:
        return []
    from toolhone.core.aio import run_sync
    from toolhone.sources import open_source, parse_source

    async def listed(source: str | list[str]) -> Sequence["ToolSpec"]:
        async with open_source(parse_source(source)) as opened:
            return await opened.list_tools()

    named: list[str | list[str]] = [*sources, *filter(None, [server_command])]
    return [tool for source in named for tool in run_sync(listed(source))]


def _can_be_replayed(run: "Run", number: int) -> bool:
    from toolhone.report.trace_show import seen_at

    step, prompt = seen_at(run, number)
    return step.kind == "assistant" and bool(prompt.setup.tools)


def _next(subcommand: str, paths: Sequence[Path], *more: str) -> str:
    return printable(
        f"Next: {shlex.join(['toolhone', 'trace', subcommand, *map(str, paths), *more])}"
    )
