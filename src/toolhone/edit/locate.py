"""Give the tools of a live server the file and line where they are defined."""

import os
import re
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from toolhone.core.documents import Pointer
from toolhone.core.parameters import Parameter
from toolhone.core.tools import ToolSpec

if TYPE_CHECKING:
    from toolhone.edit.code import Definition, File
    from toolhone.edit.definitions import Finder

_NEAR = 12  # lines between a tool's name and its description
_BLOCK = re.compile(rb"\n(?=[A-Za-z])")  # a declaration at the margin
_Spot = tuple["File", int]  # an offset


def located(tools: Sequence[ToolSpec], folder: Path) -> list[ToolSpec]:
    """The same tools, of one server. Nothing is read until one is asked for its place."""
    locator = _Locator(tools, folder)
    return [
        replace(tool, origin=replace(tool.origin, place=partial(locator.place, index)))
        for index, tool in enumerate(tools)
    ]


def shown(path: Path) -> str:
    """From the working folder, where it is inside it."""
    here = Path.cwd().resolve()
    return os.path.relpath(path, here) if path.is_relative_to(here) else str(path)


class _Locator:
    def __init__(self, tools: Sequence[ToolSpec], folder: Path) -> None:
        self._tools, self._folder = tools, folder
        self._find = cache(self._search)

    @cached_property
    def _finder(self) -> "Finder":
        from toolhone.edit.checkout import Checkout
        from toolhone.edit.definitions import Finder

        return Finder(Checkout(self._folder, self._tools[0].origin.label), self._tools)

    def place(self, index: int, at: Pointer) -> tuple[str, int] | None:
        """A part that cannot be found has the place of what holds it."""
        tool, found = self._tools[index], self._find(index)
        if found is None:
            return None
        holders = [p for p in tool.parameters(nested=True) if at[: len(p.pointer)] == p.pointer]
        holders.sort(key=lambda holder: -len(holder.pointer))
        if isinstance(found, tuple):
            spots = (self._parameter_in_text(found, holder) for holder in holders)
            file, offset = next(filter(None, spots), found)
        else:
            file, offset = _in_definition(found, holders, at)
        return shown(file.path), file.line(offset)

    def _search(self, index: int) -> "Definition | _Spot | None":
        tool, finder = self._tools[index], self._finder
        if not tool.name:
            return None
        found = finder.in_code(tool) or _in_text(finder, tool) or finder.in_data(tool)
        return found[0] if len(found) == 1 else None

    def _parameter_in_text(self, tool: _Spot, parameter: Parameter) -> _Spot | None:
        """In this tool's own stretch of its file, or else once in the whole file."""
        file, here = tool
        blocks = [0, *(found.start() for found in _BLOCK.finditer(file.data)), len(file.data)]
        start, end = blocks[bisect(blocks, here) - 1], blocks[bisect(blocks, here)]
        others = map(self._find, range(len(self._tools)))
        tools = [o[1] for o in others if isinstance(o, tuple) and o[0] is file]
        tools = sorted(offset for offset in tools if start <= offset < end)
        spots = sorted(set(_beside(file, parameter.name, parameter.description, 3)))
        own = [spot for spot in spots if start <= spot < end]
        if len(tools) > 1:  # then only parameters that follow their tools can be told apart
            end = min((offset for offset in tools if offset > here), default=end)
            own = [spot for spot in own if here < spot < end and own[0] > tools[0]]
        sure = own or spots
        return (file, sure[0]) if len(sure) == 1 else None


def _in_definition(found: "Definition", holders: list[Parameter], at: Pointer) -> _Spot:
    from toolhone.edit.definitions import parameter

    code = found.place
    with suppress(RecursionError, IndexError):
        if entry := next(filter(None, (parameter(found, p.path) for p in holders)), None):
            code = entry.code
        elif at == ("description",) and found.description:
            code = found.description
        elif at and found.record and (entry := found.record.entry(str(at[0]))):
            code = entry.code
    return code.file, code.start


def _in_text(finder: "Finder", tool: ToolSpec) -> list[_Spot]:
    """In a language with no parser here: the name, close to the words of the description."""
    spots = [
        (file, offset)
        for file in finder.files_naming(tool)
        if file.language is None and len(tool.description) >= 10
        for offset in set(_beside(file, tool.name, tool.description, _NEAR))
    ]
    nearest = max((finder.checkout.nearness(file.path) for file, _ in spots), default=None)
    return [spot for spot in spots if finder.checkout.nearness(spot[0].path) == nearest]


def _beside(file: "File", name: str, description: str, lines: int) -> Iterator[int]:
    """For each copy of the description, where the name is written nearest to it."""
    words = [word.encode(errors="replace") for word in re.findall(r"\w+", description)[:12]]
    if not words:
        return
    # Between words there may be quotes, escapes, comment marks and line ends.
    text = rb"(?:[^\w\x80-\xff]|\\[nt]|\xe2[\x80-\xbf]{2})++".join(map(re.escape, words))
    parts = (re.escape(part.encode(errors="replace")) for part in re.split(r"[_-]", name))
    quoted = rb"""["'`:]%s["'`,]""" % re.escape(name.encode(errors="replace"))
    declared = rb"(?i)(?<![\w-])%s(?:Async)?\s*[(:=,){;]" % rb"[_-]?".join(parts)
    for found in re.finditer(text, file.data):
        start, end = found.start(), found.end()
        for _ in range(lines + 1):
            start, end = max(file.data.rfind(b"\n", 0, start), 0), file.line_end(end + 2)
        for pattern in (quoted, declared):
            near = [
                at.start()
                for at in re.compile(pattern).finditer(file.data, start, end)
                if not found.start() <= at.start() < found.end()
            ]
            if near:
                yield min(near, key=lambda at: min(abs(at - found.start()), abs(at - found.end())))
                break
