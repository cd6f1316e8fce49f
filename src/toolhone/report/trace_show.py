"""`trace show`: one run as a tree, or what the model saw at one step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Call, Event, Result, Text, Thinking
from toolhone.core.prompt import Prompt, prompt_at
from toolhone.core.text import listing, plural, printable, shorten
from toolhone.core.tools import ToolSpec, compact_json
from toolhone.report.terminal import duration, one_line, paint
from toolhone.trace.formats import event_log
from toolhone.trace.outline import Step, Use, every_step, outline
from toolhone.trace.transcripts import Run


def title(run: Run) -> str:
    facts = [run.format.name, run.setup.model, run.outcome]
    return one_line(f"Run {run.name} ({', '.join(filter(None, facts))})")


@dataclass(frozen=True)
class Tree:
    detailed: bool
    colour: bool

    def lines(self, steps: Sequence[Step], indent: str = "") -> Iterator[str]:
        for step in steps:
            event = step.event
            if event.thinking:
                yield from self._row(step.number, indent, "reasoning", event.thinking, "dim")
            if text := _said(step):
                label = "sub-agent" if event.kind == "start" else event.kind
                yield from self._row(step.number, indent, label, text, "bold")
            for use in step.uses:
                yield from self._use(use, indent)
            for result in event.results:
                yield from self._result(step, indent, result)
            yield from self.lines(step.earlier + step.below, indent)

    def _use(self, use: Use, indent: str) -> Iterator[str]:
        yield from self._row(use.step.number, indent, "call", _call(use.call), "cyan")
        yield from self.lines(use.agents, f"{indent}│  ")
        if use.reply and use.result:
            yield from self._result(use.reply, indent, use.result)
        else:
            yield from self._row(0, indent, "└─", "(no result)", "dim")

    def _result(self, step: Step, indent: str, result: Result) -> Iterator[str]:
        label, style = ("└─ error", "red") if result.is_error else ("└─ result", "green")
        took = f"({duration(step.event.seconds)}) " if (step.event.seconds or 0) >= 0.1 else ""
        yield from self._row(step.number, indent, label, took + (result.text or "(empty)"), style)

    def _row(self, number: int, indent: str, label: str, text: str, style: str) -> Iterator[str]:
        first, *rest = (
            text.split("\n") if self.detailed else [shorten(text, max(100 - len(indent), 40))]
        )
        shown = paint(label.ljust(10), style, self.colour)
        yield f"{number or '':>4}  {indent}{shown} {one_line(first)}"
        yield from (f"{'':6}{indent}{'':11}{printable(line)}" for line in rest)


def _said(step: Step) -> str:
    event = step.event
    if event.verdict:
        return " ".join(
            [event.verdict.outcome.upper(), *(f.message for f in event.verdict.failures)]
        )
    if event.skill:
        return f"{event.skill.name} ({event.skill.path})"
    if event.kind == "stop":
        return f"{event.stop_reason} {event.text}".strip()
    if step.below:
        return plural(sum(bool(s.number) for s in every_step(step.below)), "step")
    silent = event.kind == "assistant" and not event.content_blocks
    return "(nothing recorded)" if silent else event.text


def _call(call: Call) -> str:
    arguments = call.arguments
    return f"{call.name} {arguments if isinstance(arguments, str) else compact_json(arguments)}"


def run_json(run: Run) -> dict[str, Any]:
    numbers = {id(step.event): step.number for step in every_step(outline(run.events))}
    events = [{"step": numbers.get(id(e)) or None, **msgspec.to_builtins(e)} for e in run.events]
    return {"run": run.name, "outcome": run.outcome, "events": events}


def seen_at(run: Run, number: int) -> tuple[Event, Prompt]:
    """A step, and what the model had been given up to it."""
    events = list(run.events)
    steps = {step.number: step.event for step in every_step(outline(events)) if step.number}
    if number not in steps:
        message = f"Run {run.name} has {plural(len(steps), 'step')}, so there is no step {number}."
        raise ToolhoneError("NO_SUCH_STEP", message, "Leave out --step to see them numbered.")
    step = steps[number]
    prompt = prompt_at(events, step)
    before = events[: events.index(step)]
    cuts = [
        i
        for i, e in enumerate(before)
        if (e.stop_reason, e.agent_id) == ("compacted", step.agent_id)
    ]
    dropped = {event.id for event in before[: cuts[-1]]} if cuts else set()
    return step, replace(prompt, history=[e for e in prompt.history if e.id not in dropped])


def prompt_json(run: Run, number: int) -> dict[str, Any]:
    step, prompt = seen_at(run, number)
    return {
        "run": run.name,
        "step": number,
        "tools": prompt.setup.tools,
        "system": prompt.system,
        "history": msgspec.to_builtins(prompt.history),
        "attachment": prompt.attachment,
        "event": msgspec.to_builtins(step),
    }


def prompt_lines(run: Run, number: int, *, detailed: bool, colour: bool) -> list[str]:
    step, prompt = seen_at(run, number)
    tools = [ToolSpec(definition) for definition in prompt.setup.tools]
    described = "\n".join(f"{tool.name}: {tool.description}" for tool in tools)
    sections = [
        ("tools", "\n".join(map(compact_json, prompt.setup.tools)) if detailed else described),
        ("system", prompt.system),
        *((event.kind, _whole(event)) for event in prompt.history),
        ("attached skills", prompt.attachment),
        (f"step {number}, {step.kind}", _whole(step) or "(empty)"),
    ]
    lines = [f"{title(run)}: what the model had been given at step {number}"]
    absent = [name for name, text in sections[:2] if not text]
    if absent and run.format is not event_log.FORMAT:  # which holds all that was sent
        lines.append(f"This log does not record the {listing(absent, 'or')} part of the request.")
    for name, text in sections:
        if text:
            body = [f"  {line}" for line in printable(text).split("\n")]
            lines += ["", paint(f"[{name}]", "bold", colour), *body]
    return lines


def _whole(event: Event) -> str:
    parts = []
    for block in event.content_blocks:
        match block:
            case Text():
                parts.append(block.text)
            case Thinking():
                parts.append(f"reasoning: {block.text}")
            case Call():
                parts.append(f"call: {_call(block)}")
            case Result():
                source = block.name or "result"
                label = f"error from {source}" if block.is_error else source
                parts.append(f"{label}: {block.text}")
    return "\n".join(parts)
