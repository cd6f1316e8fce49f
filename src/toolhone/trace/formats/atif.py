"""Harbor's Agent Trajectory Interchange Format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.events import Block, Event, Setup, Text, Thinking, Usage
from toolhone.trace.content import call_of, definitions_of, text_of, usage_with_cache
from toolhone.trace.logfile import LogFile
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts


class _Call(msgspec.Struct):
    function_name: str
    tool_call_id: str | None = None
    arguments: Any = None


class _Reference(msgspec.Struct):
    trajectory_path: str | None = None
    trajectory_id: str | None = None


class _Result(msgspec.Struct):
    source_call_id: str | None = None
    content: Any = None
    subagent_trajectory_ref: list[_Reference] | None = None
    extra: dict[str, Any] | None = None


class _Observation(msgspec.Struct):
    results: list[_Result] | None = None


class _Metrics(msgspec.Struct):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    cached_tokens: int | None = None


class _Totals(msgspec.Struct):
    total_prompt_tokens: int | None = None
    total_completion_tokens: int | None = None
    total_cached_tokens: int | None = None


class _Step(msgspec.Struct):
    source: str
    timestamp: Any = None
    message: Any = None
    reasoning_content: str | None = None
    tool_calls: list[_Call] | None = None
    observation: _Observation | None = None
    metrics: _Metrics | None = None
    is_copied_context: bool | None = None
    extra: dict[str, Any] | None = None

    @property
    def results(self) -> list[_Result]:
        return (self.observation.results or []) if self.observation else []


class _Trajectory(msgspec.Struct):
    steps: list[Any]
    agent: dict[str, Any] = {}
    final_metrics: _Totals | None = None
    trajectory_id: str | None = None
    continued_trajectory_ref: str | None = None
    subagent_trajectories: "list[_Trajectory] | None" = None

    def setup(self) -> Setup:
        tools = definitions_of(self.agent.get("tool_definitions"))
        return Setup(text_of(self.agent.get("model_name")), tools)


def recognises(row: Any) -> bool:
    return isinstance(row, dict) and str(row.get("schema_version")).startswith("ATIF")


def parts(file: LogFile, transcripts: Transcripts) -> Iterator[Path]:
    for trajectory in file.rows(_Trajectory):
        results = (r for step in file.each(trajectory.steps, _Step) for r in step.results)
        names = [ref.trajectory_path for r in results for ref in r.subagent_trajectory_ref or []]
        for name in [*names, trajectory.continued_trajectory_ref]:
            yield from _target(file, name)


def _target(file: LogFile, name: str | None) -> list[Path]:
    """The file that a reference names. One outside the folder is looked for by its last part."""
    if not name or "\0" in name:
        return []
    given = Path(name)
    inside = not given.is_absolute() and ".." not in given.parts
    path = file.path.parent / (given if inside else given.name)
    return [path, path.parent / f"{path.name}.gz"]


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    for trajectory in file.rows(_Trajectory):
        agent = Agent(Recorder(), trajectory.setup())
        _record(agent, trajectory, file, transcripts)
        responses = [event for event in agent.recorder.events if event.kind == "assistant"]
        if trajectory.final_metrics and responses and not any(e.usage for e in responses):
            responses[-1].usage = _usage(trajectory.final_metrics)
        yield agent.recorder.events


def _linked(
    file: LogFile, name: str | None, transcripts: Transcripts
) -> Iterator[tuple[_Trajectory, LogFile]]:
    for path in _target(file, name):
        for part in transcripts.part(path, FORMAT):
            yield from ((trajectory, part) for trajectory in part.rows(_Trajectory))


def _record(agent: Agent, trajectory: _Trajectory, file: LogFile, transcripts: Transcripts) -> None:
    embedded = {
        sub.trajectory_id or n: sub for n, sub in enumerate(trajectory.subagent_trajectories or [])
    }
    for step in file.each(trajectory.steps, _Step):
        if step.is_copied_context:
            continue
        event = _message(agent, step)
        for result in step.results:
            for ref in result.subagent_trajectory_ref or []:
                inline = embedded.pop(ref.trajectory_id or "", None)
                linked = _linked(file, ref.trajectory_path, transcripts)
                for sub, home in [(inline, file)] if inline else linked:
                    child = Agent(agent.recorder, sub.setup(), (event.id, result.source_call_id))
                    _record(child, sub, home, transcripts)
            if result.source_call_id or result.content:
                _answer(agent, step, result, event)
    for sub in embedded.values():  # no step points to these
        _record(Agent(agent.recorder, sub.setup(), (agent.last.id, None)), sub, file, transcripts)
    for rest, home in _linked(file, trajectory.continued_trajectory_ref, transcripts):
        _record(agent, rest, home, transcripts)


def _answer(agent: Agent, step: _Step, result: _Result, event: Event) -> None:
    text = text_of(result.content)
    if step.source != "agent" and not result.source_call_id:
        agent.add("system", text, event.time)
        return
    # ATIF has no flag for an error, so converters put one in `extra`, of the result or its step.
    extra = (step.extra or {} if len(step.results) == 1 else {}) | (result.extra or {})
    failed = any(key.endswith("is_error") and value is True for key, value in extra.items())
    waiting = [call.id for call in event.calls if agent.awaits(call.id)] or [""]
    # One observation of several commands is what the last of them left.
    call_id = result.source_call_id or waiting[-1 if len(step.results) == 1 else 0]
    agent.answer(call_id, text, failed, event.time)


def _message(agent: Agent, step: _Step) -> Event:
    text, time = text_of(step.message), seconds_of(step.timestamp)
    if step.source != "agent":
        return agent.add("user" if step.source == "user" else "system", text, time)
    blocks: list[Block] = [Thinking(step.reasoning_content)] if step.reasoning_content else []
    blocks += [Text(text)] if text else []
    blocks += [call_of(c.tool_call_id, c.function_name, c.arguments) for c in step.tool_calls or []]
    agent.write(event := agent.add("assistant", time=time), blocks)
    if step.metrics:
        event.usage = _usage(step.metrics)
    return event


def _usage(metrics: _Metrics | _Totals) -> Usage:
    return usage_with_cache(*(count or 0 for count in msgspec.structs.astuple(metrics)))


FORMAT = Format("ATIF", recognises, read, parts)
