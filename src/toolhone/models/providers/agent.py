"""The user's coding agent, as a model. `agent/external.py` hands it a run with tools."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from toolhone.clients.base import AgentJob, Client, Transcript, client_of, scratch_folder
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event, Text
from toolhone.core.prompt import Prompt
from toolhone.core.tools import compact_json
from toolhone.models.base import OnCall, Reply
from toolhone.models.environment import count_from
from toolhone.models.provider import Body, Endpoint, Provider

QUIET_SECONDS = 900

_ANSWER = "Answer the user's question directly. You have no tools."


class AgentModel:
    """Its `reply` answers one question, in an empty folder and with no tools."""

    target: str | None = None
    concurrency = 4  # each is a process of some hundred megabytes, and plans limit the rate

    def __init__(self, client: Client, allow_writes: bool) -> None:
        self.client, self._allow_writes = client, allow_writes
        self.name = client.name
        self.defaults: Mapping[str, Any] = {"agent_version": client.version}
        self.servers: set[asyncio.Task[None]] = set()  # of its runs, until each has closed

    async def reply(self, prompt: Prompt, on_call: OnCall) -> Reply:
        assert not prompt.setup.tools, "a run with tools goes through `hand_over`"
        self.require_consent(self._allow_writes)
        transcript = Transcript()
        with scratch_folder() as folder:
            text, system = as_text(prompt.history), prompt.system or _ANSWER
            job = AgentJob(prompt=text, system=system, folder=Path(folder), is_question=True)
            async with self.time_limit():
                await self.client.run(job, transcript)
        return Reply([Text(words) for words in transcript.words[-1:]], transcript.usage, "end")

    def require_consent(self, given: bool) -> None:
        if not (given or self.client.is_confined):
            raise ToolhoneError(
                "NEEDS_CONSENT",
                f"toolhone cannot keep {self.name} from changing files with its own tools.",
                "Pass --allow-writes, or use agent:codex, agent:claude or agent:opencode.",
            )

    @asynccontextmanager
    async def time_limit(self) -> AsyncIterator[None]:
        """For one call or answer. An agent that hangs is no fault of the tools."""
        seconds = count_from("TOOLHONE_AGENT_SECONDS", QUIET_SECONDS)
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            message = f"{self.name} made no call and gave no answer in {seconds} s."
            fix = "Check that it works by itself, or raise TOOLHONE_AGENT_SECONDS."
            raise ToolhoneError("AGENT_FAILED", message, fix) from None


def as_text(history: Sequence[Event]) -> str:
    """An agent takes one message, so earlier turns are quoted in it."""
    if len(history) == 1:
        return history[0].text
    turns = []
    for event in history:
        lines = [event.text, *(result.text for result in event.results)]
        lines += [f"Called {call.name} {compact_json(call.arguments)}" for call in event.calls]
        turns.append("\n".join([f"<{event.kind}>", *filter(None, lines), f"</{event.kind}>"]))
    return "\n".join(["You are the assistant in this conversation. Go on from its end.", *turns])


def request(prompt: Prompt) -> Body:
    message = f"{prompt.setup.model} makes its own requests, which toolhone does not see."
    raise ToolhoneError("USAGE", message, "Read the run's events instead.")


@asynccontextmanager
async def connect(endpoint: Endpoint) -> AsyncIterator[AgentModel]:
    client = client_of(endpoint.name)
    await client.inspect()
    model = AgentModel(client, endpoint.allow_writes)
    try:
        yield model
    finally:
        await asyncio.gather(*model.servers, return_exceptions=True)


PROVIDER = Provider(connect=connect, request=request, check=lambda name: client_of(name).path())
