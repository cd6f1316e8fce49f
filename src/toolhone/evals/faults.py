"""Make chosen calls of any source go wrong."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from toolhone.core.tokens import count_tokens
from toolhone.core.tools import ToolResult, ToolSource, Wrapper
from toolhone.evals.tasks import Fault


class Faulty(Wrapper):
    """An error or a time-out stands in for the call; the other faults follow it."""

    def __init__(self, source: ToolSource, faults: Sequence[Fault]) -> None:
        super().__init__(source)
        self._faults = faults
        self._calls: Counter[str] = Counter()

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        self._calls[name] += 1
        due = (f for f in self._faults if not f.calls or self._calls[name] in f.calls)
        fault = next((fault for fault in due if fault.tool == name), None)
        if fault and fault.kind == "error":
            return ToolResult.of_error("UNAVAILABLE", fault.message or "503 Service Unavailable")
        if fault and fault.kind == "timeout":
            return ToolResult.of_error("TIMEOUT", fault.message or "The request timed out.")
        result = await self._source.call(name, arguments)
        if not fault or result.is_error:
            return result
        return ToolResult.of_text(
            "" if fault.kind == "empty" else _swell(result.text, fault.tokens)
        )


def _swell(text: str, tokens: int) -> str:
    line = (text.strip() or "(no data)") + "\n"
    return line * -(-tokens // count_tokens(line))
