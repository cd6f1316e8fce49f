"""A skill's frontmatter, links and run bits."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import decode, read_bytes
from toolhone.core.findings import Edit
from toolhone.core.skills import Skill, parse_skill
from toolhone.core.validation import Validator
from toolhone.edit.changes import ABSENT, Change
from toolhone.edit.code import CannotEditError, File, Splice
from toolhone.edit.plan import Plan
from toolhone.edit.yaml import Yaml

_TEXT = {"type": "string"}
_REPLACEMENT = {
    "type": "object",
    "properties": {
        "file": _TEXT,
        "old": _TEXT,
        "new": _TEXT,
        "line": {"type": ["integer", "null"]},
    },
    "required": ["file", "old", "new"],
}
_EDIT = {
    "properties": {
        "frontmatter": {"type": "object"},
        "replace": {"type": "array", "items": _REPLACEMENT},
        "executable": {"type": "array", "items": _TEXT},
    }
}
_FRONTMATTER = re.compile(rb"(?:\xef\xbb\xbf)?\s*---[ \t]*\r?\n(.*?)^---[ \t]*\r?$", re.S | re.M)


def skill_changes(skill: Skill, edit: Edit, cause: str, by_model: bool) -> list[Change]:
    if Validator(_EDIT).violations(dict(edit)):  # anyone can edit a stored review
        return []
    found = [
        (("frontmatter", key), skill.fields.get(key, ABSENT), ABSENT if new is None else new)
        for key, new in edit.get("frontmatter", {}).items()
    ]
    changes = [Change(skill.name, "", *each, cause, by_model) for each in found]
    for each in edit.get("replace", ()):
        at = ("text", each["file"], each.get("line") or 0, each["old"])
        changes.append(Change(skill.name, "", at, each["old"], each["new"], cause, by_model))
    for path in edit.get("executable", ()):
        changes.append(Change(skill.name, "", ("executable", path), False, True, cause, by_model))
    return changes


def plan_skill(skill: Skill, changes: Sequence[Change], plan: Plan) -> None:
    """Text goes first and from the end, while its line numbers are true."""
    texts = [change for change in changes if change.at[0] == "text"]
    texts.sort(key=lambda change: -int(change.at[2]))
    for change in [*texts, *(change for change in changes if change.at[0] != "text")]:
        try:
            _make(skill, change, plan)
            plan.made.append(change)
        except CannotEditError as error:
            plan.left[change] = str(error)
        except ToolhoneError as error:
            plan.left[change] = error.message.rstrip(".")


def _make(skill: Skill, change: Change, plan: Plan) -> None:
    kind, name = change.at[0], str(change.at[1])
    path = (skill.path if kind == "frontmatter" else Path(skill.folder, name)).resolve()
    if path != skill.path.resolve() and not path.is_relative_to(skill.folder.resolve()):
        raise CannotEditError("the file is outside the skill's folder")
    file = plan.files[path][1] if path in plan.files else File(path, read_bytes(path))
    if not os.access(path, os.W_OK):
        raise CannotEditError("the file is read-only")
    if kind == "executable":
        plan.executable.append(path)
    elif kind == "text":
        plan.record(file, file.spliced([_replaced(file, change)]))
    else:
        plan.record(file, _with_field(file, name, change))


def _replaced(file: File, change: Change) -> Splice:
    pattern = re.escape(change.old.encode(errors="replace")).replace(b"\\\n", b"\r?\n")
    found = list(re.finditer(pattern, file.data))
    if len(found) > 1:
        found = [each for each in found if file.line(each.start()) == change.at[2]]
    if len(found) != 1:
        raise CannotEditError("the old text is not in the file exactly once")
    return Splice(file, *found[0].span(), change.new)


def _with_field(file: File, key: str, change: Change) -> File:
    """Proved by reading the result as a skill."""
    if not (fenced := _FRONTMATTER.match(file.data)):
        raise CannotEditError("the file has no frontmatter")
    start, root = fenced.start(1), File(file.path, fenced[1], Yaml).root
    record = root.resolved()
    entry = record.entries().get(key)
    if root.node.has_error or record.own_entries() is None:  # an unquoted colon, as a rule
        old = re.search(
            rb"(?m)^%s:[^\r\n]*(?:\r?\n[ \t]+\S[^\r\n]*)*" % re.escape(key.encode()), fenced[1]
        )
        text = "" if change.new is ABSENT else root.pair(key, change.new, "")
        end = len(fenced[1])
        splices = [Splice(file, *old.span(), text) if old else Splice(file, end, end, f"{text}\n")]
    elif change.new is ABSENT:
        splices = entry.code.removed() if entry else []
    else:
        splices = (
            record.with_value(entry, change.new) if entry else record.with_entry(key, change.new)
        )
    after = file.spliced([Splice(file, start + s.start, start + s.end, s.text) for s in splices])
    before, now = (parse_skill(decode(f.saved, str(f.path)), f.path) for f in (file, after))
    expected = {k: v for k, v in (before.fields | {key: change.new}).items() if v is not ABSENT}
    if before.frontmatter and (now.fields != expected or now.body != before.body):
        raise CannotEditError("the frontmatter would not read back as intended")
    return after
