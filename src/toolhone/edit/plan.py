"""Work out the files as they are with many changes made, without writing them."""

import difflib
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from toolhone.core.documents import Pointer
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import Change, applied
from toolhone.edit.checkout import Checkout
from toolhone.edit.code import CannotEditError, Code, Definition, File, Splice
from toolhone.edit.definitions import Finder, definitions_in, parameter
from toolhone.edit.locate import shown
from toolhone.edit.write import description_of, ways

_LINE = re.compile(r".*\n|.+")
_NO_END = "\n\\ No newline at end of file\n"
_Owner = tuple[str, str]  # a tool, and the path of a parameter or ""


@dataclass
class Plan:
    files: dict[Path, tuple[File, File]] = field(default_factory=dict)  # before and after
    made: list[Change] = field(default_factory=list)
    left: dict[Change, str] = field(default_factory=dict)  # with the reason
    executable: list[Path] = field(default_factory=list)

    def record(self, before: File, after: File) -> None:
        self.files[before.path] = (self.files.get(before.path, (before,))[0], after)

    def patch(self) -> str:
        """For `git apply` or `patch -p1`, in the working folder."""
        text = ""
        for path in sorted({*self.files, *self.executable}):
            name = Path(os.path.relpath(path, Path.cwd().resolve())).as_posix()
            lines = ["old mode 100644\n", "new mode 100755\n"] if path in self.executable else []
            if path in self.files:
                old, new = (
                    _LINE.findall(f.data.decode(errors="replace")) for f in self.files[path]
                )
                tab = "\t" if " " in name else ""  # which ends a name with spaces
                lines += difflib.unified_diff(old, new, f"a/{name}{tab}", f"b/{name}{tab}")
            if lines:
                text += f"diff --git a/{name} b/{name}\n"
                text += "".join(line if line.endswith("\n") else line + _NO_END for line in lines)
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
        owners = _Owners(current, found, wanted)
        taken: dict[Splice, None] = {}
        busy: dict[_Owner, None] = {}
        done, waiting = [], []
        for change in pending:
            try:
                splices = _splices(change, current[change.subject], found[change.subject], owners)
            except CannotEditError as error:
                plan.left[change] = str(error)
                continue
            fresh = [splice for splice in splices if splice not in taken]
            is_busy = fresh and (change.subject, change.parameter) in busy
            if is_busy or any(_collide(splice, other) for splice in fresh for other in taken):
                waiting.append(change)
            else:
                taken |= dict.fromkeys(fresh)
                busy[change.subject, change.parameter] = None
                done.append(change)
        for file in dict.fromkeys(splice.file for splice in taken):
            files[file.path] = file.spliced([splice for splice in taken if splice.file is file])
            plan.record(file, files[file.path])
        for name, tool in current.items():
            if own := [change for change in done if change.subject == name]:
                current[name] = replace(tool, definition=applied(tool.definition, own))
        plan.made += done
        pending = waiting
    return plan


def _splices(
    change: Change, tool: ToolSpec, found: Sequence[Definition], owners: "_Owners"
) -> list[Splice]:
    if len(found) > 1:
        places = (f"{shown(each.place.file.path)}:{each.place.line}" for each in found[:3])
        raise CannotEditError(f"it is defined more than once ({', '.join(places)})")
    if not found:
        raise CannotEditError("no Python, TypeScript, JSON or YAML source says what is served")
    reason = "it is written in a way that toolhone cannot edit"
    try:
        for splices in ways(found[0], tool, change):
            if others := owners.others(change, splices):
                reason = others
            elif all(os.access(splice.file.path, os.W_OK) for splice in splices):
                return splices
            else:
                reason = "the file is read-only"
    except CannotEditError as error:
        reason = str(error) or reason
    except (RecursionError, IndexError):
        pass  # names in a circle, or code that does not parse
    raise CannotEditError(reason)


def _collide(one: Splice, other: Splice) -> bool:
    return one.file is other.file and one.start <= other.end and other.start <= one.end


class _Owners:
    """Which tools and parameters each stretch of code serves."""

    def __init__(
        self,
        tools: Mapping[str, ToolSpec],
        found: Mapping[str, Sequence[Definition]],
        wanted: Mapping[tuple[str, str, Pointer], Change],
    ) -> None:
        self._wanted = wanted
        self._regions: dict[File, list[tuple[int, int, _Owner]]] = {}
        for name, tool in tools.items():
            for definition in found[name]:
                with suppress(RecursionError, IndexError):
                    for path, code in _reach(definition, tool):
                        region = (code.start, code.end, (name, path))
                        self._regions.setdefault(code.file, []).append(region)

    def others(self, change: Change, splices: Sequence[Splice]) -> str:
        """Says who else would be changed, and was not meant to be."""
        touched = {
            owner: splice
            for splice in splices
            for start, end, owner in self._regions.get(splice.file, ())
            if start <= splice.start and splice.end <= end and not splice.is_import
        }
        own, names = change.parameter.rstrip("[]"), []
        for tool, path in touched:
            # What only holds the changed part is not itself changed.
            if any(other == tool and _holds(path, inner) for other, inner in touched):
                continue
            if tool == change.subject and (path == own or _holds(path, own) or _holds(own, path)):
                continue
            same = self._wanted.get((tool, path + change.parameter[len(own) :], change.at))
            if not same or same.new != change.new:
                names.append(f"`{tool}.{path}`" if path else f"`{tool}`")
        if not names:
            return ""
        first = next(iter(touched.values()))
        place = f"{shown(first.file.path)}:{first.file.line(first.start)}"
        return (
            f"the code at {place} also serves {listing(names, most=3)}. "
            "Give all of them this edit, or give this one its own copy"
        )


def _holds(outer: str, inner: str) -> bool:
    return inner.startswith((f"{outer}.", f"{outer}[")) if outer else bool(inner)


def _reach(found: Definition, tool: ToolSpec) -> Iterator[tuple[str, Code]]:
    hints = found.record.get("annotations") if found.record else None
    records = [found.record, *(code.resolved() for code in (hints,) if code)]
    for record in filter(None, records):
        yield "", record
        yield from (("", entry.code) for entry in record.entries().values())
    if found.description:
        yield "", found.description.as_text()
    for each in tool.parameters(nested=True):
        if entry := parameter(found, each.path):
            yield each.path, entry.code
            value = entry.value.resolved() if entry.value else None
            if value and not value.as_call() and value.own_entries():
                yield each.path, value
                yield from ((each.path, inner.code) for inner in value.entries().values())
                text = value.get("description")
            else:
                text = description_of(entry, each.description)
            if text:
                yield each.path, text.as_text()
