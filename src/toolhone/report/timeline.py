"""Runs as the data that viewer.js draws and searches."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from toolhone.core.events import Call, Event, Result
from toolhone.core.text import plural, shorten
from toolhone.report.html import visible
from toolhone.trace.error_text import is_refusal
from toolhone.trace.outline import Step, every_step, outline

MAX_TEXT = 20_000  # characters of one message or result
MAX_LINES = 600  # that are drawn at once
MAX_PAGE = 50_000_000  # characters of all, past which a browser takes many seconds to open it

# The step's id, the kind of line, a label such as the tool's name, and the index of its text.
# A sub-agent, a given history and a part of a long run have their own lines as a fifth item.
Line = list[Any]

_ELEMENT = re.compile(r"<([a-z]+(?:[-_][a-z]+)+)>(.*?)</\1>", re.S)
_REQUEST_ELEMENTS = ("command-name", "command-args", "user_query", "user_message")
_AGENT_NAMES = ("description", "name", "agent_name", "agent", "subagent_type", "agent_type")


@dataclass(frozen=True)
class Note:
    """What is said of a step, beside it. A `lead` proves nothing, and a `warning` is a finding."""

    at: int | str | None  # the step's number, or its event's id, or None for the run's end
    basis: Literal["fact", "judged", "lead", "warning"]
    title: str
    reasons: Sequence[str]
    cover: str = ""  # the text to change


class Timelines:
    """The runs of one page. A text that recurs, such as a system prompt, is held once."""

    def __init__(self) -> None:
        self._runs: list[dict[str, Any]] = []
        self._indexes: dict[str, int] = {}
        self._texts: list[str] = []
        self._size = 0

    def __len__(self) -> int:
        return len(self._runs)

    @property
    def is_full(self) -> bool:
        return self._size > MAX_PAGE

    def add(
        self,
        name: str,
        events: Iterable[Event],
        notes: Iterable[Note] = (),
        **facts: str | Sequence[Any] | None,
    ) -> int:
        """Add a run, and give its index. `facts` are for the filters and the heading."""
        steps = outline(events)
        ids = _ids(steps)
        places = {key: ids[s] for s in every_step(steps) for key in (s.number, s.event.id) if key}
        told = [
            {
                "step": places.get(note.at or "") or ids[steps[-1]],
                "basis": note.basis,
                "title": visible(note.title),
                "reasons": list(map(visible, note.reasons)),
                "cover": visible(note.cover),
            }
            for note in notes
            if steps
        ]
        lines = self._in_parts(self._lines(steps, ids))
        self._runs.append({"name": visible(name), "lines": lines, "notes": told, **_shown(facts)})
        return len(self._runs) - 1

    def noted_steps(self, index: int) -> list[str]:
        """Where each note of a run was put."""
        return [note["step"] for note in self._runs[index]["notes"]]

    def to_json(self) -> dict[str, Any]:
        return {"runs": self._runs, "texts": self._texts}

    def _line(self, step: str, kind: str, label: str, text: str) -> Line:
        if text not in self._indexes:
            self._indexes[text] = len(self._texts)
            self._texts.append(visible(_both_ends(text)))
            self._size += len(self._texts[-1])
        self._size += 30 + len(label)
        return [step, kind, visible(shorten(label, 200)), self._indexes[text]]

    def _in_parts(self, lines: Iterable[Line]) -> list[Line]:
        """A long run is folded into parts. A call stays with its sub-agents and its result."""
        parts: list[list[Line]] = [[]]
        for line in lines:
            if len(parts[-1]) >= MAX_LINES and line[1] in ("user", "assistant", "call"):
                parts.append([])
            parts[-1].append(line)
        if len(parts) == 1:
            return parts[0]
        return [[*self._line(f"part-{part[0][0]}", "part", "", ""), part] for part in parts]

    def _lines(
        self, steps: Sequence[Step], ids: dict[Step, str], call: Call | None = None
    ) -> Iterator[Line]:
        placed = set(steps)
        answers = {id(use.result) for step in steps for use in step.uses}
        for step in steps:
            if step.earlier:
                history = self._line(f"{ids[step]}-history", "history", "", "")
                yield [*history, list(self._lines(step.earlier, ids))]
            if step.below:
                agent = self._line(ids[step], "agent", _agent_name(step, call), "")
                yield [*agent, self._in_parts(self._lines(step.below, ids))]
            yield from (self._line(ids[step], *part) for part in _parts(step.event, answers))
            for use in step.uses:
                name = use.call.name
                yield self._line(ids[step], "call", name, _arguments(use.call.arguments))
                yield from self._lines(use.agents, ids, use.call)
                if not (use.reply and use.result):
                    yield self._line(ids[step], "unanswered", name, "")
                    continue
                yield self._line(ids[use.reply], *_result(use.result, name))
                if use.reply not in placed:  # what else its message holds
                    placed.add(use.reply)
                    rest = _parts(use.reply.event, answers)
                    yield from (self._line(ids[use.reply], *part) for part in rest)


def request_of(events: Iterable[Event]) -> str:
    """What the user asked. Agents put their own context first, and wrap it in elements."""
    request = ""
    for event in events:
        if event.kind == "assistant" and request:
            break
        if event.kind == "user":
            text = event.text[:MAX_TEXT]
            inside = dict(_ELEMENT.findall(text))
            words = [*(inside.get(name, "") for name in _REQUEST_ELEMENTS), _ELEMENT.sub("", text)]
            request = " ".join(words).strip() or request
    return request


def _ids(steps: Sequence[Step]) -> dict[Step, str]:
    """A step's number as `trace show` gives it, or else such as `agent-2`."""
    ids: dict[Step, str] = {}
    seen: Counter[str] = Counter()
    for own in every_step(steps):
        for step in (own, *every_step(own.earlier)):
            kind = "agent" if step.below else step.event.kind if step is own else "given"
            if step not in ids:
                seen[kind] += 1
                ids[step] = str(step.number or f"{kind}-{seen[kind]}")
    return ids


