"""Write a plan, and keep it only as far as the server's own list bears it out."""

import glob
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from toolhone.core.documents import Pointer
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_bytes, unwritable, write_atomic
from toolhone.core.text import listing, show
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import ABSENT, Change, applied, surprises
from toolhone.edit.code import File
from toolhone.edit.locate import shown
from toolhone.edit.plan import Plan

_ATTEMPTS = 4
_SAME = (
    "the server still listed the old value. If it runs a built copy, name the build with --build. "
    "If it runs an installed copy, start it from this source"
)
_Place = tuple[str, str, Pointer]  # a tool, a parameter, and a place in it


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
    unsteady: set[_Place] | None = None
    for _ in range(_ATTEMPTS):
        if not plan.made:
            break
        with writing(plan):
            failed, side_effects = _failures(target, plan, unsteady or set())
        if not failed:
            plan.left = left
            return plan, undone
        restore(plan)
        if side_effects and unsteady is None and (unsteady := _unsteady(target)):
            continue
        undone |= failed
        plan = target.plan([change for change in plan.made if change not in failed])
        left = left | plan.left
    undone |= dict.fromkeys(plan.made, "other changes failed, and it was not tried alone")
    if undone:
        with suppress(ToolhoneError):
            target.rebuild()  # so that no built copy keeps what was undone
    return Plan(left=left), undone


def _unsteady(target: Target) -> set[_Place]:
    """What differs from one start to the next with no edit at all, such as a set's order."""
    served = {tool.name: tool.definition for tool in target.listed()}
    return {
        (tool.name, path, at)
        for tool in target.tools
        for path, at, *_ in surprises(tool.definition, served.get(tool.name, tool.definition))
    }


def _failures(target: Target, plan: Plan, unsteady: set[_Place]) -> tuple[dict[Change, str], bool]:
    """The changes to blame, and whether anything changed that was not meant to."""
    changes = plan.made
    try:
        served = {tool.name: tool.definition for tool in target.listed()}
    except ToolhoneError as error:
        # New text in a string seldom breaks a program, so it gets another try by itself.
        suspects = [change for change in changes if change in plan.bold]
        return dict.fromkeys(suspects or changes, error.message.rstrip(".")), False
    if strays := served.keys() ^ {tool.name for tool in target.tools}:
        return dict.fromkeys(changes, f"the list then gained or lost `{min(strays)}`"), False
    missed: dict[Change, str] = {}
    blamed: dict[Change, str] = {}
    for tool in target.tools:
        own = {change.key: change for change in changes if change.subject == tool.name}
        expected = applied(tool.definition, list(own.values()))
        for path, at, _, got in surprises(expected, served[tool.name]):
            value = "nothing" if got is ABSENT else show(got)
            if change := own.get((path, at)):
                missed[change] = _SAME if got == change.old else f"the server then listed {value}"
            elif (tool.name, path, at) not in unsteady:
                label = ".".join(map(str, filter(None, (tool.name, path, *at))))
                causes = _suspects(changes, tool.name, path, got)
                blamed = dict.fromkeys(causes, f"`{label}` changed too, to {value}") | blamed
    return blamed | missed, bool(blamed)


def _suspects(changes: Sequence[Change], tool: str, path: str, got: object) -> Sequence[Change]:
    """Those that put the same value elsewhere, or else the nearest."""
    own = [change for change in changes if change.subject == tool]
    same = [change for change in changes if change.new == got and got is not ABSENT]
    return same or [change for change in own if change.parameter == path] or own or changes


@contextmanager
def writing(plan: Plan) -> Iterator[None]:
    """Write the files, and restore them if the block fails or is interrupted."""
    for before, _ in plan.files.values():
        if read_bytes(before.path) != before.saved:
            message = f"{shown(before.path)} changed during the run, so it was not written."
            raise ToolhoneError("FILE_CHANGED", message, "Run it again.")
    try:
        for _, after in plan.files.values():
            _save(after)
        yield
    except BaseException:
        restore(plan)
        raise


def make_executable(path: Path) -> None:
    try:
        mode = stat.S_IMODE(path.stat().st_mode)
        path.chmod(mode | (mode & 0o444) >> 2)
    except OSError as error:
        raise unwritable(path, error) from None


def restore(plan: Plan) -> None:
    """A file that someone else has saved since is theirs."""
    theirs = []
    for before, after in plan.files.values():
        now = read_bytes(after.path) if after.path.exists() else None
        if now == after.saved:
            _save(before)
        elif now != before.saved:
            theirs.append(shown(after.path))
    if theirs:
        message = f"Something else wrote {listing(theirs)} during the run, so it was not restored."
        raise ToolhoneError("FILE_CHANGED", message, "It may hold unproved edits. Look it over.")


def _save(file: File) -> None:
    write_atomic(file.path, file.saved)
    # Python trusts bytecode whose source has the same size and the same second.
    for cached in file.path.parent.glob(f"__pycache__/{glob.escape(file.path.stem)}.*.pyc"):
        with suppress(OSError):
            cached.unlink()
