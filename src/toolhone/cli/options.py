"""Options that several commands share, so that each is spelt one way."""

import os
from collections.abc import Callable
from functools import partial, wraps
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
COUNT = click.IntRange(1)
SECONDS = click.FloatRange(0, min_open=True)

_MODELS = (
    "local, local:REPO_OR_FILE, agent:NAME (codex, claude, opencode, acp:COMMAND), or "
    "PROVIDER:NAME (openai, anthropic, gemini, openrouter, deepseek, ollama)."
)


class TakesServerCommand(click.Command):
    """A command that is given the words after `--` as `server_command`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        cut = args.index("--") if "--" in args else len(args)
        if cut == len(args) - 1 and not ctx.resilient_parsing:
            ctx.fail("Nothing follows `--`. Put the command that starts the server there.")
        try:
            rest = super().parse_args(ctx, args[:cut])
        except click.UsageError as error:
            is_extra = isinstance(error, click.NoSuchOption) or "unexpected extra" in error.message
            if is_extra and cut == len(args) and (program := self._program(args)):
                advice = f"If `{program}` starts a server, put `--` before it."
                ctx.fail(f"{error.format_message().removesuffix('.')}. {advice}")
            raise
        ctx.params["server_command"] = args[cut + 1 :]
        return rest

    def _program(self, args: list[str]) -> str | None:
        from shutil import which

        valued = {o for p in self.params if not getattr(p, "is_flag", True) for o in p.opts}
        loose = (word for before, word in pairwise(["", *args]) if before not in valued)
        return next((word for word in loose if which(word)), None)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND ARGS...]"]


def _variables(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    found = {}
    for name, equals, value in (text.partition("=") for text in given):
        if not name or " " in name:  # not quoted back, as it may hold the value
            raise click.BadParameter("Write it as NAME or NAME=VALUE.")
        if not equals and name not in os.environ:
            raise click.BadParameter(f"{name} is not set here. Write {name}=VALUE.")
        found[name] = value if equals else os.environ[name]
    return found


def _headers(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    parts = [text.partition(":") for text in given]
    if not all(name.strip() and colon for name, colon, _ in parts):
        raise click.BadParameter("Write it as 'NAME: VALUE'.")  # the text may be a secret
    return {name.strip(): value.strip() for name, _, value in parts}


def repeatable(*names: str, help: str, **attributes: Any) -> Callable[[F], F]:
    return click.option(*names, multiple=True, help=f"{help} Repeatable.", **attributes)


def format_option(*more: str) -> Callable[[F], F]:
    """`--format text|json|...`, given as `output_format`."""
    choices = click.Choice(["text", "json", *more])
    return click.option(
        "--format", "output_format", type=choices, default="text", help="The form of the output."
    )


detail_option = click.option(
    "--detail",
    type=click.Choice(["concise", "detailed"]),
    default="concise",
    help="`detailed` leaves nothing out, hints included.",
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "hint", "never"]),
    help="The least severity that exits 1.  [default: error]",
)
overlay_option = click.option(
    "--overlay", type=PATH, metavar="FILE", help="Use the tools as this overlay edits them."
)
select_option = repeatable("--select", metavar="RULE", help="Use only this rule or category.")
ignore_option = repeatable("--ignore", metavar="RULE", help="Skip this rule or category.")
only_option = repeatable("--only", metavar="NAME", help="Only this tool or skill; takes `get_*`.")
dry_run_option = click.option(
    "--dry-run", is_flag=True, help="Say what would be run. Call no tool or model."
)
skill_option = repeatable(
    "--skill", "skills", type=PATH, help="Give the agent this skill, or folder of skills."
)
tools_option = partial(
    click.option,
    "--tools",
    metavar="SOURCE",
    help="The agent's tools: a file, a URL, file.py:object, kit:NAME or scripts:FOLDER.",
)
allow_writes_option = partial(
    click.option,
    "--allow-writes",
    is_flag=True,
    help="Let tools that are not marked read-only really run, without asking.",
)
max_tokens_option = click.option(
    "--max-tokens", type=COUNT, metavar="N", help="The token budget of the whole command."
)
run_option = click.option(
    "--run", "run_name", metavar="NAME", help="One run of the logs: its name, or its task's id."
)
step_option = click.option(
    "--step", type=COUNT, metavar="N", help="One step of the run, as `trace show` numbers them."
)
placement_option = click.option(
    "--skill-placement",
    type=click.Choice(["end", "system"]),
    default="end",
    help="Where in a request the active skills go.  [default: end]",
)


def together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


connection_options = together(
    repeatable(
        "--env",
        metavar="NAME[=VALUE]",
        callback=_variables,
        help="Give a started server this variable; with no value, your own.",
    ),
    repeatable(
        "--header",
        "headers",
        metavar="'NAME: VALUE'",
        callback=_headers,
        help="Send this to an HTTP server.",
    ),
    click.option(
        "--timeout",
        type=SECONDS,
        metavar="SECONDS",
        help="How long to wait for a server.  [default: 30]",
    ),
)
_base_url_option = click.option(
    "--base-url", metavar="URL", help="Reach the model here. Its key, if any, is TOOLHONE_API_KEY."
)
model_options = together(click.option("--model", metavar="MODEL", help=_MODELS), _base_url_option)
several_models_options = together(
    click.option(
        "--model",
        "models",
        multiple=True,
        metavar="MODEL",
        help=f"{_MODELS} Repeat it to see several side by side.",
    ),
    _base_url_option,
)
request_options = together(
    click.option("--temperature", type=click.FloatRange(0, 2), metavar="T", help="0 is greedy."),
    click.option("--thinking", metavar="EFFORT", help="low, medium, high, or a number of tokens."),
    click.option("--max-output-tokens", type=COUNT, metavar="N", help="The longest reply."),
)
suite_options = together(
    click.option(
        "--out",
        type=PATH,
        metavar="DIR",
        help="The results folder. An unfinished run in it is resumed.  [default: in .toolhone]",
    ),
    click.option(
        "--trials",
        type=click.IntRange(1, 10_000),
        default=1,
        metavar="N",
        help="Runs of each task.  [default: 1]",
    ),
    repeatable("--tag", "tags", metavar="TAG", help="Only the tasks with this tag."),
    tools_option(),
    allow_writes_option(),
    click.option("--judge", metavar="MODEL", help="Grades rubrics.  [default: the agent's model]"),
    max_tokens_option,
    click.option("--concurrency", type=COUNT, metavar="N", help="Trials at once."),
)


def input_options(command: Callable[..., int]) -> Callable[..., int]:
    """Put it last, on a `TakesServerCommand`. It takes in any `sources` and `--overlay`."""

    @wraps(command)
    def with_inputs(**given: Any) -> int:
        from toolhone.sources.gather import Inputs

        sources = [*given.pop("sources", ()), *filter(None, [given.pop("server_command")])]
        names = ("connect", "env", "headers", "timeout", "config", "overlay", "source_dir")
        inputs = Inputs(sources, **{name: given.pop(name) for name in names if name in given})
        return command(inputs=inputs, **given)

    return together(
        click.option(
            "--connect",
            is_flag=True,
            help="Start the server that the configuration names, or those of a client's file.",
        ),
        click.option("--config", type=PATH, metavar="FILE", help="Use this configuration."),
        click.option(
            "--source-dir",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            metavar="DIR",
            help="Where the server's source is.  [default: the working folder]",
        ),
        connection_options,
    )(with_inputs)
