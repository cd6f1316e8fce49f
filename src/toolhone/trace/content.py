"""The pieces that transcript formats share: text, arguments, content blocks, usage and tools."""

import re
from typing import Any

import msgspec

from toolhone.core.documents import Document
from toolhone.core.events import Block, Call, Event, Text, Thinking, Usage
from toolhone.core.toollists import tools_in
from toolhone.core.tools import compact_json
from toolhone.trace.logfile import LogFile, parse
from toolhone.trace.recorder import Agent

_MEDIA = re.compile("image|audio|video|document|file")
_TOOLISH = re.compile("(?i)tool|call")
_EXIT_CODE = re.compile(r"(?i)(?:Process exited with code|Exit code:?) (-?\d+)")


class ContentPart(msgspec.Struct, gc=False):
    """A content block, as Anthropic writes one. OpenAI's and Inspect's are subsets."""

    type: str = "text"
    text: str | None = None
    thinking: str | None = None
    reasoning: str | None = None
    id: str | None = None
    name: str | None = None
    input: Any = None
    tool_use_id: str | None = None
    content: Any = None
    is_error: bool | None = None
    server_name: str | None = None

    def block(self) -> Block | None:
        """A result gives none, as it is an event of its own."""
        if self.type.endswith("tool_use"):
            return call_of(self.id, self.name, self.input)
        if thought := self.thinking or self.reasoning:
            return Thinking(thought)
        if self.text:
            return Text(self.text)
        return Text(f"[{self.type}]") if _MEDIA.search(self.type) and not self.tool_use_id else None


class AnthropicUsage(msgspec.Struct, gc=False):
    input_tokens: int | None = None
    output_tokens: int | None = None
    cache_read_input_tokens: int | None = None
    cache_creation_input_tokens: int | None = None

    def plain(self) -> Usage:
        return Usage(
            self.input_tokens or 0,
            self.output_tokens or 0,
            self.cache_read_input_tokens or 0,
            self.cache_creation_input_tokens or 0,
        )


def parts_of(content: str | list[ContentPart] | None) -> list[ContentPart]:
    return [ContentPart(text=content)] if isinstance(content, str) else content or []


def blocks_of(parts: list[ContentPart], file: LogFile) -> list[Block]:
    blocks = []
    for part in parts:
        if block := part.block():
            blocks.append(block)
        elif not part.type.endswith("tool_result") and _TOOLISH.search(part.type):
            file.skip({"type": part.type})
    return blocks


def answer_all(agent: Agent, parts: list[ContentPart], time: float | None = None) -> list[Event]:
    """Record the results. A tool that the provider runs reports its failure inside the content."""
    return [
        agent.answer(
            part.tool_use_id or "",
            text_of(part.content),
            bool(part.is_error)
            or (isinstance(part.content, dict) and "error_code" in part.content),
            time,
        )
        for part in parts
        if part.type.endswith("tool_result")
    ]


def text_of(content: Any) -> str:
    """What a model would read. Images and the like are named, so that they do not count as text."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(map(text_of, content))
    if isinstance(content, dict):
        if isinstance(content.get("text"), str):
            return str(content["text"])
        if _MEDIA.search(str(content.get("type"))):
            return f"[{content['type']}]"
    return "" if content is None else compact_json(content)


def exit_code_in(header: str) -> int:
    found = _EXIT_CODE.search(header)
    return int(found[1][:9]) if found else 0


def with_exit_code(code: Any, output: str) -> tuple[str, bool]:
    """A command's result and whether it failed, from a log that keeps the exit code apart."""
    return (output, False) if code in (None, 0, "0") else (f"Exit code: {code}\n{output}", True)


def call_of(call_id: str | None, name: str | None, arguments: Any) -> Call:
    if isinstance(arguments, str) and (parsed := parse(arguments, dict)) is not None:
        arguments = parsed
    if not isinstance(arguments, dict):
        arguments = text_of(arguments) or {}
    return Call(call_id or "", name or "(no name)", arguments)


def usage_with_cache(all_input: int, output: int, cached: int) -> Usage:
    """Usage from a format whose input count includes what was read from the cache."""
    return Usage(max(all_input - cached, 0), output, cached)


def definitions_of(tools: Any) -> list[dict[str, Any]]:
    """A request's tools in MCP's form."""
    if not isinstance(tools, list):
        return []
    return [tool.definition for tool in tools_in(Document("", {"tools": tools}, lambda _: 0))]
