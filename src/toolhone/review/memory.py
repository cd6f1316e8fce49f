"""The review file: what was judged, by its content, and what was found."""

import json
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from toolhone.core.config import REVIEW_FILE, Config
from toolhone.core.documents import parse_documents
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import may_read, read_text, write_atomic
from toolhone.core.parameters import Schema
from toolhone.core.validation import require_valid
from toolhone.review.items import Item, Scope

REVIEW_VERSION = 1

Stored = dict[str, Any]
"""A finding, as the file holds it."""

_TEXT: Schema = {"type": "string", "pattern": r"\S"}
_TEXTS: Schema = {"type": "array", "items": _TEXT}
_NEEDED = ["rule", "subject", "quote", "message", "fix", "judge", "seal"]
_FINDING: Schema = {
    "type": "object",
    "required": _NEEDED,
    "properties": dict.fromkeys([*_NEEDED, "file"], _TEXT)
    | {"related": _TEXTS, "edit": {"type": "object"}},
}
_RECORD: Schema = {
    "type": "object",
    "additionalProperties": False,
    "properties": {
        "judges": _TEXTS,
        "reviewed": _TEXTS,
        "findings": {"type": "array", "items": _FINDING},
    },
}
_FILE: Schema = {
    "type": "object",
    "required": ["version", "sources"],
    "properties": {
        "version": {"const": REVIEW_VERSION},
        "sources": {"type": "object", "additionalProperties": _RECORD},
    },
}
_CONFLICT = re.compile(
    r"^<{7}[^\n]*\n(.*?)(?:^\|{7}[^\n]*\n.*?)?^={7}\n(.*?)^>{7}[^\n]*\n?", re.DOTALL | re.MULTILINE
)
_RESTORE = "Restore it from version control, or delete it and run `toolhone review` again."


@dataclass
class Record:
    """One list of tools, or one skill."""

    judges: set[str] = field(default_factory=set)
    reviewed: set[str] = field(default_factory=set)  # the marks of items
    findings: list[Stored] = field(default_factory=list)


class Recalled(NamedTuple):
    current: list[tuple[Item, Stored]]
    outdated: list[tuple[Item, Stored]]  # what they rest on has changed
    unreviewed: list[Item]
    new: list[Item]  # of those, the ones of which no earlier version was reviewed
    judges: set[str]


@dataclass
class Memory:
    path: Path
    records: dict[str, Record] = field(default_factory=dict)
    had_conflict: bool = False

    def recall(self, scope: Scope) -> Recalled:
        found = Recalled([], [], [], [], set())
        for source, items in scope.sources.items():
            record, doubted = self._record_for(source, items), set()
            for stored in record.findings:
                named = [item for item in items if item.key == _key(stored)]
                seals = {scope.seal(item, stored.get("related", ())): item for item in named}
                if stored["seal"] in seals:
                    found.current.append((seals[stored["seal"]], stored))
                elif named and not _awaits_rival(scope, named[0], stored):
                    found.outdated.append((named[0], stored))
                    doubted.add(named[0])
            found.unreviewed.extend(
                item for item in items if item in doubted or item.mark not in record.reviewed
            )
            known = {mark.rpartition(" ")[0] for mark in record.reviewed}
            found.new.extend(item for item in items if item.key not in known)
            found.judges.update(record.judges)
        return found

    def remember(
        self,
        scope: Scope,
        judged: Collection[Item],
        findings: Sequence[tuple[Item, Stored]],
        judge: str,
        *,
        afresh: bool,
    ) -> None:
        """Earlier findings on what was judged stay if they are current, unless it is `afresh`."""
        before = self.recall(scope)
        replaced = before.outdated + before.current if afresh else before.outdated
        gone = [stored for item, stored in replaced if item in judged]
        for source in {item.source for item in (*judged, *(item for item, _ in findings))}:
            items = scope.sources[source]
            old, keys = self._record_for(source, items), {item.key for item in items}
            new = [stored for item, stored in findings if item.source == source]
            kept = [s for s in old.findings if _key(s) in keys and s not in gone]
            marks = {item.mark for item in items if item in judged or item.mark in old.reviewed}
            is_whole = all(item in judged for item in items)
            judges = {judge} if is_whole else {judge, *old.judges}
            self.records[source] = Record(judges, marks, _distinct(kept + new))

    def save(self) -> None:
        sources = {
            name: {
                "judges": sorted(record.judges),
                "reviewed": sorted(record.reviewed),
                "findings": record.findings,
            }
            for name, record in sorted(self.records.items())
        }
        document = {"version": REVIEW_VERSION, "sources": sources}
        write_atomic(self.path, json.dumps(document, indent=2, ensure_ascii=False) + "\n")

    def _record_for(self, source: str, items: Sequence[Item]) -> Record:
        """By content, so that a server, its saved list and a copy elsewhere share one review."""
        marks, own = {item.mark for item in items}, self.records.get(source, Record())
        if marks <= own.reviewed:
            return own
        return max([own, *self.records.values()], key=lambda record: len(record.reviewed & marks))


def review_path(config: Config) -> Path:
    return config.root / REVIEW_FILE


def read_memory(path: Path) -> Memory:
    """Both sides of a merge conflict are kept, since each entry says what it was judged on."""
    memory = Memory(path)
    if not (path.exists() and may_read(path)):
        return memory
    text = read_text(path)
    sides = {_CONFLICT.sub(side, text): None for side in (r"\1", r"\2")}
    memory.had_conflict = text not in sides
    for side in sides:
        for name, entry in _sources_in(side, path).items():
            record = memory.records.setdefault(name, Record())
            record.judges.update(entry.get("judges", ()))
            record.reviewed.update(entry.get("reviewed", ()))
            record.findings = _distinct([*record.findings, *entry.get("findings", ())])
    return memory


def _sources_in(text: str, path: Path) -> dict[str, Any]:
    try:
        document = parse_documents(text, str(path))[0]
    except ToolhoneError as error:
        raise ToolhoneError("BAD_REVIEW", error.message, _RESTORE) from None
    match document.data:
        case {"version": int(version)} if version > REVIEW_VERSION:
            message = f"{path} is of version {version}, which a newer toolhone wrote."
            raise ToolhoneError("BAD_REVIEW", message, "Upgrade toolhone.")
    require_valid(document, _FILE, "BAD_REVIEW", _RESTORE)
    return dict(document.data["sources"])


def _key(stored: Stored) -> str:
    return str(stored.get("file", stored["subject"]))


def _awaits_rival(scope: Scope, item: Item, stored: Stored) -> bool:
    """A skill may be checked without the one that it competes with."""
    absent = [name for name in stored.get("related", ()) if not scope.resolve(name, item)]
    return scope.has_skills and any("." not in name for name in absent)


def _distinct(findings: Sequence[Stored]) -> list[Stored]:
    """Sorted. Of two that say the same of the same text, the later stays."""
    by_place = {(_key(f), f["rule"], f["quote"], f["seal"]): f for f in findings}
    return [by_place[place] for place in sorted(by_place)]
