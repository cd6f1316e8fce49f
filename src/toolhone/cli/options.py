"""Options that several commands share, so that each is spelt one way."""

import os
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
COUNT = click.IntRange(1)

ALLOW_WRITES = "Let tools that are not marked read-only really run, without asking."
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
        if not equals and name not in os.environ:
            raise click.BadParameter(f"{name} is not set here. Write {name}=VALUE.")
        found[name] = value if equals else os.environ[name]
    return found


def _headers(ctx: click.Context, _: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    parts = [text.partition(":") for text in given]
    if not all(name.strip() and colon for name, colon, _ in parts):
        raise click.BadParameter("Write it as 'NAME: VALUE'.")  # the text may be a secret
    return {name.strip(): value.strip() for name, _, value in parts}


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
    help="`detailed` also shows hints, and every finding in full.",
)
fail_on_option = click.option(
    "--fail-on",
    type=click.Choice(["error", "warning", "hint", "never"]),
    help="The least severity that exits 1.  [default: error]",
)
overlay_option = click.option(
    "--overlay", type=PATH, metavar="FILE", help="See the tools through this overlay."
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
    click.option(
        "--env",
        multiple=True,
        metavar="NAME[=VALUE]",
        callback=_variables,
        help="Give a started server this variable; with no value, your own. Repeatable.",
    ),
    click.option(
        "--header",
        "headers",
        multiple=True,
        metavar="'NAME: VALUE'",
        callback=_headers,
        help="Send this to an HTTP server. Repeatable.",
    ),
    click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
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
    click.option(
        "--tag", "tags", multiple=True, metavar="TAG", help="Use these tasks. Repeatable."
    ),
    click.option("--tools", metavar="SOURCE", help="Use these tools in place of the suite's."),
    click.option("--allow-writes", is_flag=True, help=ALLOW_WRITES),
    click.option("--judge", metavar="MODEL", help="Grades rubrics.  [default: the agent's model]"),
    click.option("--concurrency", type=COUNT, metavar="N", help="Trials at once."),
)
