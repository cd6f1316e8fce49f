"""A trial's own folder, what is copied into it, and digests of the files behind a run."""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import TypeVar

import msgspec

from toolhone.agent.skills import Skills
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import not_found, unreadable, write_atomic
from toolhone.core.secrets import map_text
from toolhone.core.walk import walk
from toolhone.evals.tasks import WORKDIR, Copied, Task
from toolhone.sources import Source

S = TypeVar("S")

MOUNT = ".agents/skills"  # where coding agents look for a project's skills
MAX_FILES, MAX_BYTES = 50_000, 2**30  # of a folder, since every trial copies it
CODE = (
    *(".py", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".go", ".rs", ".rb", ".php"),
    *(".sh", ".java", ".kt", ".cs", ".swift", ".lua", ".sql", ".jar", ".wasm"),
)

_MOST_WALKED = 5_000  # files in one folder, since a server may be started from a home folder


def fill_folder(workdir: Path, task: Task, suite: Path) -> None:
    """Give a trial its starting files."""
    if task.folder:
        _copy(suite.parent / Path(task.folder).expanduser(), workdir, _withheld(task, suite))
    for name, given in task.files.items():
        if isinstance(given, Copied):
            _copy(suite.parent / Path(given.path).expanduser(), workdir / name, ())
        else:
            write_atomic(workdir / name, given.replace(WORKDIR, str(workdir)))


def starting_files(task: Task, suite: Path) -> list[Path]:
    """What `fill_folder` copies. Raises if it cannot be copied."""
    paths = [task.folder, *(f.path for f in task.files.values() if isinstance(f, Copied))]
    found: list[Path] = []
    for path in (suite.parent / Path(each).expanduser() for each in paths if each):
        found += _entries(path, _withheld(task, suite)) if path.is_dir() else [path]
        if not path.exists():
            raise not_found(path)
    if task.folder and not (suite.parent / Path(task.folder).expanduser()).is_dir():
        raise ToolhoneError("BAD_PATH", f"{task.folder} is not a folder.", "Put it under `files`.")
    return [path for path in found if path.is_file()]


def mount_skills(workdir: Path, skills: Skills, task: Task, suite: Path) -> dict[str, Path]:
    """Copy each skill that has more than a SKILL.md, so that tools can reach its scripts."""
    copies = {}
    for name, skill in skills.known.items():
        if skill.files():
            hidden = [path for path in skill.folder.iterdir() if path.name.startswith(".")]
            tests = [*_withheld(task, suite), skill.folder / "evals"]
            copies[name] = workdir / MOUNT / (re.sub(r"[^\w-]+", "-", name) or "skill")
            _copy(skill.folder, copies[name], [*tests, *hidden])
    if copies and (workdir / ".git/info").is_dir():  # or `git status` would show them
        with (workdir / ".git/info/exclude").open("a") as excluded:
            excluded.write(f"\n/{MOUNT}/\n")
    return copies


def task_in(workdir: Path, task: Task) -> Task:
    """With the folder's path in place of `{workdir}`."""

    def fill(text: str, field: str) -> str:
        return text.replace(
            WORKDIR, re.escape(str(workdir)) if field == "matches" else str(workdir)
        )

    return map_text(task, fill) if WORKDIR.encode() in msgspec.json.encode(task) else task


def source_in(workdir: Path, source: S) -> S | Source:
    if not isinstance(source, Source):
        return source
    target, env = map_text(
        (source.target, dict(source.env)), lambda text, _: text.replace(WORKDIR, str(workdir))
    )
    return replace(source, target=target, env=env)


def stamps(workdir: Path) -> dict[Path, tuple[int, int]]:
    """To tell afterwards which files were written."""
    found = (path for path in walk(workdir, ignore=False, within=workdir) if not path.is_symlink())
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in found}


