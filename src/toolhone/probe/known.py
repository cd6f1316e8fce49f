"""Real values for reads: from the folders that the server was started on, and from its answers."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from toolhone.core.parameters import Parameter
from toolhone.core.secrets import mask_secrets
from toolhone.core.tools import ToolSpec
from toolhone.core.walk import walk
from toolhone.core.words import terms, words
from toolhone.probe.faults import role

_MOST_SEEN = 2_000
_LARGEST = 2 * 2**20  # bytes: far over any budget, and still quick to send
_FILE_WORDS = frozenset({"file", "files", "filename", "filepath"})
_LABELLED = re.compile(r"""(?m)(?:^\W*|[,;|(] ?)(\w[\w ]{0,30}?) ?[:=] ?["']?([^\n,;|)"']+)""")
# An address would send the tool to another host, and a hidden file may hold secrets.
_UNSAFE = re.compile(r"^[-.]|/\.|://|@|\n|^[\w-]+(?:\.[\w-]+){2,}$")
_ADDRESSES = frozenset(terms("url uri href link host hostname domain ip address endpoint"))
_GENERIC = frozenset(terms("id key name number slug uuid sha hash path"))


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


class Answers:
    """The first value of each field that reads have returned, as a model would pick them up."""

    def __init__(self) -> None:
        # By the words of the field's name, and of the tool and the fields that hold it.
        self._values: dict[tuple[frozenset[str], frozenset[str]], Any] = {}

    def add(self, tool: ToolSpec, data: Any, text: str) -> None:
        for holder, key, value in islice(_fields(text if data is None else data), _MOST_SEEN):
            labelled = f"{key}: {value}"
            if len(labelled) > 200 or _UNSAFE.search(str(value)) or not str(value):
                continue
            if mask_secrets(labelled) == labelled:
                about = frozenset(terms(f"{tool.name} {holder}"))
                self._values.setdefault((frozenset(terms(key)), about), value)

    def offer(self, tool: ToolSpec, parameter: Parameter) -> Iterator[Any]:
        """The likeliest first."""
        name = set(terms(parameter.name))
        if name & _ADDRESSES:
            return
        said = name | {*terms(f"{tool.name} {parameter.description[:300]}")}
        context = said | {*terms(tool.description[:300])}

        def relevance(field: tuple[frozenset[str], frozenset[str]]) -> int:
            key, about = field
            if not key or key & _ADDRESSES:
                return 0
            if key <= _GENERIC:  # `id` in what `list_notes` returned is a `note_id`
                shared = about & (name - _GENERIC or said)
                if key <= name:
                    return 3 + len(shared) if shared else 0
                return 1 if about & name else 0
            return 6 if key == name else 3 if key <= said else 2 if key - _GENERIC <= context else 0

        for field in sorted(filter(relevance, self._values), key=relevance, reverse=True):
            value = self._values[field]
            yield from (str(value), [value])
            if isinstance(value, int) or value.isdecimal():
                yield int(value)


def _fields(value: Any, holder: str = "", key: str = "", depth: int = 0) -> Iterator[Any]:
    """(the name of what holds it, its name, a value), in data and in `name: value` text."""
    if depth > 6 or isinstance(value, bool):
        return
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _fields(inner, key, name, depth + 1)
    elif isinstance(value, list):
        for item in value[:3]:
            yield from _fields(item, holder, key, depth + 1)
    elif isinstance(value, str) and (not key or "\n" in value or value[:1] in ("{", "[")):
        try:
            yield from _fields(json.loads(value), holder, "", depth + 1)
        except (ValueError, RecursionError):
            for name, text in _LABELLED.findall(value[:20_000]):
                yield key, name, text.strip()
    elif isinstance(value, str | int):
        yield holder, key, value
