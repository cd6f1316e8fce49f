"""Work out the files as they are with many changes made, without writing them."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from toolhone.core.files import patch_name, unified_diff
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import Change, applied
from toolhone.edit.checkout import Checkout
from toolhone.edit.code import CannotEditError, Definition, File, Splice
from toolhone.edit.definitions import Finder, definitions_in
from toolhone.edit.locate import shown
from toolhone.edit.sharing import Sharing
from toolhone.edit.write import ways


@dataclass
class Plan:
    files: dict[Path, tuple[File, File]] = field(default_factory=dict)  # before and after
    made: list[Change] = field(default_factory=list)
    left: dict[Change, str] = field(default_factory=dict)  # with the reason
    bold: set[Change] = field(default_factory=set)  # those that are more than new text
    executable: list[Path] = field(default_factory=list)

    def record(self, before: File, after: File) -> None:
        self.files[before.path] = (self.files.get(before.path, (before,))[0], after)

    def patch(self) -> str:
        """For `git apply` or `patch -p1`, in the working folder."""
        text = ""
        for path in sorted({*self.files, *self.executable}):
            change = "old mode 100644\nnew mode 100755\n" if path in self.executable else ""
            if path in self.files:
                old, new = (file.data.decode(errors="replace") for file in self.files[path])
                change += unified_diff(path, old, new)
            if change:
                name = patch_name(path)
                text += f"diff --git a/{name} b/{name}\n{change}"
        return text


def plan_checkout(checkout: Checkout, tools: Sequence[ToolSpec], changes: Sequence[Change]) -> Plan:
    finder = Finder(checkout, tools)

    def find(wanted: Sequence[ToolSpec]) -> list[list[Definition]]:
        finder.forget()
        return [finder.in_code(tool) or finder.in_data(tool) for tool in wanted]

    before = dict(checkout.files)
    try:
        return _plan(checkout.files, find, tools, changes)
    finally:
        checkout.files.update(before)


def plan_file(file: File, tools: Sequence[ToolSpec], changes: Sequence[Change]) -> Plan:
    """For definitions that are read from a file, and not from a server."""
    files = {file.path: file}

    def find(wanted: Sequence[ToolSpec]) -> list[list[Definition]]:
        by_name: dict[str, list[Definition]] = {}
        for name, found in definitions_in(files[file.path]):
            by_name.setdefault("".join(filter(None, name)), []).append(found)
        named = [by_name.get(tool.name, []) for tool in wanted]
        return [[found for found in same if found.registers] or same for same in named]

    return _plan(files, find, tools, changes)


def _plan(
    files: dict[Path, File],
    find: Callable[[Sequence[ToolSpec]], list[list[Definition]]],
    tools: Sequence[ToolSpec],
    changes: Sequence[Change],
) -> Plan:
    """In rounds: what touches the same code as an earlier change waits for the next parse."""
    plan, pending = Plan(), list(changes)
    current = {tool.name: tool for tool in tools}
    wanted = {(change.subject, change.parameter, change.at): change for change in changes}
    while pending:
        found = dict(zip(current, find(list(current.values())), strict=True))
        sharing = Sharing(current, found, wanted)
        possible = {}
        for change in pending:
            try:
                name = change.subject
                possible[change], overrides = _splices(change, current[name], found[name], sharing)
            except CannotEditError as error:
                plan.left[change] = str(error)
                continue
            if overrides or not change.is_wording:
                plan.bold.add(change)
        done, taken = _apart(possible)
        for file in dict.fromkeys(splice.file for splice in taken):
            files[file.path] = file.spliced([splice for splice in taken if splice.file is file])
            plan.record(file, files[file.path])
        for change in done:
            tool = current[change.subject]
            current[tool.name] = replace(tool, definition=applied(tool.definition, [change]))
        plan.made += done
        pending = [change for change in possible if change not in done]
    return plan


def _apart(possible: Mapping[Change, Sequence[Splice]]) -> tuple[list[Change], list[Splice]]:
    """Changes that can be made together. Equal splices, as of a shared constant, count once."""
    taken: dict[Splice, None] = {}
    done, busy = [], set()
    for change, splices in possible.items():
        fresh = [splice for splice in splices if splice not in taken]
        is_busy = fresh and (change.subject, change.parameter) in busy
        if not is_busy and not any(_collide(one, other) for one in fresh for other in taken):
            taken |= dict.fromkeys(fresh)
            busy.add((change.subject, change.parameter))
            done.append(change)
    return done, list(taken)


def _splices(
    change: Change, tool: ToolSpec, found: Sequence[Definition], sharing: Sharing
) -> tuple[list[Splice], bool]:
    """And whether they override a shared schema."""
    if len(found) > 1:
        places = (f"{shown(each.place.file.path)}:{each.place.line}" for each in found[:3])
        raise CannotEditError(f"it is defined more than once ({', '.join(places)})")
    if not found:
        raise CannotEditError("no Python, TypeScript, JSON or YAML source says what is served")
    reason = ""
    shared: list[Splice] = []
    with suppress(RecursionError, IndexError):  # names in a circle, or code that does not parse
        try:
            for splices in ways(found[0], tool, change):
                if not (reason := sharing.others(change, splices)):
                    return _writable(splices), False
                shared = shared or splices
        except CannotEditError as error:
            reason = str(error) or reason
        copy = sharing.own_copy(found[0], change, shared) if shared else []
        if copy:
            return _writable(copy), True
    raise CannotEditError(reason or "it is written in a way that toolhone cannot edit")


def _writable(splices: list[Splice]) -> list[Splice]:
    if not all(os.access(splice.file.path, os.W_OK) for splice in splices):
        raise CannotEditError("the file is read-only")
    return splices


def _collide(one: Splice, other: Splice) -> bool:
    return one.file is other.file and one.start <= other.end and other.start <= one.end
