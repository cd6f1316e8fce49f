"""A tool's definition, a call's result, and the interface of anything that has tools."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, Protocol, TypeVar, runtime_checkable

from toolhone.core.documents import Pointer, json_pointer
from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Location
from toolhone.core.parameters import Parameter, Schema, parameters_of, subschemas
from toolhone.core.tokens import count_tokens

Effect = Literal["read", "idempotent", "write", "destructive"]
Shape = Literal["mcp", "openai", "anthropic", "gemini", "bedrock"]

LONG_RUNNING = "toolhone/longRunning"  # a key of `_meta`

_T = TypeVar("_T")


@dataclass(frozen=True)
class Origin:
    """Where a definition came from."""

    label: str = ""  # a file's path, or a server's name
    shape: Shape = "mcp"
    entry: Any = None  # the entry as written, for a shape other than MCP
    line: Callable[[Pointer], int] | None = None  # takes a pointer into the MCP form
    server: str = ""  # its name in a client's configuration, which clients put before tool names
    place: Callable[[Pointer], tuple[str, int] | None] | None = None  # file and line, in source


@dataclass(frozen=True)
class ToolSpec:
    """A tool in MCP's form, exactly as it was given.

    `definition` may be malformed. The other attributes always have their stated types.
    """

    definition: dict[str, Any]
    origin: Origin = field(default=Origin(), compare=False, repr=False)
    count: Callable[[str], int] = field(default=count_tokens, compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.name)

    @cached_property
    def name(self) -> str:
        return self._get("name", str)

    @cached_property
    def description(self) -> str:
        return self._get("description", str)

    @cached_property
    def input_schema(self) -> Schema:
        return self._get("inputSchema", dict)

    @property
    def output_schema(self) -> Schema | None:
        return self._get("outputSchema", dict) or None

    @property
    def annotations(self) -> dict[str, Any]:
        return self._get("annotations", dict)

    @property
    def effect(self) -> Effect:
        """What the annotations claim. As in MCP, a tool that claims nothing may destroy."""
        hints = self.annotations
        if hints.get("readOnlyHint") is True:
            return "read"
        if hints.get("destructiveHint") is not False:
            return "destructive"
        return "idempotent" if hints.get("idempotentHint") is True else "write"

    @property
    def long_running(self) -> bool:
        return self._get("_meta", dict).get(LONG_RUNNING) is True

    @cached_property
    def shown(self) -> str:
        """The name, description and input schema, as a request carries them."""
        named = {"name": self.name, "description": self.description}
        return compact_json(named | {"parameters": self.input_schema})

    @cached_property
    def tokens(self) -> int:
        """What the tool costs on every request."""
        return self.count(self.shown)

    def parameters(self, *, nested: bool = False) -> list[Parameter]:
        return self._all_parameters if nested else self._top_parameters

    @cached_property
    def subschemas(self) -> list[tuple[Pointer, Schema]]:
        """The input schema and every schema written inside it."""
        return list(subschemas(self.input_schema, ("inputSchema",)))

    def locate(self, at: Pointer = ()) -> Location:
        if self.origin.place and (found := self.origin.place(at)):
            return Location(*found, json_pointer(at))
        line = self.origin.line(at) if self.origin.line else None
        return Location(self.origin.label, line, json_pointer(at))

    @cached_property
    def _all_parameters(self) -> list[Parameter]:
        return parameters_of(self.input_schema, ("inputSchema",))

    @cached_property
    def _top_parameters(self) -> list[Parameter]:
        return [parameter for parameter in self._all_parameters if not parameter.is_nested]

    def _get(self, key: str, kind: type[_T]) -> _T:
        value = self.definition.get(key)
        return value if isinstance(value, kind) else kind()


@dataclass(frozen=True)
class ToolResult:
    """What a call gave. A failure that a model could act on is a result, not an exception."""

    content: Sequence[dict[str, Any]] = ()  # MCP content blocks
    data: Any = None  # MCP's `structuredContent`
    is_error: bool = False
    code: str | None = None  # a failure's stable code, where it is known
    meta: Mapping[str, Any] = field(default_factory=dict)  # MCP's `_meta`

    @classmethod
    def of_text(cls, text: str, *, data: Any = None) -> "ToolResult":
        return cls([{"type": "text", "text": text}], data)

    @classmethod
    def of_error(cls, code: str, text: str) -> "ToolResult":
        return cls([{"type": "text", "text": text}], is_error=True, code=code)

    @property
    def text(self) -> str:
        """The result as a model that reads only text gets it."""
        if not self.content and self.data is not None:
            return compact_json(self.data)
        return "\n".join(map(_block_text, self.content))


@runtime_checkable
class ToolSource(Protocol):
    """Anything that lists tools and calls one: a Toolset, a connection, a wrapper of another."""

    async def list_tools(self) -> Sequence[ToolSpec]: ...

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        """Raises `ToolCrashError` where the call broke the source, and another `ToolhoneError`
        where the source could not be asked: it is down, refuses us or is busy."""
        ...


class ToolCrashError(ToolhoneError):
    """The tool got the call, and then hung, ended its server, or sent what cannot be read."""


@dataclass(frozen=True)
class ServerInfo:
    """What a source has said of itself so far."""

    name: str = ""
    version: str = ""
    instructions: str = ""
    protocol_version: str = ""
    noise: Sequence[str] = ()  # lines on its stdout that were not JSON-RPC
    list_changes: int = 0  # when this has grown, list the tools again


def server_info(source: ToolSource) -> ServerInfo:
    """A source gives it as its `info`. Users' own sources need not have one."""
    info = getattr(source, "info", None)
    return info if isinstance(info, ServerInfo) else ServerInfo()


class Wrapper:
    """A `ToolSource` around another. What a subclass does not override passes through."""

    def __init__(self, source: ToolSource) -> None:
        self._source = source

    @property
    def info(self) -> ServerInfo:
        return server_info(self._source)

    async def list_tools(self) -> Sequence[ToolSpec]:
        return await self._source.list_tools()

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        return await self._source.call(name, arguments)


def compact_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _block_text(block: dict[str, Any]) -> str:
    resource = block.get("resource")
    inner = resource if isinstance(resource, dict) else block
    if isinstance(inner.get("text"), str):
        return str(inner["text"])
    return f"[{block.get('type')}: {inner.get('uri') or inner.get('mimeType') or 'no text'}]"


ProgressListener = Callable[[float, float | None, str | None], None]  # done, total, message

progress_listener: ContextVar[ProgressListener | None] = ContextVar(
    "progress_listener", default=None
)
"""Where the current call's progress goes, past any wrappers. It may be called from any thread."""


# From the mildest to the gravest.
EFFECT_HINTS: dict[str, dict[str, bool]] = {
    "read": {"readOnlyHint": True, "destructiveHint": False},
    "idempotent": {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": True},
    "write": {"readOnlyHint": False, "destructiveHint": False, "idempotentHint": False},
    "destructive": {"readOnlyHint": False, "destructiveHint": True, "idempotentHint": False},
}


def gravest(specs: Iterable[ToolSpec]) -> str:
    """The effect of one tool that stands for all of these."""
    return max((spec.effect for spec in specs), key=list(EFFECT_HINTS).index, default="read")
