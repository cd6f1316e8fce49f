"""The findings and definitions that a project had, so that only what is new fails."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from toolhone.checks.corpus import Corpus
from toolhone.checks.promises import findings_of
from toolhone.contract.pairs import Contract, changed
from toolhone.core.documents import read_document
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import require_replaceable, write_atomic
from toolhone.core.findings import Category, Finding, Location, Severity
from toolhone.core.parameters import Schema
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import require_valid

BASELINE_VERSION = 2  # version 1 has only a digest of each definition


def _list_of(**fields: Schema) -> Schema:
    return {
        "type": "array",
        "items": {"type": "object", "properties": fields, "required": [*fields]},
    }


_TEXT: Schema = {"type": "string"}
_SCHEMA: Schema = {
    "type": "object",
    "properties": {
        "version": {"enum": [1, BASELINE_VERSION]},
        "findings": _list_of(
            rule=_TEXT,
            subject=_TEXT,
            severity={"enum": list(map(str, Severity))},
            parts={"type": "array", "items": _TEXT},
        ),
        "definitions": _list_of(kind=_TEXT, name=_TEXT, tokens={"type": "integer"}),
        "budgets": {"type": "object"},
    },
    "required": ["version", "findings", "definitions"],
    "if": {"properties": {"version": {"const": 1}}},
    "then": {"properties": {"definitions": _list_of(digest=_TEXT)}},
    "else": {"properties": {"definitions": _list_of(definition={"type": "object"})}},
}


@dataclass(frozen=True)
class BaselineChange:
    kind: str  # `tool` or `skill`
    name: str
    change: Literal["added", "removed", "changed"]
    tokens: int  # more, or if negative fewer, than in the baseline
    summary: str = ""  # in words, where the baseline has the definition


class Baseline:
    """Findings are known by rule, subject and part. Lines and wording are free to change."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            fix = "Add --update-baseline to record today's findings there."
            raise ToolhoneError("NOT_FOUND", f"There is no baseline at {path}.", fix)
        document = read_document(path)
        fix = "Write it again with --update-baseline, or upgrade toolhone if its version is newer."
        require_valid(document, _SCHEMA, "BAD_BASELINE", fix)
        self._data: dict[str, Any] = document.data
        self._place = Location(str(path))

    @property
    def budgets(self) -> Mapping[str, Any]:
        return dict(self._data.get("budgets", {}))

    def new_among(self, findings: Iterable[Finding]) -> list[Finding]:
        known: Counter[tuple[str, str, str]] = Counter()
        worst: dict[tuple[str, str], int] = {}
        for entry in self._data["findings"]:
            key, rank = (entry["rule"], entry["subject"]), Severity(entry["severity"]).rank
            worst[key] = min(rank, worst.get(key, rank))
            known.update((*key, part) for part in entry["parts"] or [""])
        new = []
        for finding in findings:
            subject, parts = _identity(finding)
            needed = Counter((finding.rule, subject, part) for part in parts or [""])
            covered = all(known[key] >= count for key, count in needed.items())
            if covered and finding.severity.rank >= worst[finding.rule, subject]:
                known.subtract(needed)
            else:
                new.append(finding)
        return new

    @property
    def has_definitions(self) -> bool:
        return bool(self._data["version"] > 1)

    def compare(self, corpus: Corpus) -> tuple[list[BaselineChange], list[Finding]]:
        """What changed, and what `diff` says of it."""
        if not self.has_definitions:
            return self._changed_digests(corpus), []
        old = [
            Contract(each["kind"], ToolSpec(each["definition"]), each["tokens"], self._place)
            for each in self._data["definitions"]
        ]
        changes, findings = [], []
        for pair in changed(old, _definitions(corpus)):
            if found := sorted(findings_of(pair), key=lambda finding: finding.severity.rank):
                findings += found
                one, said = pair.either, " ".join(finding.message for finding in found)
                change: Any = "added" if not pair.old else "changed" if pair.new else "removed"
                changes.append(BaselineChange(one.kind, one.spec.name, change, pair.tokens, said))
        return sorted(changes, key=lambda change: -abs(change.tokens)), findings

    def _changed_digests(self, corpus: Corpus) -> list[BaselineChange]:
        old = {(entry["kind"], entry["name"]): entry for entry in self._data["definitions"]}
        new = {(entry["kind"], entry["name"]): entry for entry in _digests(corpus)}
        found = [BaselineChange(*k, "removed", -old[k]["tokens"]) for k in old if k not in new]
        for key, entry in new.items():
            if key not in old:
                found.append(BaselineChange(*key, "added", entry["tokens"]))
            elif entry["digest"] != old[key]["digest"]:
                found.append(BaselineChange(*key, "changed", entry["tokens"] - old[key]["tokens"]))
        return sorted(found, key=lambda change: -abs(change.tokens))


def write_baseline(
    path: Path, corpus: Corpus, findings: Iterable[Finding], budgets: Mapping[str, Any]
) -> None:
    require_replaceable(path, "a baseline", _is_baseline)
    rows = sorted((f.rule, *_identity(f), f.severity.value) for f in findings)
    stored = {
        "version": BASELINE_VERSION,
        "findings": [
            dict(zip(("rule", "subject", "parts", "severity"), r, strict=True)) for r in rows
        ],
        "definitions": [
            {
                "kind": d.kind,
                "name": d.spec.name,
                "tokens": d.tokens,
                "definition": d.spec.definition,
            }
            for d in sorted(_definitions(corpus), key=lambda each: (each.kind, each.spec.name))
        ],
        "budgets": budgets,
    }
    write_atomic(path, json.dumps(stored, indent=1, ensure_ascii=False) + "\n")


def _is_baseline(text: str) -> bool:
    """By its keys and not by parsing, since writing it again is the cure for a merge conflict."""
    return all(re.search(rf'"{key}"\s*:', text) for key in _SCHEMA["required"])


def _identity(finding: Finding) -> tuple[str, list[str]]:
    if finding.category in (Category.OVERLAP, Category.GRANULARITY):
        first, *others = sorted((finding.subject, *finding.related))  # whatever the list's order
        return first, others
    return finding.subject, sorted(finding.parts)


def _definitions(corpus: Corpus) -> list[Contract]:
    return [*map(Contract.of, corpus.tools), *map(Contract.of, corpus.skills)]


def _digests(corpus: Corpus) -> list[dict[str, Any]]:
    rows = [
        ("tool", t.name, json.dumps(t.definition, sort_keys=True), t.tokens) for t in corpus.tools
    ]
    rows += [("skill", s.name, s.text, count_tokens(s.text)) for s in corpus.skills]
    # Two servers may each have a tool of one name; they are recorded as one entry.
    merged: dict[tuple[str, str], tuple[str, int]] = {}
    for kind, name, text, tokens in sorted(rows):
        before, used = merged.get((kind, name), ("", 0))
        merged[kind, name] = (before + text, used + tokens)
    return [
        {"kind": kind, "name": name, "digest": _digest(text), "tokens": tokens}
        for (kind, name), (text, tokens) in merged.items()
    ]


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
