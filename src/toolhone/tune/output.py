"""The overlay and the skills' diff, and applying the diff."""

import difflib
import re
from contextlib import suppress
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import (
    decode,
    exact_encoding,
    read_bytes,
    read_text,
    unified_diff,
    write_atomic,
)
from toolhone.core.skills import Skill
from toolhone.tune.result import Tuned

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def overlay_text(tuned: Tuned) -> str:
    edits = tuned.found.edits
    comments = [f"Written by `toolhone tune`. The verdict on the test tasks: {tuned.test.verdict}."]
    if tuned.test.verdict == "worse":
        comments.append("So it holds no edits. report.txt shows those that were tried.")
        edits = []
    if any(edit.drawn_from and not edit.piece.of_skill for edit in edits):
        comments.append(
            "Review before shipping: it quotes requests and values from training tasks."
        )
    return "".join(f"# {line}\n" for line in comments) + tuned.originals.overlay(edits).text


def skills_diff(tuned: Tuned) -> str:
    """Paths start from the working folder, for `patch -p1` or `git apply`."""
    if tuned.test.verdict == "worse":
        return ""
    diff = ""
    for name, text in tuned.originals.skill_texts(tuned.found.edits).items():
        skill = tuned.originals.skills[name]
        saved, _ = _saved(skill)
        diff += unified_diff(skill.path, "".join(saved), _merged(saved, skill, text))
    return diff


def apply_skills(tuned: Tuned) -> list[Path]:
    """Each file keeps its encoding and its line ends."""
    texts = tuned.originals.skill_texts(tuned.found.edits)
    skills = {tuned.originals.skills[name]: text for name, text in texts.items()}
    for skill in skills:
        if read_text(skill.path) != skill.text:
            message = f"{skill.path} changed during the run, so nothing was applied."
            raise ToolhoneError("RESULTS_DIFFER", message, f"The diff is in {tuned.folder}.")
    for skill, text in skills.items():
        saved, encoding = _saved(skill)
        write_atomic(skill.path, _merged(saved, skill, text).encode(encoding))
    return [skill.path for skill in skills]


def _saved(skill: Skill) -> tuple[list[str], str]:
    """Its lines with their own ends, and their encoding."""
    with suppress(ToolhoneError):
        data = read_bytes(skill.path)
        if decode(data, skill.name) == skill.text:
            encoding = exact_encoding(data)
            return _LINE.findall(data.decode(encoding)), encoding
    return _LINE.findall(skill.text), "utf-8"  # it has changed, or gone, since the run began


def _merged(saved: list[str], skill: Skill, text: str) -> str:
    """`text`, in which the lines that are not new stay as they were saved."""
    old, new = _LINE.findall(skill.text), _LINE.findall(text)
    end = saved[0].removeprefix(saved[0].rstrip("\r\n")) or "\n"
    lines: list[str] = []
    for change, a, b, c, d in difflib.SequenceMatcher(None, old, new).get_opcodes():
        lines += saved[a:b] if change == "equal" else [n.replace("\n", end) for n in new[c:d]]
    return "".join(lines)
