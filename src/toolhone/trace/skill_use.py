"""Which skills a run loaded, and which of their files it read."""

import re
from collections import defaultdict
from collections.abc import Sequence

from toolhone.core.events import LOAD_SKILL, READ_SKILL_FILE, Call
from toolhone.trace.counts import FileUse, estimate_tokens
from toolhone.trace.vocabulary import arguments_of

_LOADERS = (LOAD_SKILL, "Skill", "skill", "activate_skill")
_READERS = (READ_SKILL_FILE, "Read", "read", "read_file", "ReadFile")
TOOLS = frozenset({*_LOADERS, *_READERS})

_BASE = re.compile(r"(?m)^Base directory for this skill: (?:file://)?(.+)")
_INSTALLED = re.compile(r"(?:^|/)\.\w+/(?:.*/)?skills/(?:\.system/)?([^/]+)/(.+)")


class SkillTracker:
    def __init__(self, files: defaultdict[tuple[str, str], FileUse]) -> None:
        self.files = files  # by skill and path
        self.active: set[str] = set()
        self._folders: dict[str, str] = {}  # of skills, as this run names them

    def hear(self, text: str) -> None:
        """Claude Code gives a skill's page as a message of its own."""
        if found := _BASE.match(text):
            self.read([f"{found[1].strip()}/SKILL.md"], text)

    def result(self, call: Call, text: str) -> None:
        """Take the result of one of `TOOLS`."""
        given = arguments_of(call)
        skill = given.get("skill") or given.get("name")
        path = given.get("file_path") or given.get("filePath") or given.get("path")
        if call.name in _LOADERS and isinstance(skill, str):
            self.active.add(skill)
            if found := _BASE.search(text):
                self._folders[found[1].strip() + "/"] = skill
            if call.name in ("skill", "activate_skill"):  # these answer with the page
                self._count(skill, "SKILL.md", estimate_tokens(text))
        elif call.name == READ_SKILL_FILE:
            self._count(str(skill), str(path), estimate_tokens(text))
        elif isinstance(path, str) and (self._folders or "skill" in path.lower()):
            self.read([path], text)

    def read(self, paths: Sequence[str], text: str) -> None:
        """Files that were printed together share the cost."""
        for path in paths:
            if found := self._place(path.replace("\\", "/")):
                self._count(*found, estimate_tokens(text) // len(paths))

    def _place(self, path: str) -> tuple[str, str] | None:
        if path.endswith("/SKILL.md"):
            folder = path.removesuffix("SKILL.md")
            name = folder[:-1].rpartition("/")[2]
            # A plugin's skill is loaded as `plugin:name`.
            self._folders[folder] = next((s for s in self.active if s.endswith(f":{name}")), name)
            self.active.add(self._folders[folder])
        for folder, skill in self._folders.items():
            if path.startswith(folder):
                return skill, path.removeprefix(folder)
        found = _INSTALLED.search(path) if "skills/" in path else None
        return (found[1], found[2]) if found else None

    def _count(self, skill: str, path: str, tokens: int) -> None:
        self.files[skill, path].reads += 1
        self.files[skill, path].tokens += tokens
