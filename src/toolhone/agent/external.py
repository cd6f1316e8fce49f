"""Hand one run to the user's coding agent.

toolhone serves the tools to it, and shows each of its calls to the loop as a model's reply. So
consent, faults, limits and the log work as they do for any model.
"""

import asyncio
import re
import secrets
import shutil
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from msgspec.structs import astuple

from toolhone.agent.options import RunOptions
from toolhone.agent.skills import Skills
from toolhone.clients.base import AgentJob, ServedTools, Transcript, scratch_folder
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import LOAD_SKILL, READ_SKILL_FILE, SPAWN, Block, Call, Text, Usage
from toolhone.core.prompt import Prompt
from toolhone.core.text import listing
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec, Wrapper, server_info
from toolhone.models.base import Model, OnCall, Reply
from toolhone.models.providers.agent import AgentModel, as_text

_SAME_STEP_SECONDS = 0.5  # where only the first step counts, calls this close are part of it


@asynccontextmanager
async def hand_over(
    model: Model, source: ToolSource | None, skills: Skills, options: RunOptions
) -> AsyncIterator[tuple[Model, ToolSource | None]]:
    """The model and the source for the loop to use. Any other model gets them back as they are."""
    if not isinstance(model, AgentModel):
        yield model, source
        return
    model.require_consent(options.allow_writes)
    async with AsyncExitStack() as stack:
        session = _Session(model, _Kept(source) if source else None, skills, options, stack)
        yield session, session.source


class _Kept(Wrapper):
    """Keeps each whole result, as the log has no place for its structured content."""

    def __init__(self, source: ToolSource) -> None:
        super().__init__(source)
        self.results: list[tuple[str, Mapping[str, Any], ToolResult]] = []

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        result = await super().call(name, arguments)
        self.results.append((name, arguments, result))
        return result

    def pop(self, call: Call) -> ToolResult | None:
        for index, (name, arguments, _) in enumerate(self.results):
            if (name, arguments) == (call.name, call.arguments):
                return self.results.pop(index)[2]
        return None


@dataclass
class _Request:
    call: Call
    answer: asyncio.Future[ToolResult] = field(default_factory=asyncio.Future)


