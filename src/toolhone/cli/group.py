"""Find the subcommand and run it. Each is one module, loaded when it is used."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import pairwise
from typing import Any

import click

from toolhone import __version__
from toolhone.cli.output import emit_json, say
from toolhone.core.errors import ToolhoneError

_STEPS = {
    "Read": {
        "check": "Find faults in tools, skills and scripts, offline.",
        "probe": "Call a server's tools to see how they really fail.",
        "call": "Call one tool and show what a model would get.",
        "explain": "Say what a rule means and how to fix it.",
    },
    "Judge": {
        "review": "Have your coding agent find what a program cannot.",
        "install": "Give toolhone's skill to your coding agent.",
    },
    "Repair": {
        "fix": "Write repairs into the server's source, and prove them.",
        "tune": "Find the wording that fixes a suite's failures.",
    },
    "Prove": {
        "draft": "Write a first suite of tasks.",
        "run": "Run an agent on one task.",
        "eval": "Measure how often an agent succeeds on a suite.",
        "compare": "Say whether a change helped.",
    },
    "Guard": {"diff": "Say what changed between two versions, and whom it breaks."},
    "Learn": {"trace": "Learn from transcripts, and find the step that went wrong."},
    "Ship": {
        "serve": "Serve a toolset, or another server through an overlay.",
        "kit": "Run a ready-made toolset from the shell.",
        "logout": "Forget the sign-in to a remote server.",
    },
}
_COMMANDS = [name for commands in _STEPS.values() for name in commands]
_CHECK_DISK = "Check the path, its permissions and the disk."


@contextmanager
def _reader_may_leave() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # click would exit 1, which here means findings
        raise click.exceptions.Exit(141) from None


class _LazyGroup(click.Group):
    @_reader_may_leave()
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, args)

    @_reader_may_leave()
    def invoke(self, ctx: click.Context) -> Any:
        return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        command: click.Command = import_module(f"toolhone.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in _COMMANDS and not args[0].startswith("-") and not ctx.resilient_parsing:
            from toolhone.core.text import did_you_mean

            ctx.fail(f"There is no command `{args[0]}`.{did_you_mean(args[0], _COMMANDS)}")
        return super().resolve_command(ctx, args)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for step, commands in _STEPS.items():
            with formatter.section(step):
                formatter.write_dl([(f"{name:<7}", text) for name, text in commands.items()])


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="toolhone")
def cli() -> None:
    """Find, measure and repair what makes LLM agents misuse your tools and skills.

    \b
    Example:
      toolhone check -- python server.py
    """


def dispatch(args: list[str]) -> int:
    """Exit 0 when fine, 1 on findings or a failed gate, 2 when the job could not be done."""
    try:
        return int(cli.main(args, prog_name="toolhone", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 2
    except click.Abort:
        raise KeyboardInterrupt from None
    except Exception as error:
        return _fail(_explained(error), args)


def _explained(error: Exception) -> ToolhoneError:
    if isinstance(error, ToolhoneError):
        return error
    if isinstance(error, click.UsageError):
        path = error.ctx.command_path if error.ctx else "toolhone"
        return ToolhoneError("USAGE", error.format_message(), f"See `{path} --help`.")
    if isinstance(error, click.ClickException):
        return ToolhoneError("OS_ERROR", error.format_message(), _CHECK_DISK)
    if isinstance(error, OSError):
        cause = f"{error.filename or 'Reading or writing failed'}: {error.strerror or error}."
        return ToolhoneError("OS_ERROR", cause, _CHECK_DISK)
    if os.environ.get("TOOLHONE_DEBUG"):
        raise error
    if isinstance(error, MemoryError):
        return ToolhoneError("TOO_LARGE", "The memory ran out.", "Give less input at once.")
    if isinstance(error, UnicodeEncodeError) and error.encoding != "utf-8":
        cause = f"This locale's encoding, {error.encoding}, cannot write {error.object[:200]!r}."
        return ToolhoneError("BAD_ENCODING", cause, "Set PYTHONUTF8=1, or use a UTF-8 locale.")
    message = f"toolhone has a bug: {type(error).__name__}: {error}."
    fix = "Run again with TOOLHONE_DEBUG=1 for the traceback, and please report it."
    return ToolhoneError("INTERNAL_ERROR", message, fix)


def _fail(error: ToolhoneError, args: list[str]) -> int:
    own = args[: args.index("--")] if "--" in args else args
    if "--format=json" in own or ("--format", "json") in pairwise(own):
        emit_json({"error": error.to_json()})
    else:
        say(f"error: {error.message}\n{error.fix}")
    return 2
