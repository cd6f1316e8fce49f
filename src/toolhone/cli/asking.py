"""The options of the commands that need a model's judgement."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from toolhone.cli import options
from toolhone.core.asking import Asking


def asking_options(command: Callable[..., int]) -> Callable[..., int]:
    """`--model`, `--base-url`, `--brief` and `--replies`, given as one `asking`."""

    @options.model_options
    @click.option("--brief", is_flag=True, help="Print the questions, for an agent to answer.")
    @click.option(
        "--replies",
        type=options.PATH,
        multiple=True,
        metavar="FILE",
        help="Take the agent's answers to the brief; `-` is stdin. Repeatable.",
    )
    @wraps(command)
    def gathered(
        model: str | None, base_url: str | None, brief: bool, replies: tuple[Path, ...], **rest: Any
    ) -> int:
        if bool(model) + brief + bool(replies) > 1:
            raise click.UsageError("Give only one of --model, --brief and --replies.")
        if base_url and not model:
            raise click.UsageError("--base-url needs --model.")
        return command(asking=Asking(model, base_url, brief, replies), **rest)

    return gathered
