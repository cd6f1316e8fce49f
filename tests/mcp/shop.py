"""A Toolset to serve. The `test_` tools are those that MCP's conformance suite calls."""

import asyncio
import os
import sys
import time
from typing import Literal

from toolhone import ToolError, ToolResult, Toolset

print("Loading the shop.")

tools = Toolset("shop", instructions="Prices are in euros.")
basket = []

TEXT = {"type": "text", "text": "Some text."}
IMAGE = {"type": "image", "mimeType": "image/gif", "data": "R0lGODlhAQABAAAAACw="}
AUDIO = {"type": "audio", "mimeType": "audio/wav", "data": "UklGRgQAAABXQVZF"}
RESOURCE = {
    "type": "resource",
    "resource": {"uri": "test://a", "mimeType": "text/plain", "text": "A"},
}


@tools.tool(effect="read")
def get_price(item: Literal["tea", "rice"]) -> str:
    """Return the price of an item."""
    print("Looking it up.")
    os.write(1, b"And not through sys.stdout.\n")
    if item == "rice":
        raise ToolError("Rice is sold out.", fix="Ask for tea instead.")
    return "3.50"


@tools.tool(effect="write")
async def add_to_basket(code: str, count: int = 1) -> dict:
    """Add a product to the basket, and return the basket."""
    await asyncio.sleep(0.05)
    basket.extend([code] * count)
    return {"basket": basket, "stdin": sys.stdin.read() if code == "stdin" else ""}


for name, content in {
    "test_simple_text": [TEXT],
    "test_image_content": [IMAGE],
    "test_audio_content": [AUDIO],
    "test_embedded_resource": [RESOURCE],
    "test_multiple_content_types": [TEXT, IMAGE, RESOURCE],
}.items():
    tools.tool(
        lambda content=content: ToolResult(content),
        name=name,
        description="Return fixed content.",
        schema={"type": "object"},
        effect="read",
    )


@tools.tool(effect="read")
def test_tool_with_progress() -> str:
    """Report progress, once without any."""
    for done in (0, 50, 50, 100):
        tools.progress(done, 100, "Working")
        time.sleep(0.02)
    return "Done."


@tools.tool
def test_error_handling() -> str:
    """Always fail."""
    raise RuntimeError("This tool intentionally returns an error for testing")


tools.tool(
    lambda **arguments: arguments,
    name="json_schema_2020_12_tool",
    description="Return the arguments.",
    schema={
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "$defs": {"address": {"type": "object", "properties": {"city": {"type": "string"}}}},
        "properties": {"name": {"type": "string"}, "address": {"$ref": "#/$defs/address"}},
        "additionalProperties": False,
    },
)
