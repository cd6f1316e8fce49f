"""An edit changes one piece of text. Edits together make an overlay and new skill files."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from toolhone.core.parameters import Parameter
from toolhone.core.skills import Skill
from toolhone.core.tools import ToolSpec
from toolhone.toolset.overlay import Overlay

Kind = Literal[
    "name", "description", "contrast", "parameter", "schema",
    "skill_description", "skill_contrast", "skill_line", "skill_rule",
]  # fmt: skip

_DESCRIPTION = re.compile(r"^description *:.*(?:\n+[ \t]+.*)*", re.MULTILINE)
_BULLET = re.compile(r"\s*(?:[-*+]|\d+[.)]) +")


@dataclass(frozen=True)
class Piece:
    """A `contrast` is a sentence after a description, and a `skill_rule` is a new line."""

    kind: Kind
    subject: str  # a tool's original name, or a skill's
    part: str = ""  # a parameter, the other of a confused pair, or what a new rule is about
    line: int = 0  # of the skill's file: the one to replace, or the one to follow

    @property
    def of_skill(self) -> bool:
        return self.kind.startswith("skill")

    @property
    def label(self) -> str:
        return {
            "parameter": f"{self.subject}.{self.part}: description",
            "schema": f"{self.subject}.{self.part}: schema",
            "contrast": f"{self.subject}: against {self.part or 'no tool'}",
            "line": f"{self.subject}: line {self.line}",
            "rule": f"{self.subject}: new rule after line {self.line}",
        }.get(kind := self.kind.removeprefix("skill_"), f"{self.subject}: {kind}")


@dataclass(frozen=True)
class Edit:
    piece: Piece
    text: str  # for a `schema`, keys of an overlay's entry, as JSON
    source: Literal["evidence", "check", "writer"] = field(default="evidence", compare=False)
    drawn_from: tuple[str, ...] = field(default=(), compare=False)  # ids of the tasks it quotes


def combined(*bundles: Sequence[Edit]) -> list[Edit]:
    """A later edit of a piece takes the place of an earlier one."""
    return list({edit.piece: edit for bundle in bundles for edit in bundle}.values())


@dataclass(frozen=True)
class Originals:
    """The tools and skills as the user wrote them."""

    tools: Mapping[str, ToolSpec]
    skills: Mapping[str, Skill]

    @cached_property
    def vocabulary(self) -> str:
        """Their own text, in which a capitalised word is no person's name."""
        texts = [tool.shown for tool in self.tools.values()]
        return " ".join([*texts, *(skill.text for skill in self.skills.values())])

    def parameter(self, tool: str, name: str | None) -> Parameter | None:
        known = self.tools[tool].parameters() if tool in self.tools else []
        return next((parameter for parameter in known if parameter.name == name), None)

    def text(self, piece: Piece) -> str:
        match piece.kind:
            case "name":
                return piece.subject
            case "description":
                return self.tools[piece.subject].description
            case "parameter" if parameter := self.parameter(piece.subject, piece.part):
                return parameter.description
            case "skill_description":
                return self.skills[piece.subject].description
            case "skill_line":
                line = self.skills[piece.subject].text.split("\n")[piece.line - 1]
                return line.removeprefix(_bullet(line)).strip()
        return ""

    def rule_anchor(self, skill: str) -> int:
        """The line that a new rule follows: the last that names a tool, else the last rule."""
        read = self.skills[skill]
        lines, fenced = [], False
        for number, line in enumerate(read.body.split("\n"), read.body_line):
            fenced ^= line.lstrip().startswith("```")
            if line.strip() and not fenced and not line.lstrip().startswith(("#", "```", "|")):
                lines.append((any(tool in line for tool in self.tools), line[0] in "-*", number))
        return max(lines)[2] if lines else read.text.rstrip().count("\n") + 1

    def overlay(self, edits: Sequence[Edit]) -> Overlay:
        tools: dict[str, dict[str, Any]] = {}
        names = {edit.piece.subject: edit.text for edit in edits if edit.piece.kind == "name"}
        for edit in sorted(edits, key=lambda edit: edit.piece.kind == "contrast"):
            piece, text = edit.piece, edit.text
            if piece.of_skill:
                continue
            entry = tools.setdefault(piece.subject, {})
            if piece.kind == "contrast":
                text = text.replace(f"`{piece.part}`", f"`{names.get(piece.part, piece.part)}`")
                before = entry.get("description", self.tools[piece.subject].description)
                entry["description"] = joined(before, text)
            elif piece.part:
                keys = json.loads(text) if piece.kind == "schema" else {"description": text}
                entry.setdefault("parameters", {}).setdefault(piece.part, {}).update(keys)
            else:
                entry[piece.kind] = text
        ordered = {name: tools[name] for name in self.tools if name in tools}
        return Overlay.from_data({"version": 1, "tools": ordered})

    def skill_texts(self, edits: Sequence[Edit]) -> dict[str, str]:
        """The whole SKILL.md of each skill that is edited."""
        own: dict[str, list[Edit]] = {}
        for edit in edits:
            if edit.piece.of_skill:
                own.setdefault(edit.piece.subject, []).append(edit)
        return {name: _edited(self.skills[name], own[name]) for name in sorted(own)}


def joined(before: str, sentence: str) -> str:
    before = before.rstrip()
    stop = "." if before[-1:].isalnum() else ""
    gap = "\n" if "\n" in before else " "
    return f"{before}{stop}{gap}{sentence}".strip()


def _edited(skill: Skill, edits: Sequence[Edit]) -> str:
    lines, description = skill.text.split("\n"), skill.description
    # From the bottom up, so that line numbers hold. Sentences follow the description.
    for edit in sorted(edits, key=lambda e: (-e.piece.line, e.piece.kind == "skill_contrast")):
        at = edit.piece.line - 1
        if edit.piece.kind == "skill_line":
            lines[at] = _bullet(lines[at]) + edit.text
        elif edit.piece.kind == "skill_rule":
            lines.insert(*_new_rule(lines, at, edit.text))
        elif edit.piece.kind == "skill_description":
            description = edit.text
        else:
            description = joined(description, edit.text)
    text = "\n".join(lines)
    if description == skill.description:
        return text
    entry = f"description: {json.dumps(description, ensure_ascii=False)}"
    return _DESCRIPTION.sub(lambda _: entry, text, count=1)


def _new_rule(lines: list[str], at: int, rule: str) -> tuple[int, str]:
    """It goes after the whole of a wrapped rule, and takes its form."""
    bullet, end = _bullet(lines[at]), at + 1
    while end < len(lines) and lines[end].strip() and not _bullet(lines[end]):
        end += 1
    return end, re.sub(r"\d+", lambda number: str(int(number[0]) + 1), bullet) + rule


def _bullet(line: str) -> str:
    found = _BULLET.match(line)
    return found[0] if found else ""
