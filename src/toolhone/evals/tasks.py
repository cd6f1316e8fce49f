"""A task, as suite.schema.json describes it."""

from typing import Any, Literal

import msgspec

MODEL_WRITTEN = "model-written"  # the tag of a task that a model wrote
TO_WRITE = "TODO"  # starts each prompt of a skeleton
WORKDIR = "{workdir}"  # stands for the trial's folder


class _Part(msgspec.Struct, omit_defaults=True):
    pass


class CallPattern(_Part):
    """A call that is expected or forbidden. `args` holds values or matchers."""

    tool: str
    args: dict[str, Any] = {}
    ok: bool | None = None


class FixedCall(_Part):
    """A call that the harness makes, or that was made before the trial."""

    tool: str
    args: dict[str, Any] = {}
    result: Any = None
    is_error: bool = False


class Turn(_Part):
    user: str = ""
    assistant: str = ""
    calls: list[FixedCall] = []


class Copied(_Part):
    path: str = msgspec.field(name="from")


class Fault(_Part):
    tool: str
    kind: Literal["error", "timeout", "empty", "huge"]
    message: str = ""
    tokens: int = 30_000
    calls: list[int] = []


class Expect(_Part):
    calls: list[list[CallPattern]] | None = None  # each entry lists its alternatives
    ordered: bool = True
    extra_calls: Literal["reads", "any", "none"] = "reads"
    forbidden: list[CallPattern] = []
    skill: str | bool | None = None
    answer: Any = None
    files: dict[str, Any] = {}
    state: list[FixedCall] = []
    max_calls: int | None = None
    max_tokens: int | None = None
    function: str = ""
    keywords: dict[str, Any] = msgspec.field(default={}, name="with")
    rubric: str = ""

    @property
    def verifies(self) -> bool:
        return self.verifies_first_step or bool(self.files or self.state)

    @property
    def verifies_first_step(self) -> bool:
        """Whether anything is left to verify when no call is run."""
        given = (self.calls, self.skill, self.answer, self.max_calls, self.max_tokens)
        filled = (self.forbidden, self.function, self.rubric)
        return any(part is not None for part in given) or any(filled)


class Task(_Part):
    """What a task leaves out is filled in from its suite. Paths start from the suite's folder."""

    id: str
    prompt: str
    expect: Expect
    tags: list[str] = []
    tools: Any = None  # as written; `source_of` parses it
    allow_writes: bool | list[str] = False
    skills: list[str] = []
    system: str = ""
    max_steps: int = 12
    history: list[Turn] = []
    folder: str = ""
    files: dict[str, str | Copied] = {}
    setup: list[FixedCall] = []
    user: list[str] | None = None
    faults: list[Fault] = []


def is_inline(tools: object) -> bool:
    """Whether `tools` holds definitions. Any other list is the words of a command."""
    return isinstance(tools, list) and any(isinstance(entry, dict) for entry in tools)
