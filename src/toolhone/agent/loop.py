"""The agent loop: ask the model, run its calls, and go round until there is a reason to stop."""

import asyncio
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from toolhone.agent import builtins, external
from toolhone.agent.batch import Batch
from toolhone.agent.limits import MAX_REPEATS, Budget, Repeats
from toolhone.agent.log import EventLog
from toolhone.agent.options import RunOptions
from toolhone.agent.result import RunResult, Stop
from toolhone.agent.setup import setup_of
from toolhone.agent.skills import Skills, open_skills
from toolhone.agent.toolbox import Toolbox
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event, Kind, Result, Text
from toolhone.core.prompt import Prompt, build_prompt
from toolhone.core.text import plural
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec, server_info
from toolhone.models.base import Model, Reply
from toolhone.models.retry import Backoff, OutageError

INSTRUCTIONS = "The server of the tools gives these instructions:"

Ending = tuple[Stop, str]  # the reason, and a sentence about it


@dataclass(frozen=True)
class _Run:
    """What an agent shares with its sub-agents."""

    model: Model
    source: ToolSource | None
    options: RunOptions
    log: EventLog
    budget: Budget


async def run_agent(
    task: str,
    model: Model,
    source: ToolSource | None = None,
    options: RunOptions | None = None,
    log: EventLog | None = None,
) -> RunResult:
    """Run one task. Once it has begun, a failure of the model or the source is in the result."""
    options, log = options or RunOptions(), log or EventLog()
    notes: list[str] = []
    skills = open_skills(options, notes.append)
    tools = await source.list_tools() if source else []
    budget = Budget(options)
    try:
        async with (
            asyncio.timeout_at(budget.deadline) as timer,
            external.hand_over(model, source, skills, options) as (model, source),
        ):
            run = _Run(model, source, options, log, budget)
            await _Agent(run, tools, skills, depth=0).work(task, notes)
    except TimeoutError:
        if not timer.expired():
            raise
    except ToolhoneError as error:
        return RunResult(log.events, error)
    return RunResult(log.events)


