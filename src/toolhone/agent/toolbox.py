"""The tools of one agent. Whatever a model gets wrong comes back as a result it can act on."""

from collections.abc import Sequence

from toolhone.agent.builtins import BuiltIn
from toolhone.agent.person import User
from toolhone.core.events import Call
from toolhone.core.text import did_you_mean, listing, shorten
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec


class Toolbox:
    def __init__(
        self,
        source: ToolSource | None,
        tools: Sequence[ToolSpec],
        built_in: Sequence[BuiltIn],
        approver: User | None,
    ) -> None:
        self._source = source
        self._approver = approver
        own = {tool.name for tool in tools}  # a tool of the user's keeps its name
        self._built_in = {tool.spec.name: tool for tool in built_in if tool.spec.name not in own}
        self.specs = [*tools, *(tool.spec for tool in self._built_in.values())]
        self._by_name = {spec.name: spec for spec in self.specs}

    def is_read(self, call: Call) -> bool:
        """A call to no tool changes nothing either."""
        spec = self._by_name.get(call.name)
        return spec is None or spec.effect == "read"

    def starts_early(self, call: Call) -> bool:
        if self.is_read(call):
            return True
        return self._by_name[call.name].long_running and not self._needs_approval(call)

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
        approver = self._approver if self._needs_approval(call) else None
        if approver and (objection := await approver.objection_to(call)):
            return objection
        assert self._source, "every other tool was listed by it"
        return await self._source.call(call.name, call.arguments)

    def _needs_approval(self, call: Call) -> bool:
        return bool(self._approver) and self._by_name[call.name].effect == "destructive"

    def _unknown(self, name: str) -> ToolResult:
        names = listing(self._by_name, most=20)
        advice = did_you_mean(name, self._by_name) or (
            f" The tools are {names}." if names else " There are no tools; answer in words."
        )
        return ToolResult.of_error("UNKNOWN_TOOL", f"There is no tool `{shorten(name)}`.{advice}")