def leaves_folder(name: str) -> bool:
    paths = PurePosixPath(name), PureWindowsPath(name)
    return "\0" in name or any(not p.parts or p.anchor or ".." in p.parts for p in paths)


def _withheld(task: Task, suite: Path) -> list[Path]:
    """What holds the right answers."""
    grader = task.expect.function.rpartition(":")[0]
    return [suite, suite.parent / grader] if grader else [suite]


def _copy(origin: Path, copy: Path, withheld: Collection[Path]) -> None:
    """No link in the copy leads out of it, so nothing done there reaches the original."""
    root = origin.resolve()
    try:
        (copy if root.is_dir() else copy.parent).mkdir(parents=True, exist_ok=True)
        for path in _entries(root, withheld) if root.is_dir() else [root]:
            target = copy / path.relative_to(root)
            if path.is_symlink() and (real := Path(os.path.realpath(path))).is_relative_to(root):
                target.symlink_to(os.path.relpath(real, path.parent))
            elif path.is_dir():
                target.mkdir(exist_ok=True)
            elif path.is_file():  # not a socket or a pipe
                shutil.copy2(path, target)
    except OSError as error:
        raise unreadable(Path(error.filename or origin), error) from None


def _entries(folder: Path, withheld: Collection[Path]) -> Iterator[Path]:
    """All that is in it, less toolhone's own results."""
    root, left_out = folder.resolve(), {p.parent.resolve() / p.name for p in withheld}
    count = size = 0
    for parent, folders, files in os.walk(root):
        here = Path(parent)
        folders[:] = sorted(
            n for n in folders if here / n not in left_out and not _is_ours(here / n)
        )
        for path in (here / name for name in (*folders, *sorted(files))):
            if path in left_out:
                continue
            _require_separable(path, root)
            count, size = count + 1, size + path.lstat().st_size
            if count > MAX_FILES or size > MAX_BYTES:
                message = (
                    f"{folder} has over {MAX_FILES:,} files or 1 GB, and each trial copies it."
                )
                raise ToolhoneError("TOO_LARGE", message, "Name a smaller folder.")
            yield path


def _is_ours(folder: Path) -> bool:
    return folder.name in (".toolhone", "__pycache__") or (folder / "trials.jsonl").is_file()


def _require_separable(path: Path, root: Path) -> None:
    if path.is_symlink() and path.is_dir() and not path.resolve().is_relative_to(root):
        message = f"{path} links to a folder outside {root}, which a trial could then change."
        raise ToolhoneError("BAD_PATH", message, "Put a copy in place of the link.")
    if path.name == ".git" and path.is_file():
        history = Path(path.read_text(errors="replace").partition("gitdir:")[2].strip())
        if history.anchor or not (path.parent / history).resolve().is_relative_to(root):
            message = f"{path.parent} keeps its git history elsewhere, which a trial could change."
            raise ToolhoneError(
                "BAD_PATH", message, "Use a full clone, not a worktree or submodule."
            )


def code_digest(source: Source) -> str:
    """Of the files that a source names and all code near them, as imports cannot be followed."""
    base, target = source.cwd or Path.cwd(), source.target
    if source.kind == "scripts":
        folder = base / Path(str(target).removeprefix("scripts:")).expanduser()
        held = islice(walk(folder), _MOST_WALKED) if folder.is_dir() else [folder]
        return files_digest(file for file in held if file.suffix in (*CODE, ""))
    if source.kind not in ("python", "command"):
        return ""
    words = [target.rpartition(":")[0]] if isinstance(target, str) else target
    named = [base / word for word in words if os.path.isfile(base / word)]  # noqa: PTH113
    folders = dict.fromkeys([base, *(file.parent for file in named if file.suffix in CODE)])
    near = (file for folder in folders for file in islice(walk(folder), _MOST_WALKED))
    return files_digest([*named, *(file for file in near if file.suffix in CODE)])


def files_digest(files: Iterable[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with suppress(OSError), path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
