"""A source of tools as an overlay shows it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from toolhone.core.parameters import properties
from toolhone.core.tools import ToolResult, ToolSource, ToolSpec
from toolhone.core.validation import Validator
from toolhone.toolset.arguments import require_arguments, validator_if_usable
from toolhone.toolset.errors import ToolError, error_result, invalid_params, unknown_tool
from toolhone.toolset.overlay.form import ACTION
from toolhone.toolset.overlay.overlay import Overlay


class Overlaid:
    """It enforces what the overlay changes, and passes every other call on as it came."""

    def __init__(self, source: ToolSource, overlay: Overlay) -> None:
        self._source = source
        self._overlay = overlay
        self._shown: dict[str, _Tool] = {}
        self._edited: dict[str, _Tool] = {}  # by original name

    async def list_tools(self) -> Sequence[ToolSpec]:
        specs = await self._source.list_tools()
        shown = self._overlay.rewrite(specs)
        self._shown = {spec.name: _Tool(spec) for spec in shown}
        self._edited = {spec.name: _Tool(self._overlay.edited(spec)) for spec in specs}
        return shown

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        if name not in self._shown:
            return error_result(unknown_tool(name, list(self._shown)))
        tool, original = self._overlay.original_call(name, arguments)
        try:
            self._require(name, tool, dict(arguments))
        except ToolError as error:
            return error_result(error)
        result = await self._source.call(tool, original)
        return self._in_shown_names(result, tool) if result.is_error else result

    def _require(self, name: str, tool: str, given: dict[str, Any]) -> None:
        edit = self._overlay.tools.get(tool, {})
        barred = set(edit.get("parameters", ()))
        if name in self._overlay.merges:
            require_arguments(name, self._shown[name].validator, given)
            if tool not in self._edited:
                actions = ", ".join(self._overlay.merges[name]["actions"])
                raise invalid_params(name, [f"`{ACTION}` must be one of {actions}."])
            barred |= set(self._shown[name].names)
            name = f"{name}({ACTION}={given.pop(ACTION)})"
        elif not edit.keys() & {"parameters", "schema"}:
            return
        # An open schema would let a hidden or an old name through, round the narrowing.
        known = self._edited[tool].names
        strays = [key for key in given if key in barred and key not in known]
        problems = [
            f"`{key}` is not known. It takes {', '.join(known) or 'nothing'}." for key in strays
        ]
        rest = {key: value for key, value in given.items() if key not in strays}
        require_arguments(name, self._edited[tool].validator, rest, also=problems)

    def _in_shown_names(self, result: ToolResult, tool: str) -> ToolResult:
        """The server's advice names things as it knows them."""
        parameters = self._overlay.tools.get(tool, {}).get("parameters", {})

        def rename(found: re.Match[str]) -> str:
            word = found[0].strip("`")
            if word in parameters and "`" in found[0]:
                return found[0].replace(word, str(self._overlay.shown_name(tool, word)[1]))
            if word in self._edited and re.search(r"[`_]", found[0]):  # not a plain word
                return found[0].replace(word, self._overlay.shown_name(word)[0])
            return found[0]

        return replace(
            result,
            content=[
                block
                | {"text": re.sub(r"`[\w.-]+`|(?<![/.-])\b\w+\b(?!\.\w)", rename, block["text"])}
                if isinstance(block.get("text"), str)
                else block
                for block in result.content
            ],
        )


class _Tool:
    def __init__(self, spec: ToolSpec) -> None:
        self._schema = spec.input_schema
        self.names = list(properties(self._schema))

    @cached_property
    def validator(self) -> Validator | None:
        return validator_if_usable(self._schema, "The arguments")