def _parts(event: Event, answers: set[int]) -> Iterator[tuple[str, str, str]]:
    """The kind, label and text of all in an event but its calls and the results of calls."""
    if event.thinking:
        yield "reasoning", "", event.thinking
    if event.verdict:
        yield "verdict", event.verdict.outcome, "\n".join(f.message for f in event.verdict.failures)
    elif event.skill:
        yield "skill", event.skill.name, event.skill.text
    elif event.kind == "stop":
        yield "stop", event.stop_reason or "", event.text
    elif event.text or (event.kind in ("system", "user", "assistant") and not event.content_blocks):
        yield event.kind, "", event.text
    yield from (_result(each, each.name) for each in event.results if id(each) not in answers)


def _result(result: Result, tool: str) -> tuple[str, str, str]:
    kind = "result" if not result.is_error else "refused" if is_refusal(result) else "error"
    images = [f"[{image.media_type}, not shown]" for image in result.images]
    return kind, tool, "\n".join(filter(None, [result.text, *images]))


def _agent_name(start: Step, call: Call | None) -> str:
    given = call.arguments if call and isinstance(call.arguments, dict) else {}
    names = [name for key in _AGENT_NAMES if isinstance(name := given.get(key), str) and name]
    return shorten(names[0] if names else request_of(step.event for step in start.below), 80)


def _arguments(arguments: dict[str, Any] | str) -> str:
    if isinstance(arguments, str):
        return arguments
    return "\n".join(line for key, value in arguments.items() for line in _field(f"{key}:", value))


def _field(label: str, value: Any, depth: int = 0) -> list[str]:
    """Like YAML. Text is never escaped, so that a command or a file reads as it was written."""
    flat = f'"{value}"' if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    is_nested = depth < 8 and (len(flat) > 80 or "\\" in flat)
    if isinstance(value, str) and "\n" in value:
        inner = value.split("\n")
    elif isinstance(value, dict) and is_nested:
        inner = [line for key, item in value.items() for line in _field(f"{key}:", item, depth + 1)]
    elif isinstance(value, list) and is_nested:
        inner = [line for item in value for line in _field("-", item, depth + 1)]
    else:
        return [f"{label} {flat}"]
    return [label, *(f"  {line}" for line in inner)]


def _both_ends(text: str) -> str:
    """An error is often at the end."""
    if (left_out := len(text) - MAX_TEXT) < 100:
        return text
    gap = f"[{plural(left_out, 'character')} left out of this page, and of its search]"
    return f"{text[: MAX_TEXT // 2]}\n\n{gap}\n\n{text[-MAX_TEXT // 2 :]}"


def _shown(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _shown(item) for key, item in value.items() if item}
    if isinstance(value, list | tuple):
        return list(map(_shown, value))
    return visible(value) if isinstance(value, str) else value
