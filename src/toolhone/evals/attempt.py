"""What an agent did in one trial, as graders see it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolhone.core.events import Event, Usage


@dataclass(frozen=True, eq=False, kw_only=True)
class MadeCall:
    """A call under its original name and arguments, whatever an overlay showed the model."""

    tool: str
    args: dict[str, Any]
    result: str
    is_error: bool
    invalid: list[tuple[str | None, str]]  # each parameter that breaks the schema, and how
    is_read: bool
    built_in: bool  # the loop's own, such as ask_user
    position: int
    event_id: str
    seconds: float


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
