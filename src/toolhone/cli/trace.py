import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolhone.cli import options
from toolhone.cli.asking import asking_options, emit_briefs
from toolhone.cli.output import emit, emit_json, progress, say, wants_colour
from toolhone.core.asking import Asking
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import listing, plural, printable

if TYPE_CHECKING:
    from toolhone.core.tools import ToolSpec
    from toolhone.report.trace_blame import Blamed
    from toolhone.trace.case import Case, Fact
    from toolhone.trace.stats import Filters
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


@click.group("trace", cls=_Group, invoke_without_command=True)
@click.pass_context
def command(ctx: click.Context) -> None:
    """Learn from transcripts, and find the step that went wrong.

    A PATH is a log or a folder of logs: of toolhone, Claude Code, Codex, Gemini CLI, opencode,
    Cursor, OpenTelemetry, ATIF, tau-bench, Inspect, or a model API's messages. With no PATH, it is
    the logs that this machine's agents keep of this project. They are only read.

    \b
    Example:
      toolhone trace stats
      toolhone trace blame results/
    """
    if ctx.invoked_subcommand is None:
        emit(f"{ctx.get_help()}\n\n{printable(_project_logs()[2])}")


def _moment(ctx: click.Context, option: click.Parameter, text: str | None) -> float | None:
    from toolhone.trace.recorder import seconds_of

    if text is None:
        return None
    if (seconds := seconds_of(text)) is None:
        raise click.BadParameter("Write it as 2026-03-31 or 2026-03-31T14:00+02:00.")
    whole_day = option.name == "until" and len(text) <= len("2026-03-31")
    return seconds + 86_400 * whole_day


_reading = options.together(
    click.argument("paths", nargs=-1, type=options.PATH, metavar="[PATH]..."),
    click.option("--no-follow", is_flag=True, help="Do not follow sub-agents and continuations."),
)
_filter_options = options.together(
    options.repeatable("--tool", "tools", metavar="NAME", help="Only this tool; takes `get_*`."),
    options.repeatable("--server", "servers", metavar="NAME", help="Only this MCP server."),
    click.option("--since", metavar="DATE", callback=_moment, help="From this day or time (UTC)."),
    click.option("--until", metavar="DATE", callback=_moment, help="To the end of this day."),
    click.option("--outcome", type=click.Choice(["pass", "fail", "error"]), help="Only such runs."),
)


def _filters(command: Callable[..., int]) -> Callable[..., int]:
    """The options that choose what is counted, given as one `filters`."""

    @wraps(command)
    def gathered(**given: Any) -> int:
        from toolhone.trace.stats import Filters

        chosen = {field.name: given.pop(field.name) for field in fields(Filters)}
        return command(filters=Filters(**chosen), **given)

    return _filter_options(gathered)


def _offered_tools(command: Callable[..., int]) -> Callable[..., int]:
    """The options that name the tools which the agent had, given as their list, `offered`."""

    @options.tools_option("sources", multiple=True)
    @options.connection_options
    @wraps(command)
    def gathered(**given: Any) -> int:
        named = [*given.pop("sources"), *filter(None, [given.pop("server_command")])]
        connection = {name: given.pop(name) for name in ("env", "headers", "timeout")}
        offered = [tool for source in named for tool in _list_tools(source, **connection)]
        return command(offered=offered, **given)

    return gathered


@command.command(cls=options.TakesServerCommand)
@_reading
@_filters
@_offered_tools
@options.detail_option
@options.format_option()
def stats(
    paths: Sequence[Path],
    no_follow: bool,
    offered: list["ToolSpec"],
    detail: str,
    output_format: str,
    filters: "Filters",
) -> int:
    """Count calls, errors and waste by tool, and say what to fix first.

    \b
    Example:
      toolhone trace stats --since 2026-03-01 --server github
    """
    from toolhone.report.trace_stats import stats_json, stats_lines
    from toolhone.trace.stats import Stats

    with _transcripts(paths, no_follow) as transcripts:
        found = Stats(transcripts, filters, offered)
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
@options.run_option
@options.step_option
@options.detail_option
@options.format_option()
def show(
    paths: Sequence[Path],
    no_follow: bool,
    run_name: str | None,
    step: int | None,
    detail: str,
    output_format: str,
) -> int:
    """Show one run as a tree of cause and effect. With --step, what the model saw there.

    \b
    Example:
      toolhone trace show results/ --run balance/1 --step 4
    """
    from toolhone.report import trace_show
    from toolhone.report.terminal import unused
    from toolhone.trace.outline import outline
    from toolhone.trace.select import pick

    run = pick(_runs(paths, no_follow), run_name)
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
        chosen = ["--run", run.name] if run_name else []
        then = [] if run.outcome == "pass" else [_next("blame", paths, *chosen)]
        emit("\n".join([trace_show.title(run), "", *tree, "", *then]))
    return 0


