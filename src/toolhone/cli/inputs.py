"""The options that say what a command reads, handed to it as one `Inputs`."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from toolhone.cli import options


def input_options(command: Callable[..., int]) -> Callable[..., int]:
    """Put it last, on a `TakesServerCommand`. It takes in any `sources` and `--overlay`."""

    @wraps(command)
    def with_inputs(**given: Any) -> int:
        from toolhone.sources.gather import Inputs

        sources = [*given.pop("sources", ()), *filter(None, [given.pop("server_command")])]
        names = ("connect", "env", "headers", "timeout", "config", "overlay", "source_dir")
        inputs = Inputs(sources, **{name: given.pop(name) for name in names if name in given})
        return command(inputs=inputs, **given)

    return options.together(
        click.option(
            "--connect",
            is_flag=True,
            help="Start the server that the configuration names, or those of a client's file.",
        ),
        click.option("--config", type=options.PATH, metavar="FILE", help="Use this configuration."),
        click.option(
            "--source-dir",
            type=click.Path(exists=True, file_okay=False, path_type=Path),
            metavar="DIR",
            help="Where the server's source is.  [default: the working folder]",
        ),
        options.connection_options,
    )(with_inputs)
