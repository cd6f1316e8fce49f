"""The options of the commands that need a model's judgement."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar

import click

from toolhone.cli import options
from toolhone.cli.output import emit, emit_json, say
from toolhone.core.asking import Asking, Brief
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import listing, plural

T = TypeVar("T")


def asking_options(command: Callable[..., int]) -> Callable[..., int]:
    """`--model`, `--base-url`, `--brief` and `--replies`, given as one `asking`."""

    @options.model_options
    @click.option("--brief", is_flag=True, help="Print the questions, for an agent to answer.")
    @options.repeatable(
        "--replies",
        type=options.PATH,
        metavar="FILE",
        help="Take the agent's answers to the brief; `-` is stdin.",
    )
    @click.option(
        "--allow-writes",
        is_flag=True,
        help="Let an agent:acp: agent run, though it could change files.",
    )
    @wraps(command)
    def gathered(
        model: str | None, base_url: str | None, brief: bool, replies: tuple[Path, ...], **rest: Any
    ) -> int:
        if bool(model) + brief + bool(replies) > 1:
            raise click.UsageError("Give only one of --model, --brief and --replies.")
        if base_url and not model:
            raise click.UsageError("--base-url needs --model.")
        asking = Asking(model, base_url, brief, replies, rest.pop("allow_writes"))
        return command(asking=asking, **rest)

    return gathered


part_option = click.option(
    "--part", type=options.COUNT, metavar="N", help="Only this part of a long brief."
)


def chosen_parts(parts: Sequence[T], number: int | None) -> dict[int, T]:
    """By their numbers."""
    if number and number > len(parts):
        raise click.UsageError(f"The brief has only {plural(len(parts), 'part')}.")
    return {n: part for n, part in enumerate(parts, 1) if number in (None, n)}


def emit_briefs(briefs: Mapping[int, Brief], output_format: str) -> None:
    """Print the parts of a brief, by their numbers, and say how to hand in the answers."""
    from toolhone.cli.typed import again
    from toolhone.core.tokens import count_tokens

    texts = {number: brief.text for number, brief in briefs.items()}
    tokens = {number: count_tokens(text) for number, text in texts.items()}
    if output_format == "json":
        parts = [
            {"part": n, "text": texts[n], "tokens": tokens[n], "schema": brief.form.schema}
            for n, brief in briefs.items()
        ]
        emit_json({"briefs": parts})
        return
    if not texts:
        emit("Nothing has changed since the last review, so there is nothing to answer.")
        return
    size = plural(sum(tokens.values()), "token")
    if len(texts) == 1:
        emit(*texts.values())
    else:
        emit("Each part stands alone, and has its own answer. One file may hold all the answers.")
        emit("".join(f"\n######## Part {number}\n\n{text}" for number, text in texts.items()))
        size += f", in parts {listing(map(str, texts), most=30)}; --part N prints one"
    then = again("--replies", "FILE", without=["brief", "part", "probed"])
    say(f"The brief has {size}. Write the answer to a file, then run:\n{then}")


def nobody_asked(state: str) -> ToolhoneError:
    from toolhone.cli.typed import again

    fix = (
        f"Name your coding agent or a model:\n  {again('--model', 'agent:codex')}\n"
        f"If you are an agent, answer the questions yourself:\n  {again('--brief')}"
    )
    return ToolhoneError("USAGE", state, fix)
