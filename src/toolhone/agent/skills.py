"""Skills as a run uses them: read again before every step, so that an edit takes effect."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from toolhone.agent.options import RunOptions
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import SkillText
from toolhone.core.files import read_bytes
from toolhone.core.skills import MAX_SKILL_BYTES, Skill, find_skill_files, parse_skill, read_skill
from toolhone.core.walk import walk

Note = Callable[[str], object]


class LiveSkill:
    """A skill's file, and the last version of it that was whole."""

    def __init__(self, skill: Skill, options: RunOptions) -> None:
        replacement, copy = (
            options.skill_texts.get(skill.name),
            options.skill_copies.get(skill.name),
        )
        self.name = skill.name  # it stays, so that a rename does not make a second skill
        self._pinned = replacement is not None
        skill = skill if replacement is None else parse_skill(replacement, skill.path)
        self.description = skill.description
        self.origin, self.folder = skill.folder, copy or skill.folder
        self._good = skill
        # Relative in a trial, so that every trial's request is the same.
        shown = (
            copy.relative_to(options.workdir)
            if copy and options.workdir
            else self.folder.absolute()
        )
        self._place = shown.as_posix() if self.files() else ""
        self._bytes = b""
        self._fault = ""

    def read(self, note: Note) -> SkillText:
        """The newest good version. `note` is told once of a file that cannot be used."""
        fault = "" if self._pinned else self._reload()
        if fault and fault != self._fault:
            note(f"{fault} Keeping the last good version of the skill `{self.name}`.")
        self._fault = fault
        skill = self._good
        version = hashlib.sha256(skill.text.encode()).hexdigest()[:12]
        text = skill.body
        if self._place:
            text = text.replace("${CLAUDE_SKILL_DIR}", self._place).rstrip()
            text += f"\n\nThis skill's folder is {self._place}. Its own paths start there.\n"
        return SkillText(self.name, version, str(skill.path), text, skill.body_line)

    def files(self) -> list[str]:
        """What lies beside a SKILL.md. Hidden files and links to elsewhere are not the skill's."""
        if self._good.path.name.lower() != "skill.md":
            return []
        root = self.folder.resolve()
        found = (p for p in walk(self.folder) if p.resolve().is_relative_to(root))
        names = (p.relative_to(self.folder).as_posix() for p in found)
        return [name for name in names if name != self._good.path.name and "/." not in f"/{name}"]

    def _reload(self) -> str:
        try:
            data = read_bytes(self._good.path, MAX_SKILL_BYTES)
            if data and data == self._bytes:
                return ""
            skill = read_skill(self._good.path)
        except ToolhoneError as error:
            return error.message
        if not (fault := _fault(skill, had_frontmatter=bool(self._good.frontmatter))):
            self._good, self._bytes = skill, data
        return fault


@dataclass
class Skills:
    """The skills of one agent."""

    active: dict[str, LiveSkill] = field(default_factory=dict)
    offered: dict[str, LiveSkill] = field(default_factory=dict)

    @property
    def known(self) -> dict[str, LiveSkill]:
        return self.offered | self.active


def open_skills(options: RunOptions, note: Note) -> Skills:
    """Read the skills that `options` name. In a folder of them, a broken one is only noted."""
    skills = Skills()
    named = [(p, True) for p in options.skills] + [(p, False) for p in options.offered_skills]
    for path, may_be_active in named:
        files = find_skill_files(path)
        if own := [file for file in files if path in (file, file.parent)]:
            _add(skills.active if may_be_active else skills.offered, _whole(own[0]), options)
            continue
        usable = [skill for file in files if (skill := _whole_or_noted(file, note))]
        if not usable:
            raise ToolhoneError(
                "BAD_SKILL",
                f"{path} has no usable SKILL.md in it or under it.",
                f"Name a skill, or a folder of them. `toolhone check {path}` gives the faults.",
            )
        for skill in usable:
            _add(skills.offered, skill, options)
    for name in skills.active:
        skills.offered.pop(name, None)
    return skills


def _add(group: dict[str, LiveSkill], skill: Skill, options: RunOptions) -> None:
    first = group.setdefault(skill.name, LiveSkill(skill, options))
    if first.origin.resolve() != skill.folder.resolve():
        raise ToolhoneError(
            "BAD_SKILL",
            f"Two skills are named `{skill.name}`: in {first.origin} and in {skill.folder}.",
            "Rename one, or leave it out.",
        )


def _whole(path: Path) -> Skill:
    skill = read_skill(path)
    if fault := _fault(skill, had_frontmatter=False):
        raise ToolhoneError("BAD_SKILL", fault, f"`toolhone check {path}` says how to fix it.")
    return skill


def _whole_or_noted(path: Path, note: Note) -> Skill | None:
    try:
        return _whole(path)
    except ToolhoneError as error:
        note(f"{error.message} That skill is not offered.")
        return None


def _fault(skill: Skill, *, had_frontmatter: bool) -> str:
    """The signs of a file that is broken, or caught half saved."""
    if not skill.body.strip():
        return f"{skill.path} has no instructions."
    if not skill.frontmatter and (had_frontmatter or skill.text.lstrip().startswith("---")):
        return skill.yaml_error or f"The frontmatter of {skill.path} is missing or does not close."
    return ""
