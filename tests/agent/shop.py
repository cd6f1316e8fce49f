"""Real tools that remember what happened to them."""

import asyncio

from toolhone import ToolError, Toolset
from toolhone.agent.loop import run_agent
from toolhone.agent.options import RunOptions


class Shop:
    def __init__(self):
        self.happened = []
        self.stock = []
        self.gate = asyncio.Event()
        self.tools = tools = Toolset("shop")

        @tools.tool(effect="read")
        async def look() -> str:
            """List the stock."""
            self.happened.append("look")
            return "stock: " + ",".join(self.stock)

        @tools.tool(effect="write")
        async def add(item: str) -> str:
            """Add an item."""
            self.happened.append(f"add {item}")
            await asyncio.sleep(0.01)
            self.stock.append(item)
            self.happened.append(f"added {item}")
            return f"Added {item}."

        @tools.tool(effect="destructive")
        async def clear() -> str:
            """Empty the stock."""
            self.happened.append("clear")
            return "Cleared."

        @tools.tool(effect="read")
        async def fail(why: str = "") -> str:
            """Fail."""
            raise ToolError("The shop is shut.", fix="Come back tomorrow.")

        @tools.tool(effect="read")
        async def wait() -> str:
            """Wait for the gate."""
            self.happened.append("wait")
            await self.gate.wait()
            return "Through."

        @tools.tool(effect="read")
        async def open_gate() -> str:
            """Open the gate."""
            self.gate.set()
            return "Open."

        @tools.tool(effect="write", long_running=True)
        async def bake() -> str:
            """Bake, which takes long."""
            self.happened.append("bake")
            self.gate.set()
            return "Baked."

    async def run(self, model, log=None, task="Go.", **options):
        return await run_agent(task, model, self.tools, RunOptions(**options), log)


def results(run):
    return [result for event in run.events for result in event.results]


def notes(run):
    return [event.text for event in run.events if event.kind == "note"]


def of_kind(run, kind):
    return [event for event in run.events if event.kind == kind]


def write_skill(folder, name, body, description="Use when testing."):
    path = folder / name / "SKILL.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"---\nname: {name}\ndescription: {description}\n---\n{body}\n", "utf-8")
    return path
