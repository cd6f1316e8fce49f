"""Which changes `fix` makes unasked, and what became of each."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from toolhone.core.findings import Location
from toolhone.core.secrets import MASK
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import ABSENT, OVERLAY, REQUIRED, Change, applied, facts
from toolhone.toolset.overlay.form import LOWER_BOUNDS, UPPER_BOUNDS

_INERT = ("description", "title", "examples", "default", "deprecated", "$schema", "$comment")
_OPEN_LIST = re.compile(r"(?i)\be\.g\b|such as|for example|for instance|\betc\b|\.\.\.|例如|等")


class Status(StrEnum):
    READY = "ready"  # it is in the patch
    WRITTEN = "written"
    HELD = "held"  # it waits for an option
    LEFT = "left"  # it is for a person or a coding agent
    UNDONE = "undone"  # it was written, and failed the proof


@dataclass(frozen=True)
class Outcome:
    change: Change
    status: Status
    reason: str
    location: Location

    def to_json(self) -> dict[str, Any]:
        change = self.change
        values = {"old": change.old, "new": change.new}
        return {
            "status": self.status.value,
            "subject": change.subject,
            "parameter": change.parameter or None,
            "key": change.field,
            **{key: value for key, value in values.items() if value is not ABSENT},
            "from": change.cause,
            "instruction": change.instruction,
            "reason": self.reason or None,
            "location": {"path": self.location.path, "line": self.location.line},
        }


@dataclass
class Repairs:
    applied: bool
    notes: list[str]
    outcomes: list[Outcome] = field(default_factory=list)
    patch: str = ""

    @property
    def ok(self) -> bool:
        return all(outcome.status is not Status.UNDONE for outcome in self.outcomes)

    def to_json(self) -> dict[str, Any]:
        changes = [outcome.to_json() for outcome in self.outcomes]
        head = {"ok": self.ok, "applied": self.applied}
        return head | {"changes": changes, "patch": self.patch, "notes": self.notes}


def screen(
    edit: Sequence[Change], tool: ToolSpec, *, unsafe: bool
) -> dict[Change, tuple[Status, str]]:
    """Those of one edit's changes that are not to be made."""
    refused = {c: (Status.LEFT, why) for c in edit if (why := _needs_a_person(c, edit, tool))}
    risky = [c for c in edit if c not in refused and not unsafe and _may_refuse(c, tool)]
    why = "it could refuse a call that works today. Add --unsafe to write it"
    refused |= dict.fromkeys(risky, (Status.HELD, why))
    for change in edit:
        # Wording waits too where it leans on what is held, or would promise it to the next run.
        held = [other for other in risky if other.parameter.rstrip("[]") == change.parameter]
        if held and change.is_wording and change not in refused:
            reworded = replace(tool, definition=applied(tool.definition, [change]))
            if change.cause != OVERLAY or not all(_may_refuse(c, reworded) for c in held):
                refused[change] = (Status.HELD, f"it goes with `{held[0].field}`. Add --unsafe")
    return refused


def _needs_a_person(change: Change, edit: Sequence[Change], tool: ToolSpec) -> str:
    if change.at in (("name",), ("hide",), ("value",), ("merge",)):
        return "the tool's code and its callers must change with it"
    if MASK in str(change.new):
        return f"{MASK} stands for a secret that the server lists. Take that out of its text"
    if change.at[0] == "annotations":
        if tool.origin.shape != "mcp":
            return "only MCP's definitions have annotations"
        if change.cause != OVERLAY and any(_lowers_consent(other, tool) for other in edit):
            return "clients would stop asking first, so someone must know that it is true"
    is_filled_in = change.at == ("default",) or (change.at == (REQUIRED,) and not change.new)
    if is_filled_in and change.cause == OVERLAY and tool.origin.line is None:
        return "the tool's code must supply the value that is left out"
    return ""


def _lowers_consent(change: Change, tool: ToolSpec) -> bool:
    """Whether a client would then ask the user less."""
    if change.at == ("annotations", "destructiveHint"):
        return change.new is False and tool.effect == "destructive"
    return change.at == ("annotations", "readOnlyHint") and change.new is True


def _may_refuse(change: Change, tool: ToolSpec) -> bool:
    """Whether a call that works today, and that keeps to the description, could fail."""
    key, new = change.at[-1], change.new
    if not change.parameter and change.at[0] != "inputSchema":
        return False
    if new is ABSENT:
        return change.at[-2:-1] == ("properties",)
    if (key in _INERT or (key, new) == ("properties", {})) and change.at[-2:-1] != ("properties",):
        return False
    return not _is_promised(change, tool)


def _is_promised(change: Change, tool: ToolSpec) -> bool:
    """By the description, or by the old schema, where the new one is wider."""
    key, old, new = change.at[-1], change.old, change.new
    known = facts(tool.definition)
    own = str(known.get((change.parameter.removesuffix("[]"), ("description",)), ""))
    if key == REQUIRED:
        was_meant = known.get((change.parameter, ("required",))) is True
        return not new or was_meant or re.match(r"(?i)\W*required\b", own) is not None
    if key == "enum" and isinstance(new, list):
        if isinstance(old, list) and all(value in new for value in old):
            return True
        texts = (text for text in (own, _about(change, tool)) if not _OPEN_LIST.search(text))
        return any(all(_states(text, value) for value in new) for text in texts)
    if key in (*LOWER_BOUNDS, *UPPER_BOUNDS) and isinstance(new, int | float):
        is_wider = isinstance(old, int | float) and (new < old) == (key in LOWER_BOUNDS)
        said = re.sub(r"(?i)default\w*\W+(?:is |to )?\d+", "", f"{own} {_about(change, tool)}")
        return is_wider or _states(re.sub(r"(?<=\d),(?=\d{3})", "", said), new)
    return False


def _about(change: Change, tool: ToolSpec) -> str:
    """The lines of the tool's description that name the parameter."""
    name = re.findall(r"[^.\[\]]+", change.parameter)[-1:]
    return " ".join(s for s in tool.description.splitlines() if name and _states(s, name[0]))


def _states(text: str, value: Any) -> bool:
    word = value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
    return re.search(rf"(?<![\w.]){re.escape(word)}(?!\w|\.\d)", text, re.ASCII) is not None
