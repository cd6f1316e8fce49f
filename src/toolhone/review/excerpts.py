"""An item as the reviewer reads it, and the place of a quotation in it."""

import re
from typing import Any

from toolhone.core.asking import find_quote
from toolhone.core.findings import Location
from toolhone.core.parameters import properties, required_names
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import listing, shorten
from toolhone.core.tools import ToolSpec, compact_json
from toolhone.review.items import Item

_MOST_SCRIPT = 12_000  # characters
_MOST_OUTPUT_SCHEMA = 600
_SAMPLE_LINES = 6
_CODE_BLOCK = re.compile(r"^```(\w+)[^\n]*\n(.*?)^```", re.DOTALL | re.MULTILINE)
# Blocks of commands and prose hold a skill's steps. Other code in a page is a sample.
_STEPS = ("sh", "bash", "shell", "zsh", "console", "powershell", "text", "markdown", "md", "dot")


def full(item: Item) -> str:
    if isinstance(item.owner, ToolSpec):
        return _tool(item.owner)
    text = item.content
    if item.is_script:
        text = _ends(mask_secrets(text))
    elif not item.is_main:
        text = _CODE_BLOCK.sub(_start_of_sample, text)
    beside = f"; its other files: {listing(item.beside, most=80) or 'none'}" if item.is_main else ""
    return f"=== skill {item.owner.name}, file {item.key}{beside}\n{text.strip()}"


def outline(item: Item, width: int) -> str:
    """One line, to tell a tool or skill from its neighbours."""
    owner = item.owner
    names = f"({', '.join(properties(owner.input_schema))})" if isinstance(owner, ToolSpec) else ""
    return f"- {owner.name}{shorten(names, width)}: {shorten(owner.description, width)}"


def holds(item: Item, quote: str) -> bool:
    if quote.isascii() and len(quote := quote.strip("` ")) < 4:  # a few letters are in any text
        owner = item.owner
        names = properties(owner.input_schema) if isinstance(owner, ToolSpec) else ()
        return bool(quote) and quote in (owner.name, owner.description, *names)
    return bool(find_quote(quote, full(item)) or find_quote(quote, item.content))


def place_of(item: Item, quote: str) -> tuple[Location, tuple[str, ...]]:
    """Where a quotation is, and the parameter that it is from, if any."""
    owner = item.owner
    if not isinstance(owner, ToolSpec):
        path = owner.path if item.is_main else owner.folder / item.key
        return Location(str(path), find_quote(quote, item.content) or 1), ()
    lines = {name: _parameter(owner, name) for name in properties(owner.input_schema)}
    if quote == owner.name:
        return owner.locate(), ()
    if quote not in lines and find_quote(quote, owner.description):
        return owner.locate(("description",)), ()
    for name in [quote] if quote in lines else lines:
        if find_quote(quote, lines[name]):
            return owner.locate(("inputSchema", "properties", name)), (name,)
    return owner.locate(), ()


def _tool(tool: ToolSpec) -> str:
    hints = {key: value for key, value in tool.annotations.items() if key != "title"}
    lines = [f"=== tool {tool.name} {compact_json(hints) if hints else ''}".rstrip()]
    lines.append(re.sub(r"\n\s+", "\n", tool.description.strip()) or "(no description)")
    lines += [_parameter(tool, name) for name in properties(tool.input_schema)]
    usual = ("type", "properties", "required", "title", "$schema", "additionalProperties")
    if rest := {key: value for key, value in tool.input_schema.items() if key not in usual}:
        lines.append(f"also in its schema: {compact_json(rest)}")
    if output := tool.output_schema:
        whole = compact_json(output)
        fields = listing(properties(output), most=20)
        lines.append(f"returns: {whole if len(whole) <= _MOST_OUTPUT_SCHEMA else fields}")
    return "\n".join(lines)


def _parameter(tool: ToolSpec, name: str) -> str:
    written = properties(tool.input_schema)[name]
    schema: dict[str, Any] = dict(written) if isinstance(written, dict) else {"is": written}
    schema.pop("title", None)
    about = " ".join(str(schema.pop("description", "")).split())
    facts = [str(schema.pop("type"))] if "type" in schema else []
    if name in required_names(tool.input_schema):
        facts.append("required")
    if schema:
        facts.append(compact_json(schema))
    return f"* {name} ({', '.join(facts)}) {about}".rstrip()


def _start_of_sample(block: re.Match[str]) -> str:
    lines = block[2].splitlines()
    if block[1].lower() in _STEPS or len(lines) <= 2 * _SAMPLE_LINES:
        return block[0]
    left_out = f"[{len(lines) - _SAMPLE_LINES} lines left out]"
    return "\n".join([f"```{block[1]}", *lines[:_SAMPLE_LINES], left_out, "```"])


def _ends(script: str) -> str:
    """A script's usage is at its start, and its command line at its end."""
    half = _MOST_SCRIPT // 2
    if len(script) <= _MOST_SCRIPT:
        return script
    return f"{script[:half]}\n[the middle is left out]\n{script[-half:]}"