class _Agent:
    def __init__(
        self,
        run: _Run,
        tools: Sequence[ToolSpec],
        skills: Skills,
        depth: int,
        only: Sequence[str] | None = None,  # the tools that a sub-agent was given
    ) -> None:
        self.run, self.skills, self.depth, self.only = run, skills, depth, only
        self.tools = tools = [tool for tool in tools if only is None or tool.name in only]
        self.list_changes = 0
        added = builtins.skill_tools(skills)
        if run.options.user:
            added.append(builtins.ask_user(run.options.user))
        if depth < run.options.spawn_depth:
            added.append(builtins.spawn(self._spawn, skills, tools))
        self.toolbox = Toolbox(run.source, tools, added)
        self.repeats = Repeats(self.toolbox.is_read)
        self.batch = Batch(self.toolbox)
        self.step: Event | None = None  # the model's latest reply
        self.results: dict[str, Result] = {}  # of that reply's calls

    async def work(
        self,
        task: str,
        notes: Sequence[str] = (),
        parent: str | None = None,
        call: str | None = None,
    ) -> Ending:
        """Take steps until one gives a reason to stop. However it ends, the log says why."""
        setup = setup_of(self.run.model, self.run.options, self.toolbox, self.skills, self.depth)
        self.last = self.run.log.add("start", None, parent, tool_call_id=call, setup=setup)
        ending: Ending | None = None
        try:
            for note in notes:
                self._note(note)
            if self.run.options.system:
                self._log("system", content_blocks=[Text(self.run.options.system)])
            if self.run.source and (said := server_info(self.run.source).instructions.strip()):
                self._log("system", content_blocks=[Text(f"{INSTRUCTIONS}\n{said}")])
            if task or not setup.history:
                self._log("user", content_blocks=[Text(task)])
            while not ending:
                ending = self.run.budget.spent() or await self._take_step()
        except ToolhoneError as error:
            if error.code != "CONTEXT_TOO_LONG" or not self.step:
                ending = Stop.ERROR, f"{error.code}: {error}"
                raise
            ending = Stop.CONTEXT_FULL, str(error)  # the run filled it, so no fault of the set-up
        except (asyncio.CancelledError, KeyboardInterrupt):
            ending = self.run.budget.out_of_time() or (Stop.INTERRUPTED, "The run was interrupted.")
            raise
        finally:
            await self.batch.cancel(self._record)
            reason, why = ending or (Stop.ERROR, "An unexpected exception ended the run.")
            self._log("stop", stop_reason=reason.value, content_blocks=[Text(why)] if why else [])
        return ending

    async def _take_step(self) -> Ending | None:
        await self._follow_tool_list()
        versions = self._read_skills()
        prompt = build_prompt(self.run.log.events, self.last.agent_id, versions)
        began = time.perf_counter()
        reply = await self._ask_model(prompt)
        for text in reply.notes:
            self._note(text)
        step = self._log(
            "assistant",
            content_blocks=reply.blocks,
            usage=reply.usage,
            skills=versions,
            stop_reason=reply.stop_reason,
            seconds=round(time.perf_counter() - began, 4),
        )
        self.step, self.results = step, {}
        self.run.budget.spend(prompt, step)

        if reply.cut_short == "refusal":
            return Stop.REFUSAL, "The model or its provider refused to go on."
        if reply.cut_short == "context_full":
            return Stop.CONTEXT_FULL, "The reply was cut off at the end of the model's context."
        if not step.calls and reply.cut_short == "output_limit":
            return Stop.OUTPUT_LIMIT, "The reply was cut off at the limit on its length."
        if not step.calls:
            return Stop.DONE, "" if step.text.strip() else "The answer was empty."
        if self.run.options.first_step_only:
            return Stop.FIRST_STEP, "The calls of the first step were not run."

        await self.batch.finish(step.calls, self._record)
        if tool := self.repeats.stuck_on(step.calls, self.results):
            return Stop.REPEATED_FAILURE, f"The same call to `{tool}` failed {MAX_REPEATS} times."
        return None

    async def _follow_tool_list(self) -> None:
        source = self.run.source
        if not source or (changes := server_info(source).list_changes) == self.list_changes:
            return
        self.list_changes = changes
        tools = [t for t in await source.list_tools() if self.only is None or t.name in self.only]
        if tools != self.tools:
            self.tools = tools
            self.toolbox.offer(tools)
            said = Text(f"The server changed its tools. It now has {plural(len(tools), 'tool')}.")
            self._log(
                "note", content_blocks=[said], tools=[t.definition for t in self.toolbox.specs]
            )

    def _read_skills(self) -> dict[str, str]:
        """The version of each active skill as it is now. Each version's text is logged once."""
        now = [skill.read(self._note) for skill in self.skills.active.values()]
        for text in now:
            if not any(event.skill == text for event in self.run.log.events):
                self._log("skill", skill=text)
        return {text.name: text.version for text in now}

    async def _ask_model(self, prompt: Prompt) -> Reply:
        backoff = Backoff(self._note)
        while True:
            self.batch = Batch(self.toolbox)
            on_call = (lambda _: None) if self.run.options.first_step_only else self.batch.offer
            try:
                return await self.run.model.reply(prompt, on_call)
            except OutageError as outage:
                if self.batch.may_have_written:  # asking again could make it happen twice
                    self._note(f"{outage.message} Going on with the calls that had started.")
                    return Reply(list(self.batch.started), stop_reason="cut")
                await self.batch.cancel(lambda result, seconds: None)
                await backoff.wait(outage)

    async def _spawn(
        self, task: str, skill: str | None = None, tools: list[str] | None = None
    ) -> ToolResult:
        assert self.step, "a spawn waits for the whole reply, and runs alone"
        skills = Skills({skill: self.skills.known[skill]} if skill else {})
        helper = _Agent(
            self.run, self.tools, skills, self.depth + 1, self.only if tools is None else tools
        )
        reason, why = await helper.work(task, (), self.step.id, self.batch.started[-1].id)
        return builtins.spawn_result(reason, why, helper.step.text if helper.step else "")

    def _record(self, result: Result, seconds: float) -> None:
        asked = {call.id for call in self.step.calls} if self.step else set()
        if result.call_id not in asked - self.results.keys():
            self._note(f"`{result.name}` began in a reply that never ended. {result.text}")
            return
        self.results[result.call_id] = result
        fields = {"content_blocks": [result], "seconds": round(seconds, 4)}
        self._log("tool", self.step, tool_call_id=result.call_id, **fields)

    def _note(self, text: str) -> None:
        self._log("note", content_blocks=[Text(text)])

    def _log(self, kind: Kind, parent: Event | None = None, **fields: Any) -> Event:
        self.last = self.run.log.add(kind, self.last.agent_id, (parent or self.last).id, **fields)
        return self.last