@command.command(cls=options.TakesServerCommand)
@_reading
@options.run_option
@options.repeatable("--passing", type=options.PATH, help="A good run of the same task.")
@_offered_tools
@asking_options
@options.detail_option
@options.format_option()
def blame(
    paths: Sequence[Path],
    no_follow: bool,
    run_name: str | None,
    passing: Sequence[Path],
    offered: list["ToolSpec"],
    asking: Asking,
    detail: str,
    output_format: str,
) -> int:
    """Find the step at which each failed run went wrong.

    Alone, it lists facts, and blames a step only where one proves it. With --model, or with
    --brief and --replies, a model reads each run with those facts and names the step.

    \b
    Example:
      toolhone trace blame results/ --run balance/1
      toolhone trace blame results/ --model agent:codex
    """
    from toolhone.report.trace_blame import blame_json, blame_lines
    from toolhone.trace.blame import suspects_of
    from toolhone.trace.select import masked_cases

    if asking.model and not (paths or run_name):
        raise click.UsageError("--model sends runs to that model. Choose them: give PATH or --run.")
    runs, good = _runs(paths, no_follow), _runs(passing, no_follow) if passing else []
    chosen, cases = masked_cases(runs, run_name, offered, good)
    again = ["--run", run_name] if run_name else []
    if asking.brief and cases:
        _brief(cases, output_format, _next("blame", paths, *again, "--replies", "FILE"))
        return 0
    is_asked = bool(cases and (asking.model or asking.replies))
    judged, dropped = _judged(asking, cases) if is_asked else ({}, [])
    blamed = [(run, suspects_of(cases[run.name], judged.get(run.name))) for run in chosen]
    if output_format == "json":
        emit_json({"runs": blame_json(blamed), "dropped": dropped})
        return 0
    lines = blame_lines(blamed, detailed=detail == "detailed", colour=wants_colour())
    lines += _after_blame(blamed, paths, again, is_asked)
    emit("\n".join(lines or ["No run failed, so there is nothing to blame."]))
    return 0


def _after_blame(
    blamed: Sequence["Blamed"], paths: Sequence[Path], again: list[str], is_asked: bool
) -> Iterator[str]:
    tops = [(run.name, found[0].step) for run, found in blamed if found and not found[0].is_guess]
    if len(tops) < len(blamed) and not is_asked:
        yield _next("blame", paths, *again, "--brief")
    elif tops:
        yield _next("show", paths, "--run", tops[0][0], "--step", str(tops[0][1]))


def _brief(cases: Mapping[str, "Case"], output_format: str, then: str) -> None:
    from toolhone.trace.judge import brief_for

    if output_format == "json":
        emit_briefs({1: brief_for(cases)}, output_format)
    else:
        emit(brief_for(cases).text)
        say(then)


def _judged(asking: Asking, cases: Mapping[str, "Case"]) -> tuple[dict[str, "Fact"], list[str]]:
    """The step that was named for each run, and why any answer was dropped."""
    from toolhone.core.aio import run_sync
    from toolhone.core.asking import Answer
    from toolhone.models.registry import open_model
    from toolhone.trace.judge import FORM, answers_from, verify

    async def ask(name: str) -> list[Answer]:
        async with open_model(name, asking.base_url, allow_writes=asking.allow_writes) as model:
            with progress("Judging") as advance:
                return await answers_from(model, cases, advance)

    answers = run_sync(ask(asking.model)) if asking.model else FORM.read_files(asking.replies)
    judgement = verify(answers, cases)
    if not judgement.answered:
        raise ToolhoneError(
            "BAD_REPLY",
            " ".join(["No answer could be verified.", *judgement.dropped[:5]]),
            "Try a stronger model." if asking.model else "Quote each step's own words.",
        )
    for reason in judgement.dropped:
        say(f"Dropped an answer. {reason}")
    if silent := [name for name in cases if name not in judgement.answered]:
        say(f"No verified answer for {plural(len(silent), 'run')}: {listing(silent)}.")
    return judgement.steps, judgement.dropped


