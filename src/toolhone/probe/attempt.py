"""One call that was made, and what came of it."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Severity
from toolhone.core.rule import Problem
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import shorten, show
from toolhone.core.tools import ToolResult
from toolhone.probe import answers
from toolhone.probe.faults import misspelt, role
from toolhone.probe.plan import ProbeCall

_CLOCK = re.compile(r"\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?|\d{10,}|[\d.]+ ?(?:ms|s|sec\w*|min\w*)\b")


@dataclass(frozen=True, eq=False)
class ProbeAttempt:
    call: ProbeCall
    result: ToolResult  # empty where there was a failure
    failure: ToolhoneError | None = None  # a hang or a crash
    changed_from: "tuple[ProbeAttempt, ProbeAttempt] | None" = (
        None  # its earlier answer; the call between
    )

    @cached_property
    def text(self) -> str:
        return self.result.text

    @cached_property
    def data(self) -> Any:
        """The result as data, whichever way it was sent, or None."""
        try:
            return json.loads(self.text)
        except (ValueError, RecursionError):
            return self.result.data

    @property
    def accepted(self) -> bool:
        """Whether the server called it a success."""
        return not (self.failure or self.result.is_error)

    @cached_property
    def succeeded(self) -> bool:
        return self.accepted and not answers.reads_as_error(self.call, self.text, self.data)

    def answers_as(self, other: "ProbeAttempt") -> bool:
        """Whether both say the same, the time of day apart."""
        return other.succeeded and _CLOCK.sub("", self.text) == _CLOCK.sub("", other.text)

    @property
    def asked(self) -> str:
        """What was special about the call, to start a sentence."""
        name, kind = self.call.parameter, self.call.kind
        if kind == "valid":
            return f"Called with {show(self.call.arguments, 100)}"
        if kind == "missing":
            return f"Without the required `{name}`"
        if kind == "unknown":
            return f"With `{name}` misspelt as `{misspelt(name)}`"
        said = "made-up" if kind == "non-existent" and not role(name) else kind
        return f"With the {said} `{name}` {show(self.call.arguments[name], 80)}"

    @property
    def answer(self) -> str:
        """The start of what came back, fit to be stored."""
        return mask_secrets(self.failure.message if self.failure else self.text[:4000])[:500]

    def quote(self, width: int = 140) -> str:
        return f'"{shorten(mask_secrets(self.text[: width * 8]), width)}"'

    def problem(self, what: str, severity: Severity | None = None, **more: Any) -> Problem:
        """`what` goes on from the call's description. `more` is further evidence."""
        call = self.call
        return Problem(
            message=f"{self.asked}, {what}",
            severity=severity,
            parts=[call.parameter] if call.parameter else [],
            evidence={
                "tool": call.tool.name,
                "kind": call.kind,
                "arguments": call.arguments,
                "is_error": not self.accepted,
                "answer": self.answer,
                **more,
            },
        )
