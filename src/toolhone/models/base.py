"""What the loop needs of a model, and the simplest use of one."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from toolhone.core.events import LOG_VERSION, Block, Call, Event, Setup, Text, Usage
from toolhone.core.prompt import Prompt
from toolhone.models.retry import Backoff, OutageError

OnCall = Callable[[Call], None]
CutShort = Literal["refusal", "output_limit", "context_full"]


@dataclass(frozen=True)
class Reply:
    blocks: list[Block]
    usage: Usage = field(default_factory=Usage)
    stop_reason: str = ""  # in the provider's words
    cut_short: CutShort | None = None
    notes: Sequence[str] = ()  # what the user should know of how it came about

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks if isinstance(block, Text))


class Model(Protocol):
    """An opened model. Any number of runs may use one at once."""

    name: str  # as the user writes it, such as `openai:gpt-5`
    defaults: Mapping[str, Any]  # request options that hold unless a run sets its own
    target: str | None  # the portability target whose limits on tools apply
    concurrency: int  # how many requests are worth making at once

    async def reply(self, prompt: Prompt, on_call: OnCall) -> Reply:
        """Make one request, and give `on_call` each call, in order, as soon as it is complete.

        Raises `OutageError` where trying again may help, and else `ToolhoneError`.
        """
        ...


def request_options(model: Model, **chosen: Any) -> dict[str, Any]:
    """`temperature`, `seed`, `thinking` and `max_output_tokens`, where they are set."""
    return {**model.defaults, **{key: value for key, value in chosen.items() if value is not None}}


def is_greedy(model: Model, temperature: float | None) -> bool:
    """Whether the same prompt always gets the same reply, so that trials cannot differ."""
    options = request_options(model, temperature=temperature)
    return options.get("temperature") == 0 and "agent_version" not in options  # agents take none


async def ask(
    model: Model, text: str, *, system: str = "", shown: Sequence[str] = (), **options: Any
) -> Reply:
    """One question with no tools, for judges and writers. `options` are `request_options`.

    `shown` has earlier questions, each followed by its answer.
    """
    history = [
        Event(
            version=LOG_VERSION,
            id=str(number),
            kind="user" if number % 2 else "assistant",
            agent_id="0",
            content_blocks=[Text(said)],
        )
        for number, said in enumerate((*shown, text), 1)
    ]
    setup = Setup(model.name, options=request_options(model, **options))
    backoff = Backoff()
    while True:
        try:
            return await model.reply(Prompt(setup, system, history, ""), lambda call: None)
        except OutageError as outage:
            await backoff.wait(outage)
