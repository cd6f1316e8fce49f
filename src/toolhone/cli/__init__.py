"""The `toolhone` command. Each subcommand is one module, loaded when it is used."""

import io
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from toolhone import __version__
from toolhone.cli.output import emit_json, say
from toolhone.core.errors import ToolhoneError

_COMMANDS = {
    "check": "Audit tool definitions, skills and context budgets.",
    "explain": "Say what a rule means and how to fix it.",
    "probe": "Call a server's tools to see how they really fail.",
    "call": "Call one tool and show what a model would get.",
    "draft": "Write a first suite of tasks.",
    "run": "Run an agent on one task.",
    "eval": "Measure how often an agent succeeds on a suite.",
    "compare": "Say whether a change helped.",
    "trace": "Learn from transcripts, and find the step that went wrong.",
    "tune": "Repair descriptions and skills from failures, with proof.",
    "serve": "Serve a toolset, or another server through an overlay.",
    "kit": "Run a ready-made toolset from the shell.",
}


class _LazyGroup(click.Group):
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

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:  # click would exit 1, which here means findings
            return _stop_writing()

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(_COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="toolhone")
def cli() -> None:
    """Find, measure and repair what makes LLM agents misuse your tools and skills.

    \b
    Example:
      toolhone check -- python server.py
    """


def main() -> NoReturn:
    """Exit 0 when fine, 1 on findings or a failed gate, 2 when the job could not be done."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        status = _dispatch()
        sys.stdout.flush()
    except BrokenPipeError:
        status = _stop_writing()
    except OSError as error:
        status = _stop_writing(2)
        say(f"error: The output could not be written: {error.strerror}.")
    sys.exit(status)


def _stop_writing(status: int = 141) -> int:
    """Python flushes stdout again as it exits, and would print a traceback."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def _dispatch() -> int:
    try:
        return int(cli.main(prog_name="toolhone", standalone_mode=False) or 0)
    except click.exceptions.NoArgsIsHelpError as error:
        click.echo(error.format_message())
        return 2
    except click.UsageError as error:
        path = error.ctx.command_path if error.ctx else "toolhone"
        return _fail(ToolhoneError("USAGE", error.format_message(), f"See `{path} --help`."))
    except (click.Abort, KeyboardInterrupt):
        say("Interrupted.")
        return 130
    except ToolhoneError as error:
        return _fail(error)
    except OSError as error:
        cause = f"{error.filename or 'The system refused'}: {error.strerror or error}."
        return _fail(
            ToolhoneError("OS_ERROR", cause, "Check the path, its permissions and the disk.")
        )
    except Exception as error:
        if os.environ.get("TOOLHONE_DEBUG"):
            raise
        message = f"toolhone has a bug: {type(error).__name__}: {error}."
        fix = "Run again with TOOLHONE_DEBUG=1 for the traceback, and please report it."
        return _fail(ToolhoneError("INTERNAL_ERROR", message, fix))


def _fail(error: ToolhoneError) -> int:
    own = sys.argv[1 : sys.argv.index("--") if "--" in sys.argv else None]
    if "--format=json" in own or ("--format", "json") in zip(own, own[1:], strict=False):  # noqa: RUF007
        emit_json({"error": {"code": error.code, "message": error.message, "fix": error.fix}})
    else:
        say(f"error: {error.message}\n{error.fix}")
    return 2
