"""The outcome of comparing two versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from toolhone.contract.pairs import Definition
from toolhone.core.findings import Finding, Severity

_WORDING = ("wording-changed", "annotations-changed", "default-changed")


@dataclass(frozen=True)
class Side:
    label: str
    definitions: Sequence[Definition]

    def count(self, kind: str) -> int:
        return sum(each.kind == kind for each in self.definitions)

    @property
    def tokens(self) -> int:
        return sum(each.tokens for each in self.definitions)

    def to_json(self) -> dict[str, Any]:
        counts = {"tools": self.count("tool"), "skills": self.count("skill")}
        return {"source": self.label, **counts, "tokens": self.tokens}


@dataclass(frozen=True)
class Difference:
    old: Side
    new: Side
    findings: Sequence[Finding]  # the most severe first
    accepted: Sequence[tuple[Finding, str]]  # each with its reason

    @property
    def bump(self) -> str:
        """The part of the version to raise. An accepted break is still a break."""
        every = [*self.findings, *(found for found, _ in self.accepted)]
        if any(found.severity is Severity.ERROR for found in every):
            return "major"
        if any(f.severity is Severity.WARNING or f.rule not in _WORDING for f in every):
            return "minor"
        return "patch" if every else "none"

    def to_json(self) -> dict[str, Any]:
        return {
            "old": self.old.to_json(),
            "new": self.new.to_json(),
            "bump": self.bump,
            "findings": [found.to_json() for found in self.findings],
            "accepted": [found.to_json() | {"reason": why} for found, why in self.accepted],
        }
