"""What the user typed, less its secrets, for the lines to paste that end a report."""

import shlex
from collections.abc import Container

import click
from click.core import ParameterSource

from toolhone.mcp.address import Address
from toolhone.sources import secrets_by_name


def as_typed(names: Container[str]) -> list[str]:
    """These arguments and options of the running command, where they were given."""
    context, words = click.get_current_context(), []
    for option in context.command.params:
        name = option.name or ""
        if name not in names or context.get_parameter_source(name) != ParameterSource.COMMANDLINE:
            continue
        given = context.params[name]
        flag = option.opts[:1] if isinstance(option, click.Option) else []
        if isinstance(given, dict):
            words += secrets_by_name(**{"env": (), "headers": (), name: given})
            continue
        for value in given if isinstance(given, tuple) else [given]:
            text = Address(str(value)).label if "://" in str(value) else str(value)
            words += flag if value is True else [*flag, text]
    return words


def again(*more: str, without: Container[str] = ()) -> str:
    """The running command, with `more` words."""
    context = click.get_current_context()
    kept = as_typed([name for name in context.params if name not in without])
    line = shlex.join(["toolhone", *context.command_path.split()[1:], *kept, *more])
    server = tuple(context.params.get("server_command", ()))
    return f"{line} -- {Address(server, context.params.get('env', {})).label}" if server else line
