"""Keep of an answer only what code can confirm."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Category, Edit, Severity
from toolhone.core.parameters import Schema
from toolhone.core.secrets import map_text
from toolhone.core.skills import Skill, read_skill
from toolhone.core.text import did_you_mean, listing, printable, shorten, show
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import Validator
from toolhone.core.walk import walk
from toolhone.review import excerpts
from toolhone.review.briefs import questions
from toolhone.review.items import MAIN_FILE, Item, Scope
from toolhone.review.memory import Stored
from toolhone.toolset.overlay.editing import edited, misfits
from toolhone.toolset.overlay.form import OVERLAY_SCHEMA

_TOOL_EDIT: Schema = OVERLAY_SCHEMA["properties"]["tools"]["additionalProperties"]
_CHANGE: Schema = {
    "type": "object",
    "required": ["file", "old", "new"],
    "additionalProperties": False,
    "properties": {key: {"type": "string"} for key in ("file", "old", "new")},
}
_SKILL_EDIT: Schema = {
    "type": "object",
    "required": ["replace"],
    "additionalProperties": False,
    "properties": {"replace": {"type": "array", "items": _CHANGE}},
}


class _RefusedError(Exception):
    """With the reason."""


@dataclass
class Verified:
    kept: list[tuple[Scope, Item, Stored]] = field(default_factory=list)
    dropped: list[dict[str, str]] = field(default_factory=list)
    dropped_edits: list[dict[str, str]] = field(default_factory=list)  # their findings are kept

    def add(self, given: dict[str, Any], scopes: Sequence[Scope], judge: str) -> None:
        named = {key: _line(given[key], 100) for key in ("rule", "subject")}
        try:
            scope, item, stored = _verified(given, scopes)
        except _RefusedError as reason:
            self.dropped.append(named | {"reason": printable(str(reason))})
            return
        try:
            if given.get("edit"):
                stored["edit"] = _checked_edit(given["edit"], item, scope)
        except (_RefusedError, ToolhoneError) as reason:
            self.dropped_edits.append(named | {"reason": _line(str(reason), 400)})
        seal = scope.seal(item, stored.get("related", ()))
        self.kept.append((scope, item, stored | {"judge": judge, "seal": seal}))


def judge_name(answer: dict[str, Any]) -> str:
    name = _line(answer.get("judge", ""), 60)
    return name if name and "your model" not in name else "a coding agent"


def _subject(given: str, scopes: Sequence[Scope]) -> str:
    """It may be written as `tool.parameter` or `skill/page.md`."""
    name, known = given.strip("` "), [one for scope in scopes for one in scope.mains]
    if owners := [one for one in known if name == one or name.startswith((f"{one}.", f"{one}/"))]:
        return max(owners, key=len)
    raise _RefusedError(f"There is no such tool or skill.{did_you_mean(name, known)}")


def _verified(given: dict[str, Any], scopes: Sequence[Scope]) -> tuple[Scope, Item, Stored]:
    rule, name = given["rule"].strip("`[] ").lower(), _subject(given["subject"], scopes)
    holding = [scope for scope in scopes if name in scope.mains]
    if not (asking := [scope for scope in holding if rule in questions(scope)]):
        advice = did_you_mean(rule, questions(holding[0]))
        raise _RefusedError(f"The brief has no such rule for it.{advice}")

    related = sorted(_names(given.get("related") or []) - {name})
    scope, item = _quoted(given["quote"], name, related, asking)
    # Reviewers also list a parameter there, a missing file, or the tool that they propose.
    present = [other for other in related if scope.resolve(other, item)]
    if related and not present and questions(scope)[rule].category is Category.OVERLAP:
        raise _RefusedError(f"`related` names {listing(map(show, related))}, which is not here.")
    stored: Stored = {"rule": rule, "subject": name}
    if scope.has_skills:
        stored["file"] = item.key
    if related := [other for other in present if other != item.key]:
        stored["related"] = related
    stored |= {key: _line(given[key], 600) for key in ("quote", "message", "fix")}
    if not (stored["message"] and stored["fix"]):
        raise _RefusedError("It needs both a `message` and a `fix`.")
    return scope, item, stored


def _names(listed: str | list[str]) -> set[str]:
    names = listed.split(",") if isinstance(listed, str) else listed
    return {name.strip("` ") for name in names} - {""}


def _quoted(
    quote: str, name: str, related: Sequence[str], scopes: Sequence[Scope]
) -> tuple[Scope, Item]:
    """The subject's item that holds the quotation, or its first if a related one does."""
    own = [(scope, item) for scope in scopes for item in scope.items if item.owner.name == name]
    for scope, item in own:
        if excerpts.holds(item, quote):
            return scope, item
    for scope, item in own:
        others = filter(None, (scope.resolve(other, item) for other in related))
        if any(excerpts.holds(other, quote) for other in others):
            return scope, item
    raise _RefusedError(f"Its text does not have the quote {show(quote)}.")


def _checked_edit(edit: Any, item: Item, scope: Scope) -> Edit:
    schema = _SKILL_EDIT if scope.has_skills else _TOOL_EDIT
    if violations := Validator(schema, whole="The edit").violations(edit):
        raise _RefusedError(violations[0].message)
    if map_text(edit, lambda text, field: printable(text)) != edit:
        raise _RefusedError("It has control or invisible characters.")
    if isinstance(item.owner, Skill):
        before, after = _skill_faults(item.owner, edit, scope.sources[item.source])
    else:
        before, after = _tool_faults(item.owner, edit, scope)
    if brought := after - before:
        raise _RefusedError(f"It would bring a new finding: {listing(brought)}.")
    checked: Edit = edit
    return checked


def _tool_faults(tool: ToolSpec, edit: Any, scope: Scope) -> tuple[Counter[str], Counter[str]]:
    for _, message in misfits(tool, edit):
        raise _RefusedError(message)
    if (new := edited(tool, edit)).definition == tool.definition:
        raise _RefusedError("It changes nothing in the definition.")
    tools = [item.owner for item in scope.items if isinstance(item.owner, ToolSpec)]
    return _faults(Corpus(tools)), _faults(Corpus([new if t is tool else t for t in tools]))


def _skill_faults(
    skill: Skill, edit: Any, items: Sequence[Item]
) -> tuple[Counter[str], Counter[str]]:
    """The edit is tried on a copy."""
    texts = {item.key: item.content for item in items}
    for change in edit["replace"]:
        text = texts.get(change["file"], "")
        if not change["old"] or text.count(change["old"]) != 1:
            raise _RefusedError(f"`old` must stand exactly once in {show(change['file'])}.")
        texts[change["file"]] = text.replace(change["old"], change["new"])
    with tempfile.TemporaryDirectory(prefix="toolhone-") as scratch:
        folder = Path(scratch, skill.folder.resolve().name)
        # Of the files that are not judged, the rules need only the names.
        for path in (folder / file.relative_to(skill.folder) for file in walk(skill.folder)):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        counts = []
        for version in ({item.key: item.content for item in items}, texts):
            for key, text in version.items():
                path = folder / (skill.path.name if key == MAIN_FILE else key)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8", "replace")
            counts.append(_faults(Corpus(skills=[read_skill(folder / skill.path.name)])))
    return counts[0], counts[1]


def _faults(corpus: Corpus) -> Counter[str]:
    found = audit(corpus, lambda rule: rule.severity is not Severity.HINT)
    shown = [finding for finding in found if finding.severity is not Severity.HINT]
    return Counter(finding.rule for finding in shown for _ in finding.parts or [""])


def _line(text: str, width: int) -> str:
    return printable(shorten(text, width))
