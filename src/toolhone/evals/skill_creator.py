"""The test files of the skill-creator skill, read as suites: evals.json and trigger lists."""

from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from toolhone.core.documents import Document
from toolhone.core.errors import ToolhoneError
from toolhone.core.skills import read_skill
from toolhone.core.tools import compact_json
from toolhone.core.validation import require_valid
from toolhone.core.walk import walk
from toolhone.evals.folders import CODE, leaves_folder

IN_SKILL = "evals/evals.json"

_MAX_STEPS = 30
_CLAIMS = ("expectations", "assertions", "expected_behavior")  # its versions differ
_MARKS = {"should_trigger", "expected_output", *_CLAIMS}
_CASE = {
    "type": "object",
    "anyOf": [{"required": ["prompt"]}, {"required": ["query"]}],
    "properties": {
        "prompt": {"type": "string"},
        "query": {"type": "string"},
        "should_trigger": {"type": "boolean"},
        "files": {"type": ["array", "null"], "items": {"type": "string"}},
        **{key: {"type": ["array", "string", "null"]} for key in _CLAIMS},
    },
}
_CASES = {"type": "array", "minItems": 1, "items": _CASE}


def is_skill_creators(data: Any) -> bool:
    if isinstance(data, list):
        return any(isinstance(case, dict) and case.keys() & _MARKS for case in data)
    return isinstance(data, dict) and "evals" in data and "tasks" not in data


def as_suite(document: Document, path: Path, skills: Sequence[Path]) -> Document:
    is_list = isinstance(document.data, list)
    schema = _CASES if is_list else {"properties": {"evals": _CASES}}
    require_valid(document, schema, "BAD_SUITE", "Correct the file. No model was called.")
    file = _skill_file(path, skills)
    root, name = file.parent, read_skill(file).name
    cases = document.data if is_list else document.data["evals"]
    own = (each for each in walk(root) if each.relative_to(root).parts[0] != "evals")
    tools = "kit:workspace?shell" if any(each.suffix in CODE for each in own) else "kit:workspace"
    tasks = [
        _task(case, n, name, (root, *path.absolute().parents[:2]), tools)
        for n, case in enumerate(cases, 1)
    ]
    within = () if is_list else ("evals",)
    return Document(
        document.name,
        {"skills": [str(root)], "tasks": tasks},
        lambda at: document.line((*within, *at[1:2])),
    )


def _task(
    case: dict[str, Any], number: int, skill: str, roots: Sequence[Path], tools: str
) -> dict[str, Any]:
    expect: dict[str, Any] = {}
    if "should_trigger" in case:
        expect["skill"] = case["should_trigger"] and skill
    if rubric := _rubric(case):
        expect["rubric"] = rubric
    files = {}
    for name in case.get("files") or ():
        found = next((root / name for root in roots if (root / name).exists()), roots[0] / name)
        files[PurePath(name).name if leaves_folder(name) else name] = {
            "from": str(found.absolute())
        }
    prompt = case.get("prompt") or case.get("query", "")
    return {
        "id": case.get("id", number),
        "prompt": f"{prompt}\n\nInput files: {', '.join(files)}" if files else prompt,
        "files": files,
        # Whether a skill is loaded shows in the first step, which needs no shell.
        "tools": tools if rubric else "kit:workspace",
        "max_steps": _MAX_STEPS if rubric else 1,
        "expect": expect,
    }


def _rubric(case: dict[str, Any]) -> str:
    claims: Any = next(filter(None, map(case.get, _CLAIMS)), [])
    claims = [claims] if isinstance(claims, str) else claims
    texts = (claim.get("text", claim) if isinstance(claim, dict) else claim for claim in claims)
    lines = [f"- {text if isinstance(text, str) else compact_json(text)}" for text in texts]
    if lines:
        return "\n".join(["All of these are true:", *lines])
    wanted = case.get("expected_output")
    return f"The outcome is as described here: {wanted}" if wanted else ""


def _skill_file(path: Path, skills: Sequence[Path]) -> Path:
    for place in skills[:1] or path.absolute().parents[:3]:
        for file in (place, place / "SKILL.md"):
            if file.is_file():
                return file.absolute()
        if len(in_plugin := list(place.glob("skills/*/SKILL.md"))) == 1:
            return in_plugin[0].absolute()
    where = f"{skills[0]} has no SKILL.md." if skills else f"{path} is not inside a skill's folder."
    raise ToolhoneError("BAD_SUITE", where, "Name the skill that it tests with --skill FOLDER.")
