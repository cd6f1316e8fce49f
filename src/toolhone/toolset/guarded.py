"""Give any source of tools what a Toolset has: validation, bounded results, useful errors."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from toolhone.core.tools import ToolResult, ToolSource, ToolSpec, Wrapper
from toolhone.toolset.arguments import validator_if_usable
from toolhone.toolset.errors import ERROR, ToolError, error_result
from toolhone.toolset.overflow import MAX_TOKENS
from toolhone.toolset.pipeline import Pipeline, ToolEntry

# The frames of Python, then of JavaScript, Java and .NET. The exception's own line stays.
_FRAMES = re.compile(
    r"Traceback \(most recent call last\):\n(?:[ \t].*\n)*"
    r"|^[ \t]+at .*(?::\d+\)?|:line \d+|\(<anonymous>\)|\(Native Method\))$\n?",
    re.MULTILINE,
)
_PASSING = re.compile(
    r"(?i)\b(?:429|50[234]|timed? ?out|rate.?limit\w*|temporar\w+|try again|unavailable"
    r"|ECONN\w+|ETIMEDOUT)\b"
)
_UNKNOWN = ("UNKNOWN_TOOL", "UPSTREAM_ERROR", "PROTOCOL_ERROR")


class Guarded(Wrapper):
    """A source's tools behind the pipeline. A dead source gives error results too.

    With `unlisted`, the source is also asked for a name that it does not list, as servers keep
    old names working.
    """

    def __init__(
        self, source: ToolSource, *, max_tokens: int | None = MAX_TOKENS, unlisted: bool = False
    ) -> None:
        super().__init__(source)
        self._unlisted = unlisted
        self._pipeline = Pipeline(max_tokens)
        self._listed: Sequence[ToolSpec] | None = None

    async def list_tools(self) -> Sequence[ToolSpec]:
        specs = list(await self._source.list_tools())
        if specs != self._listed:
            self._listed = specs
            self._pipeline.load({spec.name: self._entry(spec) for spec in specs})
        return self._pipeline.specs

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        if name not in self._pipeline:  # servers add tools without saying so
            await self.list_tools()
        if self._unlisted and name not in self._pipeline:
            result = await self._pipeline.run(self._entry(ToolSpec({"name": name})), arguments)
            if result.code not in _UNKNOWN:
                return result
        return await self._pipeline.call(name, arguments)

    def _entry(self, spec: ToolSpec) -> ToolEntry:
        validator = validator_if_usable(spec.input_schema, "The arguments")
        return ToolEntry(spec, validator, partial(self._forward, spec))

    async def _forward(self, spec: ToolSpec, arguments: dict[str, Any]) -> ToolResult:
        result = await self._source.call(spec.name, arguments)
        if not result.is_error or ERROR in result.meta:
            return result
        explained = error_result(_explain(result, spec, arguments))
        media = [block for block in result.content if block.get("type") != "text"]
        return replace(
            explained,
            content=[*explained.content, *media],
            data=result.data,
            meta={**result.meta, **explained.meta},
        )


def _explain(result: ToolResult, spec: ToolSpec, arguments: dict[str, Any]) -> ToolError:
    """Keep the server's words, and add what can be known from outside."""
    said = _FRAMES.sub("", result.text).strip()
    named = [
        name
        for name, value in arguments.items()
        if isinstance(value, str) and len(value) > 2 and value in said
    ]
    passing = not named and _PASSING.search(said[:2000]) is not None
    if named:
        fix = f"Check the value of `{max(named, key=lambda n: len(arguments[n]))}`, which the "
        fix += "error names, and call again with one that exists and is allowed."
    elif passing:
        fix = "Wait and call again. If it still fails, tell the user."
    else:
        fix = "Change the arguments or use another tool. If neither helps, tell the user."
    caution = [] if spec.effect == "read" else ["Check what was changed before you repeat a write."]
    return ToolError(
        f"`{spec.name}` failed: {said}" if said else f"`{spec.name}` failed and gave no reason.",
        fix=[fix, *caution],
        code=result.code or "UPSTREAM_ERROR",
        retryable=passing,
    )
