"""A run as text: each step as it happens, then how it ended."""

import shlex

from toolhone.agent.result import RunResult, Stop
from toolhone.core.events import Event
from toolhone.core.text import plural, shorten
from toolhone.core.tools import compact_json
from toolhone.report.terminal import one_line, paint

WIDTH = 160

_OUTCOMES = {False: ("result", "green"), True: ("error", "red")}
_NEXT = {
    Stop.STEP_LIMIT: "Raise --max-steps, or give a smaller task.",
    Stop.TOKEN_BUDGET: "Raise --max-tokens, or give a smaller task.",
    Stop.TIME_LIMIT: "Raise --max-seconds, or give a smaller task.",
    Stop.OUTPUT_LIMIT: "Raise --max-output-tokens.",
    Stop.REPEATED_FAILURE: "See whether that tool's error says what to do next.",
    Stop.FIRST_STEP: "A file has only definitions; name the server to run them.",
}


class Steps:
    """Lines for each event. The final answer is left out, since it is the command's output."""

    def __init__(self, colour: bool) -> None:
        self._colour = colour
        self._depths: dict[str, int] = {}
        self._agent_of: dict[str | None, str] = {}

    def lines(self, event: Event) -> list[str]:
        self._agent_of[event.id] = event.agent_id
        if event.kind == "start":
            parent = self._agent_of.get(event.parent_event_id)
            self._depths[event.agent_id] = self._depths[parent] + 1 if parent else 0
        depth = self._depths[event.agent_id]
        return [
            f"{'| ' * depth}{paint(f'{label:<7}', style, self._colour)} "
            + one_line(shorten(text, WIDTH))
            for label, style, text in _parts(event, nested=depth > 0)
        ]


def _parts(event: Event, *, nested: bool) -> list[tuple[str, str, str]]:
    if setup := event.setup:
        has = plural(len(setup.tools), "tool")
        if setup.offered_skills:
            has += f", {plural(len(setup.offered_skills), 'skill')} on offer"
        return [("agent", "bold", f"{setup.model} with {has}")]
    if skill := event.skill:
        return [("skill", "cyan", f"{skill.name}, version {skill.version}")]
    if event.kind == "note":
        return [("note", "yellow", event.text)]
    if event.kind == "assistant":
        parts = [("thinks", "dim", event.thinking)]
        parts += [("says", "bold", event.text)] if event.calls or nested else []
        parts += [("calls", "cyan", f"{c.name} {compact_json(c.arguments)}") for c in event.calls]
        return [part for part in parts if part[2].strip()]
    return [(*_OUTCOMES[one.is_error], f"{one.name}: {one.text}") for one in event.results]


def ending_lines(result: RunResult, log: str) -> list[str]:
    last, usage = result.events[-1], result.usage
    cached = f" ({usage.cache_read_tokens:,} cached)" if usage.cache_read_tokens else ""
    tokens = plural(usage.total, "token") if usage.total else "no tokens reported"
    errors = f" ({result.tool_errors:,} failed)" if result.tool_errors else ""
    seconds = (last.time or 0) - (result.events[0].time or 0)
    counts = (
        f"{plural(result.steps, 'step')}, {plural(len(result.calls), 'call')}{errors}, "
        f"{tokens}{cached}, {seconds:.1f} s"
    )
    why = f"{last.text} {_NEXT.get(Stop(result.stop_reason), '')}".strip()
    lines = [f"{result.stop_reason}: {counts}", why]
    if any(r.code == "NOT_CONFIRMED" for event in result.events for r in event.results):
        lines.append(
            "A call was not approved. A tool needs approval unless it is marked read-only; "
            "--allow-writes approves them all."
        )
    lines.append(f"Next: toolhone trace show {shlex.quote(log)}")
    return [one_line(line) for line in lines if line]
