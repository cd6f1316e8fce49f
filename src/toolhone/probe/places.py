"""Real paths for reads, from the files and folders that the server was started on."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from toolhone.core.parameters import Parameter
from toolhone.core.tools import ToolSpec
from toolhone.core.walk import walk
from toolhone.core.words import words
from toolhone.probe.faults import role

_MOST_SEEN = 2_000
_LARGEST = 2 * 2**20  # bytes: far over any budget, and still quick to send
_FILE_WORDS = frozenset({"file", "files", "filename", "filepath"})


class Places:
    def __init__(self, folders: Sequence[Path]) -> None:
        self._folders = folders

    def offer(self, tool: ToolSpec, parameter: Parameter) -> Iterator[Any]:
        if self._folders and role(parameter.name) == "place":
            own = set(words(parameter.name))
            about = own if own - {"path", "paths"} else set(words(tool.name))
            wants_file = about & _FILE_WORDS and not about & {"search", "find", "list"}
            if path := self._large_file if wants_file else self._folders[-1]:
                yield from (str(path), [str(path)])

    @cached_property
    def _large_file(self) -> Path | None:
        """The file that shows best whether a read is bounded. Hidden ones may hold secrets."""
        sizes = {}
        folder = self._folders[-1]
        for path in islice(walk(folder), _MOST_SEEN):
            if not any(part.startswith(".") for part in path.relative_to(folder).parts):
                with suppress(OSError):
                    sizes[path] = path.stat().st_size
        # The largest within the limit; failing that, the least large past it.
        return max(
            sizes, key=lambda p: (sizes[p] <= _LARGEST, -abs(_LARGEST - sizes[p])), default=None
        )
