"""What shapes one run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from toolhone.agent.consent import User
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event
from toolhone.core.text import show

MAX_STEPS = 30
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    system: str = ""
    history: Sequence[Event] = ()  # `user`, `assistant` and `tool` events from before the task
    skills: Sequence[Path] = ()  # one skill is active; the skills in a folder of them are offered
    offered_skills: Sequence[Path] = ()  # offered, even where a path is one skill
    skill_texts: Mapping[str, str] = field(default_factory=dict)  # by name, in place of its file
    skill_copies: Mapping[str, Path] = field(default_factory=dict)  # by name, within `workdir`
    skill_placement: Literal["end", "system"] = "end"

    # The budget, which sub-agents share.
    max_steps: int = MAX_STEPS
    max_tokens: int | None = None
    max_seconds: float | None = None

    temperature: float | None = None
    seed: int | None = None
    thinking: str | None = None  # an effort such as `low`, or a number of tokens
    max_output_tokens: int | None = None  # of one reply

    workdir: Path | None = None  # a trial's folder
    allow_writes: bool = False  # the user said so, on the command line
    first_step_only: bool = False  # log the first reply, and run none of its calls
    user: User | None = None  # with one, the model is offered `ask_user`
    spawn_depth: int = 0  # how many levels of sub-agents there may be

    # Labels for the log.
    task_id: str | None = None
    trial: int | None = None
    tags: Sequence[str] = ()

    def __post_init__(self) -> None:
        thinking = self.thinking or "none"
        for name, fine, wanted in (
            ("skill_placement", self.skill_placement in ("end", "system"), "end or system"),
            (
                "thinking",
                thinking in EFFORTS or thinking.isdecimal(),
                f"{', '.join(EFFORTS)} or a number",
            ),
            ("temperature", 0 <= (self.temperature or 0) <= 2, "from 0 to 2"),
            ("max_steps", self.max_steps > 0, "1 or more"),
            ("max_tokens", self.max_tokens is None or self.max_tokens > 0, "1 or more"),
            ("max_seconds", self.max_seconds is None or self.max_seconds > 0, "more than 0"),
        ):
            if not fine:
                message = f"`{name}` was {show(getattr(self, name))}."
                raise ToolhoneError("USAGE", message, f"It must be {wanted}.")
