"""One step of a run, and the event log: append-only JSONL, one event a line.

The agent loop and every transcript importer produce these, and `trace` reads nothing else.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec

LOG_VERSION = 1


class _Record(msgspec.Struct, omit_defaults=True, gc=False):
    pass


class Text(_Record, tag="text"):
    text: str


class Thinking(_Record, tag="thinking"):
    text: str
    replay: dict[str, Any] | None = None  # what the provider wants back, such as a signature


class Call(_Record, tag="call"):
    id: str
    name: str
    arguments: dict[str, Any] | str  # text where the model wrote no JSON object


class Image(_Record):
    media_type: str
    data: str  # base64


class Result(_Record, tag="result"):
    call_id: str
    name: str
    text: str
    is_error: bool = False
    code: str | None = None  # such as INVALID_PARAMS or UNKNOWN_TOOL
    images: list[Image] = []


Block = Text | Thinking | Call | Result


class Usage(_Record):
    input_tokens: int = 0  # without the cached ones
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @property
    def total(self) -> int:
        cached = self.cache_read_tokens + self.cache_write_tokens
        return self.input_tokens + cached + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
        )


class Setup(_Record):
    """What an agent started with."""

    model: str = ""
    tools: list[dict[str, Any]] = []  # in MCP's form
    skill_placement: Literal["end", "system"] = "end"
    offered_skills: dict[str, str] = {}  # name to description, for skills that load on demand
    options: dict[str, Any] = {}  # what else shapes a request, such as the temperature
    task_id: str | None = None
    trial: int | None = None
    tags: list[str] = []
    history: list["Event"] = []  # a conversation to go on from; it is not this run's own work


class SkillText(_Record):
    """One version of a skill. It is logged once, and later events name the version."""

    name: str
    version: str
    path: str
    text: str  # as the model is given it
    first_line: int = 1  # the line of the file at which `text` starts


class Failure(_Record):
    """One expectation that a trial did not meet."""

    kind: Literal[
        "missing_call", "wrong_arguments", "wrong_order", "forbidden_call", "unexpected_call",
        "skill", "answer", "state", "limit", "function", "rubric", "crash", "harness",
    ]  # fmt: skip
    message: str
    tool: str | None = None  # the tool, or for `skill` the skill, that was expected or forbidden
    parameter: str | None = None
    expected: Any = None
    event_id: str | None = None  # the step at fault, where the grader knows it


class Verdict(_Record):
    outcome: Literal["pass", "fail", "error"]  # `error` is the harness's fault, not the agent's
    failures: list[Failure] = []


Kind = Literal["start", "system", "user", "assistant", "tool", "skill", "note", "stop", "verdict"]


class Event(_Record, kw_only=True):
    """One step. `start` opens an agent, and its id is the `agent_id` of that agent's events.

    An event's parent is its cause: the step before it, or for a `tool` event and for a
    sub-agent's `start` the `assistant` event that holds the call named by `tool_call_id`.
    """

    version: int
    id: str
    kind: Kind
    agent_id: str
    parent_event_id: str | None = None
    tool_call_id: str | None = None
    content_blocks: list[Block] = []
    time: float | None = None  # seconds since the epoch, at the end of the step
    seconds: float | None = None  # how long the model or the tool took
    usage: Usage | None = None
    skills: dict[str, str] = {}  # on `assistant`: the version of each skill that the model saw
    stop_reason: str | None = None  # the provider's on `assistant`, the loop's on `stop`
    setup: Setup | None = None  # on `start`
    tools: list[dict[str, Any]] | None = None  # on `note`: the whole list, after it changed
    skill: SkillText | None = None  # on `skill`
    verdict: Verdict | None = None  # on `verdict`

    @property
    def text(self) -> str:
        return "\n".join(b.text for b in self.content_blocks if isinstance(b, Text))

    @property
    def thinking(self) -> str:
        return "\n".join(b.text for b in self.content_blocks if isinstance(b, Thinking))

    @property
    def calls(self) -> list[Call]:
        return [block for block in self.content_blocks if isinstance(block, Call)]

    @property
    def results(self) -> list[Result]:
        return [block for block in self.content_blocks if isinstance(block, Result)]


_DECODER = msgspec.json.Decoder(Event)


def encode_event(event: Event) -> bytes:
    return msgspec.json.encode(event) + b"\n"


def decode_events(lines: Iterable[bytes | str]) -> Iterator[Event | None]:
    """An event for each line that is not blank, or None for a torn or unknown one."""
    for line in lines:
        if line.strip():
            try:
                yield _DECODER.decode(line)
            except (msgspec.DecodeError, UnicodeError, RecursionError):
                yield None


# The tools that the loop adds to the user's.
ASK_USER, LOAD_SKILL, READ_SKILL_FILE, SPAWN = "ask_user", "load_skill", "read_skill_file", "spawn"
BUILT_IN_TOOLS = frozenset({ASK_USER, LOAD_SKILL, READ_SKILL_FILE, SPAWN})


def loaded_skills(events: Iterable[Event]) -> list[str]:
    """The offered skills that a model asked for, in order, even if its call was never run."""
    offered: set[str] = set()
    asked: list[str] = []
    for event in events:
        offered.update(event.setup.offered_skills if event.setup else ())
        for call in event.calls:
            if call.name == LOAD_SKILL and isinstance(call.arguments, dict):
                asked.append(str(call.arguments.get("name")))
    return [name for name in dict.fromkeys(asked) if name in offered]
