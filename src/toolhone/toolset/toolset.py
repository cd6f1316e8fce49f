"""Python functions as tools that keep their contracts."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, Unpack, overload

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import show
from toolhone.core.tools import ServerInfo, ToolResult, ToolSpec, progress_listener
from toolhone.toolset.definition import ToolOptions, define, refused
from toolhone.toolset.errors import Severity, ToolError
from toolhone.toolset.exports import Surface, export
from toolhone.toolset.once import Once
from toolhone.toolset.overflow import MAX_TOKENS
from toolhone.toolset.pipeline import Pipeline, ToolEntry

if TYPE_CHECKING:
    import click

F = TypeVar("F", bound=Callable[..., Any])


class Toolset:
    """Tools with validation, actionable errors and bounded results.

    Args:
        name: What clients call the server.
        instructions: What a client is told about the tools as a whole.
        namespace: Goes before every tool's name, with an underscore.
        max_tokens: The budget of one result. With None, nothing is ever cut.
    """

    def __init__(
        self,
        name: str,
        *,
        instructions: str = "",
        namespace: str = "",
        max_tokens: int | None = MAX_TOKENS,
    ) -> None:
        self.name = name
        self.instructions = instructions
        self._prefix = f"{namespace}_" if namespace else ""
        self._pipeline = Pipeline(max_tokens, self._prefix)
        self._entries: dict[str, ToolEntry] = {}
        self._once = Once()
        self._errors: dict[str, ToolError] = {}

    @overload
    def tool(self, function: F, /, **options: Unpack[ToolOptions]) -> F: ...
    @overload
    def tool(self, /, **options: Unpack[ToolOptions]) -> Callable[[F], F]: ...
    def tool(self, function: Any = None, /, **options: Unpack[ToolOptions]) -> Any:
        """Add a function, sync or async, as a tool. The function itself is left as it is.

        Args:
            name: In place of the function's name.
            description: In place of its docstring.
            use_when: Completes "Use when ..." in the description.
            avoid_when: Completes "Do not use when ...".
            effect: `read`, `idempotent`, `write` or `destructive`.
            annotations: Further MCP annotations, such as `openWorldHint`.
            schema: A JSON Schema in place of the annotations. Arguments come as keywords.
            output_schema: A JSON Schema in place of the return annotation.
            concise: Makes the short form of what was returned, and adds `response_format`.
            retry_safe: A retry gets the first result. True knows it by its arguments; or name the
                parameter that holds an idempotency key.
            verify: Takes what was returned and reads the change back. It gives a mapping of
                evidence, or something false if the change is not there.
            timeout: Seconds after which the caller is told `TIMEOUT`.
            long_running: An agent may start it early and run it beside other calls.
            bounded: False if the whole answer matters, so that it is never cut.
            utf16: Count `minLength` and `maxLength` in UTF-16 units.
        """
        if function is None:
            return lambda decorated: self.tool(decorated, **options)
        if not callable(function):
            raise refused(str(function), "it is no function", "Give a name as `name=...`.")
        name = self._prefix + options.get("name", getattr(function, "__name__", ""))
        if name in self._entries:
            raise refused(name, "the name is taken", "Rename one of the two, or give `name=...`.")
        self._entries[name] = define(name, function, options, self.name, self._once)
        self._pipeline.load(self._entries)
        return function

    def error(
        self,
        code: str,
        message: str,
        *,
        fix: str | Sequence[str],
        cause: str = "",
        severity: Severity = "error",
        retryable: bool = False,
    ) -> Callable[..., ToolError]:
        """Declare an error once. What is returned builds it, filling each `{name}` in its texts."""
        if code in self._errors:
            message = f"The error `{code}` is declared twice."
            raise ToolhoneError("INVALID_TOOL", message, "Give each error its own code.")
        declared = self._errors[code] = ToolError(
            message, fix=fix, code=code, cause=cause, severity=severity, retryable=retryable
        )

        def build(**values: Any) -> ToolError:
            # Not `str.format`: a forgotten value or a brace of JSON must not cost the fixes.
            def fill(text: str) -> str:
                return re.sub(r"\{(\w+)\}", lambda slot: str(values.get(slot[1], slot[0])), text)

            return ToolError(
                fill(message),
                fix=[fill(step) for step in declared.fixes],
                code=code,
                cause=fill(cause),
                severity=severity,
                retryable=retryable,
            )

        return build

    @staticmethod
    def page(
        items: Sequence[Any], cursor: str | None = None, limit: int = 20, *, key: str = "items"
    ) -> dict[str, Any]:
        """One page of `items` under `key`, with `total`, and `next_cursor` if there are more."""
        place = re.fullmatch(r"c([0-9]{1,12})", cursor or "c0")
        if not place or int(place[1]) > len(items):
            raise ToolError(
                f"`cursor` was {show(cursor)}, which is no place in this list.",
                fix="Pass the `next_cursor` of the last page, or leave `cursor` out to restart.",
                code="INVALID_PARAMS",
            )
        start = int(place[1])
        end = start + max(limit, 1)
        more = {"next_cursor": f"c{end}"} if end < len(items) else {}
        return {key: list(items[start:end]), "total": len(items), **more}

    @staticmethod
    def progress(done: float, total: float | None = None, message: str | None = None) -> None:
        """From a handler, tell the client how far the call is. A no-op if nobody listens."""
        if hear := progress_listener.get():
            hear(done, total, message)

    @property
    def info(self) -> ServerInfo:
        added = len(self._entries)
        return ServerInfo(self.name, instructions=self.instructions, list_changes=added)

    @property
    def specs(self) -> list[ToolSpec]:
        """The definitions, as `list_tools` gives them."""
        return self._pipeline.specs

    async def list_tools(self) -> Sequence[ToolSpec]:
        return self._pipeline.specs

    async def call(self, name: str, arguments: Mapping[str, Any] | None = None, /) -> ToolResult:
        """Call a tool as a model would. Every failure is a result with `is_error`."""
        return await self._pipeline.call(name, arguments)

    def export(self, surface: Surface) -> Any:
        """The `tools` list for `mcp`, `openai`, `anthropic` or `gemini`, or a `markdown` page."""
        return export(surface, self.name, self.specs, list(self._errors.values()))

    def main(self, args: Sequence[str] | None = None) -> NoReturn:
        """Run as a command line with a subcommand for each tool, and exit."""
        self._commands().main(args)

    def _commands(self) -> "click.Group":
        from toolhone.toolset.commandline import command_group

        return command_group(self.info, self._pipeline)
