"""The tools of one agent. Whatever a model gets wrong comes back as a result it can act on."""

from collections.abc import Sequence

from toolhone.agent.builtins import BuiltIn
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Call
from toolhone.core.text import did_you_mean, listing, shorten
from toolhone.core.tools import ToolCrashError, ToolResult, ToolSource, ToolSpec


class Toolbox:
    def __init__(
        self, source: ToolSource | None, tools: Sequence[ToolSpec], built_in: Sequence[BuiltIn]
    ) -> None:
        self._source = source
        self._added = built_in
        self.offer(tools)

    def offer(self, tools: Sequence[ToolSpec]) -> None:
        """Take these as the source's tools from now on."""
        own = {tool.name for tool in tools}  # a tool of the user's keeps its name
        self._built_in = {tool.spec.name: tool for tool in self._added if tool.spec.name not in own}
        self.specs = [*tools, *(tool.spec for tool in self._built_in.values())]
        self._by_name = {spec.name: spec for spec in self.specs}

    def is_read(self, call: Call) -> bool:
        """A call to no tool changes nothing either."""
        spec = self._by_name.get(call.name)
        return spec is None or spec.effect == "read"

    def starts_early(self, call: Call) -> bool:
        return self.is_read(call) or self._by_name[call.name].long_running

    async def call(self, call: Call) -> ToolResult:
        if call.name not in self._by_name:
            return self._unknown(call.name)
        if isinstance(call.arguments, str):
            return ToolResult.of_error(
                "INVALID_JSON",
                f"The arguments of `{call.name}` were not one complete JSON object: "
                f"{shorten(call.arguments, 200)} Nothing was run. Call again with an object, "
                'as in {"name": "value"}.',
            )
        if built_in := self._built_in.get(call.name):
            return await built_in.call(call.arguments)
        assert self._source, "every other tool was listed by it"
        try:
            return await self._source.call(call.name, call.arguments)
        except ToolhoneError:
            raise
        except Exception as error:  # a user's own ToolSource can raise anything
            message = f"`{call.name}` raised {shorten(repr(error), 300)}."
            raise ToolCrashError("SERVER_ERROR", message, "Return an error result.") from error

    def _unknown(self, name: str) -> ToolResult:
        names = listing(self._by_name, most=20)
        advice = did_you_mean(name, self._by_name) or (
            f" The tools are {names}." if names else " There are no tools; answer in words."
        )
        return ToolResult.of_error("UNKNOWN_TOOL", f"There is no tool `{shorten(name)}`.{advice}")
