"""What a run of `tune` found."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import msgspec

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes, unreadable, write_atomic
from toolhone.core.text import listing
from toolhone.evals.compare import Comparison
from toolhone.tune.briefs import Recommendation, WeakSpot
from toolhone.tune.edits import Edit, Originals
from toolhone.tune.evaluator import Spent
from toolhone.tune.gates import added_tokens
from toolhone.tune.search import Decision
from toolhone.tune.split import Split


@dataclass(frozen=True)
class Found:
    """The end of the search. It is stored before the test, so that the test sees one candidate."""

    marks: dict[str, str]  # of all that shaped it
    edits: list[Edit]
    decisions: list[Decision]
    weak_spots: list[WeakSpot]
    briefs: list[Recommendation]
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


_FOUND = "search.json"
_OF_A_SEARCH = {"search", "writer"}
_ANOTHER = "Name another folder with --out."


def store_found(folder: Path, found: Found) -> None:
    write_atomic(folder / _FOUND, msgspec.json.format(msgspec.json.encode(found)))


def stored_found(folder: Path, marks: Mapping[str, str]) -> Found | None:
    """None if the search has not ended. Any other use of the folder is refused."""
    if not (folder / _FOUND).exists():
        if folder.exists() and not (folder.is_dir() and _entries(folder) <= _OF_A_SEARCH):
            message = f"{folder} holds something that is not a run of `toolhone tune`."
            raise ToolhoneError("RESULTS_DIFFER", message, _ANOTHER)
        return None
    found = _read(folder / _FOUND)
    if changed := [part for part, mark in marks.items() if found.marks.get(part) != mark]:
        message = f"{folder} holds a finished search, and the {listing(changed)} changed since."
        raise ToolhoneError("RESULTS_DIFFER", message, _ANOTHER)
    return found


def _entries(folder: Path) -> set[str]:
    try:
        return {entry.name for entry in folder.iterdir() if not entry.name.startswith(".")}
    except OSError as error:
        raise unreadable(folder, error) from None


def _read(path: Path) -> Found:
    try:
        data = msgspec.json.decode(read_bytes(path))
        if isinstance(data, dict) and data.get("version", Found.version) != Found.version:
            message = f"{path} has version {data['version']}; this toolhone reads {Found.version}."
            raise ToolhoneError("NEWER_VERSION", message, "Upgrade toolhone.")
        return msgspec.convert(data, Found)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise ToolhoneError("NOT_RESULTS", f"{path}: {error}.", _ANOTHER) from None
