"""The outcome of a probe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from toolhone.checks.report import CheckReport
from toolhone.probe.plan import Call


@dataclass(frozen=True)
class ProbeReport:
    checked: CheckReport
    calls: Sequence[Call]  # those that were made; in a dry run, those that would be
    skipped: Mapping[str, str]  # a tool's name, and why
    never_succeeded: Mapping[str, str] = field(default_factory=dict)  # and its first answer
    dry_run: bool = False

    @property
    def probed(self) -> list[str]:
        return list(dict.fromkeys(call.tool.name for call in self.calls))

    def to_json(self) -> dict[str, Any]:
        return self.checked.to_json() | {
            "dry_run": self.dry_run,
            "skipped": [{"name": name, "reason": why} for name, why in self.skipped.items()],
            "never_succeeded": [
                {"name": name, "answer": answer} for name, answer in self.never_succeeded.items()
            ],
            "calls": [
                {"tool": call.tool.name, "kind": call.kind, "arguments": call.arguments}
                for call in self.calls
            ],
        }
