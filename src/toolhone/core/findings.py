"""What `check`, `probe`, `trace` and the SVG checker report."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Severity(StrEnum):
    ERROR = "error"  # provable: it breaks a spec, a chosen target or a declared budget
    WARNING = "warning"  # a maintainer would act on it
    HINT = "hint"  # a small matter, or a guess

    @property
    def rank(self) -> int:
        """0 is the most severe."""
        return ("error", "warning", "hint").index(self)


class Basis(StrEnum):
    FACT = "fact"  # from structure or literal text
    LEAD = "lead"  # a cheap guess from wording, so never more than a hint
    JUDGED = "judged"  # a model's answer to the rule's question, whose quotation was found


class Category(StrEnum):
    OVERLAP = "overlap"
    DESCRIPTION = "description"
    SCHEMA = "schema"
    STATE = "state"
    ERRORS = "errors"
    GRANULARITY = "granularity"
    RESULTS = "results"
    EFFECTS = "effects"
    NAMING = "naming"
    PORTABILITY = "portability"
    SPEC = "spec"
    SKILL = "skill"
    BUDGET = "budget"
    LINKS = "links"


ANTI_PATTERNS = tuple(Category)[:5]

Edit = Mapping[str, Any]
"""A change to a finding's subject. For a tool it is that tool's entry in an overlay.

For a skill it has any of these, with paths from the skill's folder:
    frontmatter: {key: the new value, or None to remove it}
    replace: [{"file", "old", "new", and optionally "line"}], for links and other text
    executable: [path], for scripts that need their run bit
"""


@dataclass(frozen=True, slots=True)
class Location:
    """A file and line, or with no line the label of a live server."""

    path: str
    line: int | None = None
    pointer: str = ""  # a JSON pointer into the tool's definition, in its MCP form

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One fault of one subject, and its fix."""

    rule: str
    category: Category
    severity: Severity
    subject: str  # a tool's or skill's name, else a path
    message: str
    fix: str
    location: Location
    basis: Basis = Basis.FACT
    edit: Edit | None = field(default=None, hash=False)  # only where the change is certain
    related: tuple[str, ...] = ()  # other subjects
    parts: tuple[str, ...] = ()  # the parameters, links or fields of the subject that are at fault
    summary: str = ""  # the cause, in words that fit every subject
    step: str = ""  # the fix in a few words, for the per-tool table
    evidence: Mapping[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not self.fix.strip():
            raise ValueError(f"A finding of {self.rule} has no fix.")

    def to_json(self) -> dict[str, Any]:
        place = self.location
        return {
            "rule": self.rule,
            "category": self.category.value,
            "severity": self.severity.value,
            "basis": self.basis.value,
            "subject": self.subject,
            "related": list(self.related),
            "parts": list(self.parts),
            "message": self.message,
            "fix": self.fix,
            "location": {"path": place.path, "line": place.line, "pointer": place.pointer},
            **({"edit": dict(self.edit)} if self.edit else {}),
            **({"evidence": dict(self.evidence)} if self.evidence else {}),
        }
