"""What blame gives: the steps that may have gone wrong, and the text that covers each."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from toolhone.core.events import Event

CauseKind = Literal[
    "description", "parameter", "confused_pair", "skill_description", "skill_line", "uncovered"
]


@dataclass(frozen=True)
class Cause:
    """The one piece of text to change. Equal causes are the same piece, so failures group by it."""

    kind: CauseKind
    tool: str | None = None  # of a confused pair, the one that should have been called
    other: str | None = None  # the tool or skill that was chosen instead
    parameter: str | None = None
    skill: str | None = None  # if `uncovered`, the active skill that lacks a rule, if there is one
    line: int | None = None  # of the skill's file
    path: str | None = field(default=None, compare=False)  # the skill's file
    # What the model read there. If `uncovered`, the nearest line of the system prompt, if any.
    text: str = field(default="", compare=False)


@dataclass(frozen=True)
class Evidence:
    signal: str  # such as `expectation`, `divergence` or `loop`
    message: str


@dataclass(frozen=True)
class Suspect:
    step: int  # as `trace show` numbers it
    event: Event
    score: float  # for ranking, from 0 to 1; not a probability
    evidence: tuple[Evidence, ...]
    reasoning: str  # the model's thinking at that step, else what it said there
    cause: Cause

    @property
    def is_guess(self) -> bool:
        """Whether only weak signals speak for it."""
        return self.score < 0.3

    def to_json(self) -> dict[str, Any]:
        return {
            "step": self.step,
            "event_id": self.event.id,
            "kind": self.event.kind,
            "score": round(self.score, 3),
            "evidence": [asdict(evidence) for evidence in self.evidence],
            "reasoning": self.reasoning,
            "cause": asdict(self.cause),
        }


@dataclass(frozen=True)
class Opinion:
    """A judge's choice of step."""

    step: int
    reason: str
