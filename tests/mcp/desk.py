"""An SDK server that uses all of MCP, in both eras. `modern` refuses the handshake."""

import asyncio
import json
import os
import sys
import threading
import warnings
from pathlib import Path
from typing import Annotated

import mcp_types as types
from mcp.server.mcpserver import Context, Elicit, ListRoots, MCPServer, Resolve, Sample
from pydantic import BaseModel

warnings.simplefilter("ignore")  # roots, sampling and logging are deprecated
server = MCPServer("desk", version="7.7", instructions="Ask first.")
notes = []


class Name(BaseModel):
    name: str


def ask_roots():
    return ListRoots()


def ask_name():
    return Elicit("Who are you?", Name)


def ask_model():
    text = types.TextContent(type="text", text="Say a word.")
    return Sample([types.SamplingMessage(role="user", content=text)], max_tokens=9)


@server.tool()
def survey(
    roots: Annotated[types.ListRootsResult, Resolve(ask_roots)],
    person: Annotated[Name, Resolve(ask_name)],
    sampled: Annotated[types.CreateMessageResult, Resolve(ask_model)],
) -> str:
    return f"{roots.roots[0].uri} {person.name} {sampled.content.text}"


@server.tool()
async def work(ctx: Context, word: str = "Working") -> types.CallToolResult:
    await ctx.info(word)
    await ctx.report_progress(1, 2, word)
    await asyncio.sleep(0.1)
    text = types.TextContent(type="text", text=str(ctx.request_context.meta.get("example.com/a")))
    return types.CallToolResult(content=[text], _meta={"example.com/b": 2})


@server.tool()
async def grow(ctx: Context) -> str:
    server.add_tool(lambda: "new", name="added")
    if ctx.protocol_version < "2026":
        await ctx.session.send_tool_list_changed()
    await ctx.notify_tools_changed()
    return "grown"


@server.tool()
async def wait(path: str, ctx: Context) -> str:
    try:
        await ctx.report_progress(0)
        await asyncio.sleep(600)
    finally:
        Path(path).write_text("cancelled")
    return ""


@server.tool()
def note(text: str) -> str:
    notes.append(text)
    return f"{os.getpid()} {' '.join(notes)}"


@server.resource("note://today")
def today() -> str:
    return "Tea."


@server.prompt()
def greet(name: str) -> str:
    return f"Greet {name}."


@server.completion()
async def complete(ref, argument, context):
    return types.Completion(values=[f"{argument.value}da"])


def refuse_handshake():
    """The SDK has no such mode, so stdin is filtered."""
    real, (read, write) = os.fdopen(os.dup(0)), os.pipe()
    out = os.dup(1)
    os.dup2(read, 0)

    def copy():
        with os.fdopen(write, "w") as onward:
            for line in real:
                if (asked := json.loads(line)).get("method") != "initialize":
                    print(line, end="", file=onward, flush=True)
                    continue
                error = {"code": -32601, "message": "Method not found"}
                reply = {"jsonrpc": "2.0", "id": asked["id"], "error": error}
                os.write(out, json.dumps(reply).encode() + b"\n")

    threading.Thread(target=copy, daemon=True).start()


if __name__ == "__main__":
    if "modern" in sys.argv:
        refuse_handshake()
    server.run()
