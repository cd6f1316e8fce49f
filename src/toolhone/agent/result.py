"""What a run gives back. All of it is read from the events."""

from dataclasses import dataclass, field
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import LOG_VERSION, Call, Event, Usage, decode_events
from toolhone.core.files import read_bytes
from toolhone.core.text import plural


class Stop(StrEnum):
    DONE = "done"
    STEP_LIMIT = "step_limit"
    REPEATED_FAILURE = "repeated_failure"
    TOKEN_BUDGET = "token_budget"
    TIME_LIMIT = "time_limit"
    INTERRUPTED = "interrupted"
    REFUSAL = "refusal"
    OUTPUT_LIMIT = "output_limit"
    CONTEXT_FULL = "context_full"
    FIRST_STEP = "first_step"
    ERROR = "error"  # the provider or the tools' server failed, not the agent


@dataclass(frozen=True)
class RunResult:
    """One run of an agent. Its counts take in its sub-agents."""

    events: list[Event] = field(repr=False)
    error: ToolhoneError | None = None  # set where `stop_reason` is `error`

    @classmethod
    def read(cls, log: str | PathLike[str]) -> "RunResult":
        """The last run in an event log. A line torn by a kill is passed over."""
        events = list(filter(None, decode_events(read_bytes(Path(log), 2**30).splitlines())))
        if newer := [event.version for event in events if event.version > LOG_VERSION]:
            message = f"{log} has version {newer[0]}, and this toolhone reads {LOG_VERSION}."
            raise ToolhoneError("NEWER_VERSION", message, "Upgrade toolhone.")
        starts = [at for at, e in enumerate(events) if e.kind == "start" and not e.parent_event_id]
        if not starts:
            fix = "Name a file that `toolhone run` or `toolhone eval` wrote."
            raise ToolhoneError("NOT_A_LOG", f"{log} holds no run.", fix)
        return cls(events[starts[-1] :])

    @property
    def stop_reason(self) -> str:
        """`done`, or why the run ended before that. It is empty if the run was killed."""
        return next((event.stop_reason or "" for event in self._own("stop")), "")

    @property
    def answer(self) -> str:
        """The text of the model's last step."""
        return next((event.text for event in reversed(self._own("assistant"))), "")

    @property
    def steps(self) -> int:
        return sum(event.kind == "assistant" for event in self.events)

    @property
    def calls(self) -> list[Call]:
        return [call for event in self.events for call in event.calls]

    @property
    def tool_errors(self) -> int:
        return sum(result.is_error for event in self.events for result in event.results)

    @property
    def usage(self) -> Usage:
        return sum((event.usage for event in self.events if event.usage), Usage())

    def request(self, step: int) -> dict[str, Any]:
        """The exact body that was sent to the model at a step. The first step is 1."""
        from toolhone.models.registry import request_at

        replies = [event for event in self.events if event.kind == "assistant"]
        if not 1 <= step <= len(replies):
            message = f"There is no step {step}; the run has {plural(len(replies), 'step')}."
            raise ToolhoneError("USAGE", message, "Count from 1.")
        return request_at(self.events, replies[step - 1])

    def to_json(self) -> dict[str, Any]:
        return {
            "answer": self.answer,
            "stop_reason": self.stop_reason,
            "steps": self.steps,
            "tool_calls": len(self.calls),
            "tool_errors": self.tool_errors,
            "usage": msgspec.structs.asdict(self.usage),
        }

    def _own(self, kind: str) -> list[Event]:
        return [e for e in self.events if e.kind == kind and e.agent_id == self.events[0].agent_id]
