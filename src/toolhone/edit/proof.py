"""Write a plan, and keep it only as far as the server's own list bears it out."""

import glob
import stat
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes, unwritable, write_atomic
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import ABSENT, Change, applied, surprises
from toolhone.edit.code import File
from toolhone.edit.locate import shown
from toolhone.edit.plan import Plan

_ATTEMPTS = 3


@dataclass(frozen=True)
class Target:
    """Tools whose source can be changed, and listed again."""

    tools: Sequence[ToolSpec]
    plan: Callable[[Sequence[Change]], Plan]
    listed: Callable[[], Sequence[ToolSpec]]  # builds first, where there is a build
    rebuild: Callable[[], None] = lambda: None


def write_proven(target: Target, plan: Plan) -> tuple[Plan, dict[Change, str]]:
    """What stays written, and why each other change was undone."""
    undone: dict[Change, str] = {}
    left = plan.left
    for _ in range(_ATTEMPTS):
        if not plan.made:
            break
        try:
            write(plan)
            failed = _failures(target, plan.made)
        except BaseException:
            restore(plan)
            raise
        if not failed:
            plan.left = left
            return plan, undone
        restore(plan)
        undone |= failed
        plan = target.plan([change for change in plan.made if change not in failed])
        left = left | plan.left
    undone |= dict.fromkeys(plan.made, "other changes failed, and it was not tried alone")
    if undone:
        with suppress(ToolhoneError):
            target.rebuild()  # so that no built copy keeps what was undone
    return Plan(left=left), undone


def _failures(target: Target, changes: Sequence[Change]) -> dict[Change, str]:
    try:
        served = {tool.name: tool.definition for tool in target.listed()}
    except ToolhoneError as error:
        # New text in a string seldom breaks a program, so it gets another try by itself.
        suspects = [change for change in changes if not change.is_wording] or changes
        return dict.fromkeys(suspects, f"with it, {error.message.rstrip('.')}")
    if strays := served.keys() ^ {tool.name for tool in target.tools}:
        return dict.fromkeys(changes, f"the list then gained or lost `{min(strays)}`")
    failed: dict[Change, str] = {}
    unchanged = all(served[tool.name] == tool.definition for tool in target.tools)
    for tool in target.tools:
        own = {change.key: change for change in changes if change.subject == tool.name}
        expected = applied(tool.definition, list(own.values()))
        for path, at, wanted, got in surprises(expected, served[tool.name]):
            value = "nothing" if got is ABSENT else show(got)
            if change := own.get((path, at)):
                failed[change] = f"the server then listed {value}"
                continue
            label = ".".join(map(str, filter(None, (tool.name, path, *at))))
            blamed = [change for change in changes if change.new == got and wanted != got]
            blamed = blamed or [change for change in own.values() if change.parameter == path]
            for change in blamed or own.values() or changes:
                failed.setdefault(change, f"`{label}` changed too, to {value}")
    if failed and unchanged:
        why = "the server's list did not change. It may run a built or installed copy: name the "
        return dict.fromkeys(changes, why + "build with --build, or start it from this source")
    return failed


def write(plan: Plan) -> None:
    for before, _ in plan.files.values():
        if read_bytes(before.path) != before.saved:
            message = f"{shown(before.path)} changed during the run, so it was not written."
            raise ToolhoneError("FILE_CHANGED", message, "Run it again.")
    for _, after in plan.files.values():
        _save(after)
    for path in plan.executable:
        try:
            mode = stat.S_IMODE(path.stat().st_mode)
            path.chmod(mode | (mode & 0o444) >> 2)
        except OSError as error:
            raise unwritable(path, error) from None


def restore(plan: Plan) -> None:
    """A file that someone else has saved since is theirs."""
    for before, after in plan.files.values():
        with suppress(ToolhoneError):
            if read_bytes(after.path) != after.saved:
                continue
        _save(before)


def _save(file: File) -> None:
    write_atomic(file.path, file.saved)
    # Python trusts bytecode whose source has the same size and the same second.
    for cached in file.path.parent.glob(f"__pycache__/{glob.escape(file.path.stem)}.*.pyc"):
        with suppress(OSError):
            cached.unlink()
