"""The outcome of a check."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Finding, Severity
from toolhone.core.skills import Skill
from toolhone.core.text import plural
from toolhone.core.tools import ToolSpec

if TYPE_CHECKING:
    from toolhone.checks.baseline import BaselineChange
    from toolhone.checks.budgets.summary import ContextSummary
    from toolhone.checks.skills.procedure import Parts


@dataclass(frozen=True, repr=False)
class CheckReport:
    """`findings`, `tools`, `skills`, `ok` and `to_json()` are public."""

    findings: Sequence[Finding]  # the most severe first
    tools: Sequence[ToolSpec] = ()
    skills: Sequence[Skill] = ()
    title: str = ""  # what was checked
    fail_on: str = "error"
    notes: Sequence[str] = ()  # what the reader should know, such as what was not checked
    suppressed: int = 0
    in_baseline: int = 0
    changes: "Sequence[BaselineChange] | None" = None  # None without a baseline
    corpus: Corpus = field(default_factory=Corpus)
    extra: Mapping[str, Any] = field(default_factory=dict)  # further fields of the JSON

    @property
    def failing(self) -> list[Finding]:
        if self.fail_on == "never":
            return []
        return [f for f in self.findings if f.severity.rank <= Severity(self.fail_on).rank]

    @property
    def ok(self) -> bool:
        """Whether no finding is as severe as `fail_on`."""
        return not self.failing

    @cached_property
    def context(self) -> "ContextSummary | None":
        """What is loaded when. It is None where there are only tools, which are always loaded."""
        if not (self.skills or self.corpus.instructions or "budget" in self.corpus.config.data):
            return None
        from toolhone.checks.budgets.summary import context_summary

        return context_summary(self.corpus)

    @cached_property
    def parts(self) -> "list[tuple[Skill, Parts]]":
        """Where each skill has its triggers, loop, stop and edge cases."""
        if not self.skills:
            return []
        from toolhone.checks.skills.procedure import four_parts

        found = four_parts(self.corpus)
        return [(skill, found[skill]) for skill in self.skills]

    def to_json(self) -> dict[str, Any]:
        """The document that `--format json` prints."""
        document = {
            "version": 1,
            "tools": [{"name": tool.name, "tokens": tool.tokens} for tool in self.tools],
            "skills": [
                {"name": skill.name, "path": str(skill.path), "parts": parts.to_json()}
                for skill, parts in self.parts
            ],
            "findings": [finding.to_json() for finding in self.findings],
            "suppressed": self.suppressed,
            "notes": list(self.notes),
        }
        if self.context:
            document["context"] = self.context.to_json()
        if self.changes is not None:
            changes = [asdict(change) for change in self.changes]
            document["baseline"] = {"known": self.in_baseline, "changes": changes}
        return document | dict(self.extra)

    def __repr__(self) -> str:
        """What `assert report.ok, report` shows."""
        lines = [f"\n{f.severity} {f.subject}: {f.message} {f.fix}" for f in self.failing]
        return f"{self.title}: {plural(len(self.findings), 'finding')}" + "".join(lines)
