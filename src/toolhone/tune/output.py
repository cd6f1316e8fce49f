"""The overlay and the skills' diff, and applying the diff."""

import difflib
import os
from pathlib import Path

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes, read_text, write_atomic
from toolhone.core.skills import Skill
from toolhone.tune.result import Tuned


def overlay_text(tuned: Tuned) -> str:
    edits = tuned.found.edits
    comments = [f"Written by `toolhone tune`. The verdict on the test tasks: {tuned.test.verdict}."]
    if any(edit.drawn_from and not edit.piece.of_skill for edit in edits):
        comments.append(
            "Review before shipping: it quotes requests and values from training tasks."
        )
    return "".join(f"# {line}\n" for line in comments) + tuned.originals.overlay(edits).text


def skills_diff(tuned: Tuned) -> str:
    """Paths start from the working folder, for `patch -p1` or `git apply`."""
    lines: list[str] = []
    for name, text in tuned.originals.skill_texts(tuned.found.edits).items():
        skill = tuned.originals.skills[name]
        path = Path(os.path.relpath(skill.path)).as_posix()
        old, new = (_lines(_as_saved(each, skill)) for each in (skill.text, text))
        lines += difflib.unified_diff(old, new, f"a/{path}", f"b/{path}")
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )


def apply_skills(tuned: Tuned) -> list[Path]:
    """Each file keeps its encoding and its line ends."""
    texts = tuned.originals.skill_texts(tuned.found.edits)
    skills = {tuned.originals.skills[name]: text for name, text in texts.items()}
    for skill in skills:
        if read_text(skill.path) != skill.text:
            message = f"{skill.path} changed during the run, so nothing was applied."
            raise ToolhoneError("RESULTS_DIFFER", message, f"The diff is in {tuned.folder}.")
    for skill, text in skills.items():
        write_atomic(skill.path, _as_saved(text, skill).encode(skill.encoding))
    return [skill.path for skill in skills]


def _as_saved(text: str, skill: Skill) -> str:
    has_returns = "\r\n" in read_bytes(skill.path).decode(skill.encoding, "replace")
    return text.replace("\n", "\r\n") if has_returns else text


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + [last] * bool(last)
