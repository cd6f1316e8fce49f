"""What is added up for a tool, a script, a server or a skill."""

from collections import Counter
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from toolhone.core.passk import pass_hat_k

OVERSIZED = 10_000  # tokens; Claude Code warns of a result from here on


def estimate_tokens(text: str) -> int:
    """A token for four bytes. Counting properly would take ten times as long as reading."""
    return (len(text if text.isascii() else text.encode(errors="replace")) + 3) // 4


@dataclass(slots=True)
class Counts:
    calls: int = 0
    errors: int = 0
    refused: int = 0  # of the errors, those that were a refused permission
    recovered: int = 0  # errors after which the tool's next call, or the script later, worked
    repeats: int = 0  # calls that the agent had made before with the same arguments
    results: int = 0
    result_tokens: int = 0
    timed: int = 0  # results whose duration is known
    seconds: float = 0.0

    def add(self, other: "Counts") -> None:
        for name in _COUNTED:
            setattr(self, name, getattr(self, name) + getattr(other, name))

    @property
    def failures(self) -> int:
        return self.errors - self.refused

    @property
    def error_rate(self) -> float | None:
        return self.failures / (self.calls - self.refused) if self.calls > self.refused else None

    @property
    def recovery_rate(self) -> float | None:
        return self.recovered / self.failures if self.failures else None

    @property
    def mean_tokens(self) -> float:
        return self.result_tokens / self.results if self.results else 0

    @property
    def mean_seconds(self) -> float | None:
        return self.seconds / self.timed if self.timed else None

    def to_json(self) -> dict[str, Any]:
        shown = {key: n for key, n in asdict(self).items() if key not in ("results", "timed")}
        return shown | {
            "seconds": round(self.seconds, 3) if self.timed else None,
            "error_rate": self.error_rate,
            "recovery_rate": self.recovery_rate,
        }


_COUNTED = [counted.name for counted in fields(Counts)]


@dataclass
class Outcomes:
    """Verdicts by task. A harness error is no verdict on the agent."""

    runs: int = 0
    by_task: dict[Any, list[bool]] = field(default_factory=dict)

    def add(self, task: Any, outcome: str | None) -> None:
        self.runs += 1
        if outcome in ("pass", "fail"):
            self.by_task.setdefault(task or self.runs, []).append(outcome == "pass")

    @property
    def graded(self) -> int:
        return sum(map(len, self.by_task.values()))

    @property
    def passed(self) -> int:
        return sum(map(sum, self.by_task.values()))

    @property
    def pass_hat_k(self) -> dict[int, float]:
        return pass_hat_k(self.by_task.values())

    def to_json(self) -> dict[str, Any]:
        rates = {str(k): rate for k, rate in self.pass_hat_k.items()}
        return {
            "runs": self.runs,
            "graded": self.graded,
            "passed": self.passed,
            "pass_hat_k": rates,
        }


@dataclass
class ErrorGroup:
    """Errors of one tool whose messages differ only in their values."""

    message: str  # with the values left out
    example: str
    run: str  # where the example is
    step: int
    is_the_tools: bool
    refused: bool
    count: int = 0
    recovered: int = 0
    stuck: int = 0  # the tool never worked again, in a run that did not pass
    again: int = 0  # it had failed before in that run, and had not worked since
    parameters: Counter[str] = field(default_factory=Counter)  # errors, by the one at fault

    @property
    def is_dead_end(self) -> bool:
        return self.is_the_tools and self.stuck >= max(3, self.count / 2)


@dataclass
class FileUse:
    """How often one of a skill's files was read."""

    reads: int = 0
    tokens: int = 0


@dataclass
class Wording:
    """The words of one parameter's different values that the model had not been given."""

    values: set[int] = field(default_factory=set)
    added: Counter[str] = field(default_factory=Counter)
    runs: dict[str, set[str]] = field(default_factory=dict)  # up to two for each word
    example: dict[str, str] = field(default_factory=dict)


@dataclass
class ToolUse:
    """How one tool or script was used. Its size does not grow with the logs."""

    name: str
    is_own: bool  # the user's to change, unlike an agent's built-in tools
    counts: Counts = field(default_factory=Counts)
    request_tokens: int = 0  # the input of the requests that made its calls
    errors: dict[str, ErrorGroup] = field(default_factory=dict)
    unflagged: int = 0  # successes that read as errors
    oversized: int = 0
    excess_tokens: int = 0
    largest: tuple[int, str, int] = (0, "", 0)  # tokens, run and step
    streaks: Counter[str] = field(default_factory=Counter)  # by the parameter that varied
    streak_calls: Counter[str] = field(default_factory=Counter)
    streak_requests: Counter[str] = field(default_factory=Counter)  # beyond the first of each
    streak_example: dict[str, tuple[str, int]] = field(default_factory=dict)  # run and step
    feeds: Counter[tuple[str, str]] = field(default_factory=Counter)  # next tool and parameter
    feed_example: dict[tuple[str, str], tuple[str, int]] = field(default_factory=dict)
    wording: dict[str, Wording] = field(default_factory=dict)
    filters: Counter[str] = field(default_factory=Counter)  # what a script's output was piped to
    filter_example: tuple[str, int] = ("", 0)
    unknown_flags: Counter[str] = field(default_factory=Counter)
    flag_example: tuple[str, int] = ("", 0)

    def cost_of(self, calls: int) -> int:
        """A needless call takes one more request, which reads the whole context again."""
        return calls * self.request_tokens // max(self.counts.calls, 1)
