"""The path of every call: find the tool, validate, run, explain a failure, bound the result."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import show
from toolhone.core.tools import ToolResult, ToolSpec
from toolhone.core.validation import Validator
from toolhone.toolset.arguments import require_arguments
from toolhone.toolset.errors import as_tool_error, error_result, invalid_params, unknown_tool
from toolhone.toolset.overflow import LEAST_TOKENS, READER, Overflow

UNBOUNDED = "toolhone/unbounded"  # a key of a tool's `_meta`


@dataclass(frozen=True)
class ToolEntry:
    """A tool as the pipeline runs it."""

    spec: ToolSpec
    validator: Validator | None
    run: Callable[[dict[str, Any]], Awaitable[ToolResult]]
    utf16: bool = False


def is_marked(spec: ToolSpec, key: str) -> bool:
    meta = spec.definition.get("_meta")
    return isinstance(meta, dict) and meta.get(key) is True


class Pipeline:
    def __init__(self, max_tokens: int | None, prefix: str = "") -> None:
        if max_tokens is not None and max_tokens < LEAST_TOKENS:
            raise ToolhoneError(
                "INVALID_TOOL",
                f"A result budget of {max_tokens} tokens leaves no room to read.",
                f"Allow at least {LEAST_TOKENS}.",
            )
        self._overflow = Overflow(max_tokens) if max_tokens else None
        self._prefix = prefix
        self._entries: dict[str, ToolEntry] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    @property
    def specs(self) -> list[ToolSpec]:
        return [entry.spec for entry in self._entries.values()]

    def load(self, entries: Mapping[str, ToolEntry]) -> None:
        """Offer these tools, and one that reads on if any of their results can be cut."""
        self._entries = dict(entries)
        if self._overflow and not all(
            is_marked(entry.spec, UNBOUNDED) for entry in entries.values()
        ):
            reader = self._reader(self._overflow)
            self._entries[reader.spec.name] = reader

    async def call(
        self, name: str, arguments: Mapping[str, Any] | None, *, cut: bool = True
    ) -> ToolResult:
        """`cut=False` is for a process that ends after one call, and so can keep no handle."""
        entry = self._entries.get(name)
        if entry is None:
            return error_result(unknown_tool(name, list(self._entries)))
        return await self.run(entry, arguments, cut=cut)

    async def run(
        self, entry: ToolEntry, arguments: Mapping[str, Any] | None, *, cut: bool = True
    ) -> ToolResult:
        name = entry.spec.name
        try:
            if not isinstance(arguments, Mapping | None):
                problem = f"The arguments were {show(arguments)}; they must be an object."
                raise invalid_params(name, [problem])
            given = dict(arguments or {})
            require_arguments(name, entry.validator, given, utf16=entry.utf16)
            result = await entry.run(given)
            return self._bound(result, entry) if cut else result
        except (Exception, SystemExit, asyncio.CancelledError) as raised:
            # A handler may let slip another task's cancellation. Only this task's own goes on up.
            task = asyncio.current_task()
            if isinstance(raised, asyncio.CancelledError) and task and task.cancelling():
                raise
            result = error_result(as_tool_error(raised, name, writes=entry.spec.effect != "read"))
            return self._bound(result, entry) if cut else result

    def _bound(self, result: ToolResult, entry: ToolEntry) -> ToolResult:
        if (
            self._overflow is None
            or is_marked(entry.spec, UNBOUNDED)
            or is_marked(entry.spec, READER)
        ):
            return result
        return self._overflow.bound(result, entry.spec)

    def _reader(self, overflow: Overflow) -> ToolEntry:
        # A source that cuts results too has a reader already, and one tool then serves both.
        inner = next((e for e in self._entries.values() if is_marked(e.spec, READER)), None)
        name = inner.spec.name if inner else f"{self._prefix}read_result"
        while not inner and name in self._entries:
            name += "_rest"
        overflow.reader = name

        async def read(arguments: dict[str, Any]) -> ToolResult:
            if inner and not overflow.holds(arguments["handle"]):
                return await inner.run(arguments)
            return overflow.read(arguments["handle"], int(arguments.get("offset", 0)))

        spec = overflow.reader_spec()
        return ToolEntry(spec, Validator(spec.input_schema, whole="The arguments"), read)
