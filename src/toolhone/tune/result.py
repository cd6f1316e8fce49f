"""What a run of `tune` found."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from toolhone.evals.compare import Comparison
from toolhone.tune.briefs import Brief, WeakSpot
from toolhone.tune.edits import Edit, Originals
from toolhone.tune.gates import added_tokens
from toolhone.tune.lab import Spent
from toolhone.tune.search import Decision
from toolhone.tune.split import Split


@dataclass(frozen=True)
class Found:
    """The end of the search. It is stored before the test, so that the test sees one candidate."""

    marks: dict[str, str]  # of all that shaped it
    edits: list[Edit]
    decisions: list[Decision]
    weak_spots: list[WeakSpot]
    briefs: list[Brief]
    needs_judgement: dict[str, str]  # why each such training task failed
    spent: Spent
    version: int = 1


@dataclass(frozen=True)
class Tuned:
    folder: Path
    originals: Originals
    split: Split
    found: Found
    test: Comparison
    spent: Spent
    warnings: list[str]

    @property
    def is_gain(self) -> bool:
        """It is better, or it is shorter and passes as often."""
        is_shorter = added_tokens(self.originals, self.found.edits) < 0
        return self.test.verdict == "better" or (is_shorter and self.test.difference >= 0)

    def to_json(self) -> dict[str, Any]:
        test, found = self.test.to_json(), self.found
        shown = (
            "tasks",
            "difference",
            "interval",
            "detectable",
            "fixed",
            "broken",
            "tokens",
            "steps",
        )
        sides = {name: getattr(self.split, name) for name in ("train", "validation", "test")}
        return {
            "version": found.version,
            "verdict": self.test.verdict,
            "folder": str(self.folder),
            "test": test["pass_rate"] | {key: test[key] for key in shown},
            "split": {name: [task.id for task in tasks] for name, tasks in sides.items()},
            "edits": list(map(self._edit, found.decisions)),
            "weak_spots": list(map(asdict, found.weak_spots)),
            "briefs": list(map(asdict, found.briefs)),
            "needs_judgement": [
                {"task": t, "why": why} for t, why in found.needs_judgement.items()
            ],
            "spent": asdict(self.spent),
            "warnings": self.warnings,
        }

    def _edit(self, decision: Decision) -> dict[str, Any]:
        edit = decision.edit
        return asdict(edit.piece) | {
            "before": self.originals.text(edit.piece),
            "after": edit.text,
            "source": edit.source,
            "review": list(edit.drawn_from),
            "kept": decision.kept,
            "reason": decision.reason,
            "tested_with": decision.tested_with,
        }
