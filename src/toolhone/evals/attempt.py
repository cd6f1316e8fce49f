"""What an agent did in one trial, as graders see it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from toolhone.agent.consent import FORBIDDEN, NOT_CONFIRMED
from toolhone.core.effects import seems_to_read
from toolhone.core.events import ASK_USER, BUILT_IN_TOOLS, Call, Event, Failure, Result, Usage
from toolhone.core.text import shorten
from toolhone.core.tools import ToolSpec, compact_json
from toolhone.core.validation import InvalidSchemaError, Validator

if TYPE_CHECKING:
    from toolhone.toolset.overlay import Overlay

_REFUSED = ("INVALID_PARAMS", "UNKNOWN_TOOL")


@dataclass(frozen=True, eq=False, kw_only=True)
class MadeCall:
    """A call under its original name and arguments, whatever an overlay showed the model."""

    tool: str
    args: dict[str, Any]
    result: str
    is_error: bool
    code: str | None  # of the error
    invalid: list[tuple[str | None, str]]  # each parameter that breaks the schema, and how
    is_read: bool
    built_in: bool  # the loop's own, such as ask_user
    position: int
    event_id: str
    seconds: float

    @property
    def was_stopped(self) -> bool:
        """Whether toolhone kept it from running."""
        return self.code in (FORBIDDEN, NOT_CONFIRMED)


@dataclass(frozen=True, kw_only=True)
class Attempt:
    """What a suite's `function` is given."""

    answer: str
    calls: list[MadeCall]
    skills: list[str]  # those that were loaded
    workdir: Path
    usage: Usage
    events: list[Event] = field(repr=False)

    @property
    def last_step(self) -> str | None:
        return next((e.id for e in reversed(self.events) if e.kind == "assistant"), None)


@dataclass(frozen=True)
class CallReader:
    """Suites name the original tools, and a model sees those of the overlay."""

    tools: dict[str, ToolSpec]  # the original ones
    overlay: "Overlay | None"

    def made_calls(self, events: Sequence[Event]) -> list[MadeCall]:
        """Each step's calls with their results. Providers reuse call ids from step to step."""
        replies = {(e.parent_event_id, r.call_id): (r, e) for e in events for r in e.results}
        made: list[MadeCall] = []
        for step in events:
            for call in step.calls:
                result, reply = replies.get((step.id, call.id), (None, None))
                seconds = (reply.seconds if reply else None) or 0.0
                made.append(self._made(call, result, len(made), step.id, seconds))
        return made

    def as_shown(self, failure: Failure) -> Failure:
        """With the names that the event log has, which `trace blame` looks for."""
        if not self.overlay or failure.kind == "skill" or failure.tool not in self.tools:
            return failure
        tool, parameter = self.overlay.shown_name(failure.tool or "", failure.parameter)
        return msgspec.structs.replace(failure, tool=tool, parameter=parameter)

    def _made(
        self, call: Call, result: Result | None, position: int, event_id: str, seconds: float
    ) -> MadeCall:
        name, args = call.name, call.arguments if isinstance(call.arguments, dict) else {}
        if self.overlay:
            name, args = self.overlay.original_call(name, args)
        tool = self.tools.get(name)
        built_in = not tool and name in BUILT_IN_TOOLS
        invalid = _violations(tool, args) if tool else []
        if isinstance(call.arguments, str):
            invalid = [(None, f"its arguments were not a JSON object: {shorten(call.arguments)}")]
        elif result and result.code in _REFUSED and not invalid:
            invalid = [(None, f"it was refused: {shorten(result.text, 160)}")]
        return MadeCall(
            tool=name,
            args=args,
            result=result.text if result else "",
            is_error=bool(result and result.is_error),
            code=result.code if result else None,
            invalid=invalid,
            is_read=seems_to_read(tool) if tool else built_in and name != ASK_USER,
            built_in=built_in,
            position=position,
            event_id=event_id,
            seconds=seconds,
        )


def _violations(tool: ToolSpec, args: dict[str, Any]) -> list[tuple[str | None, str]]:
    validator = _validator(compact_json(tool.input_schema))
    found = validator.violations(args) if validator else []
    return [(str(one.at[0]) if one.at else None, one.message) for one in found]


@lru_cache(maxsize=1024)
def _validator(schema: str) -> Validator | None:
    try:
        return Validator(json.loads(schema), whole="The arguments")
    except InvalidSchemaError:  # `check` reports that
        return None
