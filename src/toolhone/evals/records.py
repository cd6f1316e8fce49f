"""What a results folder holds beside the event logs."""

from typing import Any, Literal

import msgspec

from toolhone.core.events import Failure, Usage

RESULTS_VERSION = 1


class CallRecord(msgspec.Struct, gc=False):
    tool: str
    is_error: bool
    invalid: bool
    result_tokens: int
    seconds: float
    usage: Usage  # its share of the model step that made it


class Trial(msgspec.Struct, kw_only=True, gc=False):
    """One run of one task. A line of trials.jsonl."""

    version: int = RESULTS_VERSION
    task: str
    trial: int
    outcome: Literal["pass", "fail", "error"]
    failures: list[Failure] = []
    calls: list[CallRecord] = []
    choices: list[tuple[str | None, str | None]] = []  # the expected tool, and the chosen one
    skills: list[str] = []  # those that the model chose to load
    steps: int = 0  # calls of the model
    wrong_step: int | None = None  # the first one that a failure points to, from 1
    stop_reason: str = ""
    usage: Usage = msgspec.field(default_factory=Usage)
    seconds: float = 0.0
    log: str = ""  # its event log, within the folder

    @property
    def passed(self) -> bool:
        return self.outcome == "pass"

    @property
    def graded(self) -> bool:
        return self.outcome != "error"


class TaskInfo(msgspec.Struct):
    prompt: str
    tags: list[str] = []
    model_judged: bool = False
    skill: str | bool | None = None  # the one that it should load, or False for none


class Manifest(msgspec.Struct, kw_only=True):
    """What was run. It is run.json, and is written before the first trial."""

    version: int = RESULTS_VERSION
    toolhone: str = ""
    suite: str
    model: str
    trials: int
    agent_version: str | None = None  # of a coding agent's program
    git_commit: str | None = None
    fingerprints: dict[str, str]  # of the suite, tools, skills and model
    price: dict[str, float] | None = None
    warnings: list[str] = []
    tasks: dict[str, TaskInfo]
    findings: list[dict[str, Any]] = []  # what `check` says of pairs of its tools