@command.command(cls=options.TakesServerCommand)
@_reading
@click.option(
    "--out",
    type=options.PATH,
    metavar="FILE",
    default="trace.html",
    help="The HTML page.  [default: trace.html]",
)
@click.option("--redact", is_flag=True, help="Mask e-mail addresses, as well as secrets.")
@_filters
@_offered_tools
@asking_options
@options.format_option()
def view(
    paths: Sequence[Path],
    no_follow: bool,
    out: Path,
    redact: bool,
    offered: list["ToolSpec"],
    asking: Asking,
    output_format: str,
    filters: "Filters",
) -> int:
    """Write one HTML file with the statistics and each run's timeline.

    With --model, or with --brief and --replies, it also shows the steps that a model blames.

    \b
    Example:
      toolhone trace view results/ --out trace.html
    """
    from toolhone.cli.typed import again
    from toolhone.report.trace_view import write_view
    from toolhone.trace.stats import Stats

    def judge(cases: Mapping[str, "Case"]) -> dict[str, "Fact"]:
        if asking.brief:
            _brief(cases, output_format, f"Next: {again('--replies', 'FILE', without=['brief'])}")
            click.get_current_context().exit()
        return _judged(asking, cases)[0] if asking.model or asking.replies else {}

    if asking.model and not paths:
        raise click.UsageError("--model sends runs to that model. Choose them: give PATH.")
    with _transcripts(paths, no_follow) as transcripts:
        found = Stats(transcripts, filters, offered)
        listed = write_view(out, found, judge, redacted=redact)
    if output_format == "json":
        emit_json({"path": str(out), "runs": found.outcomes.runs, "listed": listed})
    else:
        emit(printable(f"Wrote {out}, which lists {listed:,} of {found.outcomes.runs:,} runs."))
    return 0


def _project_logs() -> tuple[Path, list[Path], str]:
    """The project's folder, its logs, and a sentence about them."""
    from toolhone.trace.transcripts import project_logs

    here = Path.cwd()
    # A repository in the home folder holds settings, and is not the project.
    roots = (f for f in (here, *here.parents) if (f / ".git").exists() and f != Path.home())
    logs = project_logs(project := next(roots, here))
    if not logs:
        return project, [], f"No agent on this machine has a log of {project}."
    counts = listing(
        plural(len(paths), f"log of {agent}", f"logs of {agent}") for agent, paths in logs.items()
    )
    found = [path for paths in logs.values() for path in paths]
    return project, found, f"This machine has {counts} for {project}."


@contextmanager
def _transcripts(paths: Sequence[Path], no_follow: bool) -> Iterator["Transcripts"]:
    from toolhone.trace.transcripts import Transcripts

    project, found = None, [path.expanduser() for path in paths]
    if not paths:
        project, found, summary = _project_logs()
        if not found:
            raise ToolhoneError("NO_TRANSCRIPT", summary, "Name a log, or a folder of them.")
        say(summary)
    with progress("Reading") as advance:
        try:
            yield Transcripts(found, follow=not no_follow, progress=advance, project=project)
        except MemoryError:
            fix = "Name fewer or smaller files. `trace stats` on JSONL needs the least."
            raise ToolhoneError("TOO_LARGE", "The logs do not fit in memory.", fix) from None


def _runs(paths: Sequence[Path], no_follow: bool) -> list["Run"]:
    from toolhone.report.trace_stats import skipped_notes
    from toolhone.trace.select import held

    with _transcripts(paths, no_follow) as transcripts:
        runs = held(transcripts)
    if transcripts.skipped_lines or transcripts.unreadable or transcripts.unread_calls:
        say("\n".join(skipped_notes(transcripts)))
    return runs


def _list_tools(
    source: str | list[str], env: dict[str, str], headers: dict[str, str], timeout: float | None
) -> Sequence["ToolSpec"]:
    from toolhone.core.aio import run_sync
    from toolhone.sources import open_source, parse_source

    async def listed() -> Sequence["ToolSpec"]:
        parsed = parse_source(source, env=env, headers=headers, timeout=timeout)
        async with open_source(parsed) as opened:
            return await opened.list_tools()

    return run_sync(listed())


def _can_be_replayed(run: "Run", number: int) -> bool:
    from toolhone.report.trace_show import seen_at

    step, prompt = seen_at(run, number)
    return step.kind == "assistant" and bool(prompt.setup.tools)


def _next(subcommand: str, paths: Sequence[Path], *more: str) -> str:
    return printable(
        f"Next: {shlex.join(['toolhone', 'trace', subcommand, *map(str, paths), *more])}"
    )
