"""One call of one tool, with its arguments written as they are in a shell."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from toolhone.core.aio import run_sync
from toolhone.core.documents import depth_exceeds
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import did_you_mean, listing, shorten
from toolhone.core.tools import ToolResult, ToolSpec
from toolhone.mcp.divert import diverted_stdout
from toolhone.sources import Source, open_source

_FORMS = "Write name=VALUE, or name:=JSON for a value that must be read as JSON."


def call(source: Source, name: str, pairs: Sequence[str], overlay: Path | None) -> ToolResult:
    """Nothing is checked or cut on the way, so the result is the source's own."""

    async def once() -> ToolResult:
        async with open_source(source, overlay, isolated=True) as tools:
            listed = {tool.name: tool for tool in await tools.list_tools()}
            if name not in listed:
                raise unknown_tool(name, list(listed), source)
            return await tools.call(name, dict(_read(pair, listed[name]) for pair in pairs))

    with diverted_stdout():
        return run_sync(once())


def unknown_tool(name: str, known: Sequence[str], source: Source) -> ToolhoneError:
    return ToolhoneError(
        "UNKNOWN_TOOL",
        f"{source.label} has no tool `{shorten(name)}`.{did_you_mean(name, known)}",
        f"Name one of {listing(known, 'or', most=30)}." if known else "Check the source.",
    )


def call_line(
    source: Source, tool: ToolSpec, arguments: Mapping[str, Any], overlay: Path | None
) -> str:
    """The shell command that makes this call. The values of secrets are left for the user."""
    options = [f"--overlay={overlay}"] if overlay else []
    pairs = (_write(*pair, tool) for pair in arguments.items())
    return source.command_line("call", tool.name, *pairs, *options)


def _read(pair: str, tool: ToolSpec) -> tuple[str, Any]:
    """The schema decides, so `007` stays text where text is allowed."""
    name, equals, text = pair.partition("=")
    if not equals or not name:
        raise ToolhoneError("USAGE", f"`{shorten(pair)}` is not an argument of the tool.", _FORMS)
    is_json, name = name.endswith(":"), name.removesuffix(":")
    if is_json or not _takes_text(tool, name):
        with suppress(ValueError, RecursionError):
            if not depth_exceeds(value := json.loads(text)):
                json.dumps(value, allow_nan=False)
                return name, value
    if is_json:
        raise ToolhoneError("USAGE", f"The value of `{name}` is not valid JSON.", _FORMS)
    return name, text


def _write(name: str, value: Any, tool: ToolSpec) -> str:
    as_json = json.dumps(value, separators=(",", ":"))
    plain = f"{name}={value if isinstance(value, str) else as_json}"
    is_enough = plain.isprintable() and _read(plain, tool) == (name, value)
    return plain if is_enough else f"{name}:={as_json}"


def _takes_text(tool: ToolSpec, name: str) -> bool:
    return any(
        "string" in parameter.types or isinstance((parameter.schema.get("enum") or [0])[0], str)
        for parameter in tool.parameters()
        if parameter.name == name and isinstance(parameter.schema.get("enum", []), list)
    )