class _Session:
    """One run of an agent: a `ToolSource` to it, and a `Model` to the loop."""

    target: str | None = None
    concurrency = 1

    def __init__(
        self,
        model: AgentModel,
        source: _Kept | None,
        skills: Skills,
        options: RunOptions,
        stack: AsyncExitStack,
    ) -> None:
        self.name, self.defaults, self.source = model.name, model.defaults, source
        self._model, self._skills, self._options, self._stack = model, skills, options, stack
        self._transcript = Transcript(self._load)
        self._requests: asyncio.Queue[_Request | None] = asyncio.Queue()  # None is its end
        self._open: list[_Request] = []
        self._tools: list[ToolSpec] = []
        self._loaded: set[str] = set()
        self._ids = count(1)
        self._spent = Usage()
        self._was_listed = False
        self._running: asyncio.Task[None] | None = None

    async def list_tools(self) -> Sequence[ToolSpec]:
        self._was_listed = True
        return self._tools

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        return await self._request(name, dict(arguments)).answer

    async def reply(self, prompt: Prompt, on_call: OnCall) -> Reply:
        self._running = self._running or await self._start(prompt)
        self._answer(prompt)
        async with self._model.time_limit():
            first = await self._requests.get()
        if first and self._options.first_step_only:
            await asyncio.sleep(_SAME_STEP_SECONDS)
        waiting = [first, *(self._requests.get_nowait() for _ in range(self._requests.qsize()))]
        self._open = [request for request in waiting if request]
        if None in waiting:
            self._running.result()  # raises what went wrong
            self._require_listed()
            self._requests.put_nowait(None)
        return self._step([request.call for request in self._open], has_ended=None in waiting)

    def _step(self, calls: Sequence[Call], has_ended: bool) -> Reply:
        heard = self._transcript
        blocks: list[Block] = []
        if not calls:
            blocks += map(Text, heard.words[-1:])
        elif not has_ended:  # or the words are its answer, for the next step
            blocks += map(Text, heard.words)
            heard.words = []
        notes, heard.notes = heard.notes, []
        pairs = zip(astuple(heard.usage), astuple(self._spent), strict=True)
        usage, self._spent = Usage(*(now - before for now, before in pairs)), heard.usage
        return Reply([*blocks, *calls], usage, "call" if calls else "end", notes=notes)

    def _request(self, name: str, arguments: dict[str, Any]) -> _Request:
        request = _Request(Call(f"call_{next(self._ids)}", name, arguments))
        self._requests.put_nowait(request)
        return request

    def _load(self, skill: str) -> None:
        """It has loaded a skill in its own way. The log gets that as the loop's own call."""
        if skill not in self._loaded:
            self._loaded.add(skill)
            self._request(LOAD_SKILL, {"name": skill})

    def _answer(self, prompt: Prompt) -> None:
        logged = {result.call_id: result for event in prompt.history for result in event.results}
        for request in self._open:
            result = logged[request.call.id]
            plain = ToolResult([{"type": "text", "text": result.text}], is_error=result.is_error)
            whole = self.source.pop(request.call) if self.source else None
            if not request.answer.done():  # the agent may have given up on it
                request.answer.set_result(whole or plain)

    def _require_listed(self) -> None:
        if self._tools and not self._was_listed:
            raise ToolhoneError(
                "TOOLS_NOT_LISTED",
                f"{self.name} finished without asking for the tools, so it never had them.",
                "Check that its settings allow MCP servers, and that no proxy covers 127.0.0.1.",
            )

    async def _start(self, prompt: Prompt) -> asyncio.Task[None]:
        client, options = self._model.client, self._options
        folder = options.workdir or Path(self._stack.enter_context(scratch_folder())).resolve()
        self._stack.enter_context(_mounted(self._skills, options, folder / client.skills_folder))
        # It has its own ways to load a skill and read its files. An active one comes as text.
        left_out = {LOAD_SKILL, SPAWN} | (set() if self._skills.active else {READ_SKILL_FILE})
        left_out -= {tool.name for tool in await self.source.list_tools()} if self.source else set()
        self._tools = [ToolSpec(t) for t in prompt.setup.tools if t.get("name") not in left_out]
        active = [skill.read(print) for skill in self._skills.active.values()]
        framed = [f'<skill name="{s.name}">\n{s.text.strip()}\n</skill>' for s in active]
        job = AgentJob(
            prompt="\n\n".join([as_text(prompt.history), *framed]),
            folder=folder,
            system=options.system,
            effort=options.thinking,
            server=await self._serve() if self._tools else None,
            skills=list(self._skills.offered),
        )
        if unused := prompt.setup.options.keys() & {"temperature", "seed", "max_output_tokens"}:
            self._transcript.notes.append(f"An agent takes no {listing(sorted(unused), 'or')}.")
        running = asyncio.create_task(client.run(job, self._transcript))
        running.add_done_callback(lambda _: self._requests.put_nowait(None))
        self._stack.push_async_callback(_cancel, running)
        return running

    async def _serve(self) -> ServedTools:
        from toolhone.mcp.http import PATH, listen, serve_http
        from toolhone.mcp.server import build_server

        about = server_info(self.source or self)
        # The model sees this name, so it is the server's own wherever that can be.
        name = re.sub(r"[^A-Za-z0-9]+", "_", about.name)[:24].strip("_") or "tools"
        while name in self._model.client.own_servers:
            name += "_tools"
        token = secrets.token_hex(16)
        listener = listen("0", token)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}{PATH}"
        server = build_server(self, name, about.instructions)
        serving = asyncio.create_task(serve_http(server, listener, token))
        # It takes a fifth of a second to close, which no trial need wait for.
        self._stack.callback(serving.cancel)
        self._model.servers.add(serving)
        serving.add_done_callback(self._model.servers.discard)
        serving.add_done_callback(lambda _: listener.close())
        return ServedTools(name, url, token, [tool.name for tool in self._tools])


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.gather(task, return_exceptions=True)


@contextmanager
def _mounted(skills: Skills, options: RunOptions, root: Path) -> Iterator[None]:
    """Copy the offered skills to where the agent looks, until the run is over."""
    made = []
    try:
        for name, skill in skills.offered.items():
            if name in ("", ".", "..") or re.search(r"[/\\\0]", name):
                message = f"An agent cannot load a skill named `{name}`."
                raise ToolhoneError("BAD_SKILL", message, "Use letters, digits and hyphens.")
            target = root / name
            if not target.exists():
                made.append(target)
                target.mkdir(parents=True)
                for file in skill.files():
                    (target / file).parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(skill.folder / file, target / file)
                shutil.copyfile(skill.read(print).path, target / "SKILL.md")
            if name in options.skill_texts:
                (target / "SKILL.md").write_text(options.skill_texts[name], "utf-8")
        yield
    finally:
        for target in made:
            shutil.rmtree(target, ignore_errors=True)
        with suppress(OSError):  # they stay if they hold anything else
            for folder in (root, root.parent) if made else ():
                folder.rmdir()
