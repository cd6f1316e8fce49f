"""When each call of one step runs.

Reads and long-running calls start while the model is still writing, side by side. Any other call
waits for the whole reply and for the reads before it, and what comes after it waits for it. So
the results are those of running the calls in the order written.
"""

import asyncio
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolhone.agent.toolbox import Toolbox
from toolhone.core.events import Call, Image, Result
from toolhone.core.tools import ToolCrashError, ToolResult

CRASHED = "TOOL_CRASHED"  # the code of a call during which the tool hung or ended its server


@dataclass
class _Running:
    call: Call
    task: asyncio.Task[tuple[ToolResult, float]]
    began: float


class Batch:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox
        self._running: list[_Running] = []
        self._held = False
        self.started: list[Call] = []  # always a prefix of the reply's calls

    def offer(self, call: Call) -> None:
        """Start a call that is complete in the stream, if it may start."""
        self._held = self._held or not self._toolbox.starts_early(call)
        if not self._held:
            self._start(call)

    @property
    def may_have_written(self) -> bool:
        return not all(map(self._toolbox.is_read, self.started))

    async def finish(self, calls: Sequence[Call], record: Callable[[Result, float], None]) -> None:
        """Run the rest of the reply's calls, and record each result as it comes."""
        for call in calls[len(self.started) :]:
            if self._toolbox.starts_early(call):
                self._start(call)
                continue
            await self._wait(self._toolbox.is_read, record)
            self._start(call)
            await self._wait(lambda other: not self._toolbox.starts_early(other), record)
        await self._wait(lambda _: True, record)

    async def cancel(self, record: Callable[[Result, float], None]) -> None:
        """End what still runs. A call that had finished keeps its true result."""
        running, self._running = self._running, []
        for one in running:
            one.task.cancel()
        ends = await asyncio.gather(*(one.task for one in running), return_exceptions=True)
        for one, end in zip(running, ends, strict=True):
            if isinstance(end, BaseException):
                end = _cut_off(end), time.perf_counter() - one.began
            result, seconds = end
            record(_as_block(one.call, result), seconds)

    def _start(self, call: Call) -> None:
        began = time.perf_counter()

        async def run() -> tuple[ToolResult, float]:
            return await self._toolbox.call(call), time.perf_counter() - began

        self.started.append(call)
        self._running.append(_Running(call, asyncio.create_task(run()), began))

    async def _wait(
        self, matters: Callable[[Call], bool], record: Callable[[Result, float], None]
    ) -> None:
        while any(matters(one.call) for one in self._running):
            tasks = [one.task for one in self._running]
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            for one in [one for one in self._running if one.task.done()]:
                result, seconds = one.task.result()  # raises if the source itself is broken
                self._running.remove(one)
                record(_as_block(one.call, result), seconds)


def _cut_off(cause: BaseException) -> ToolResult:
    if isinstance(cause, ToolCrashError):
        return ToolResult.of_error(CRASHED, cause.message)
    return ToolResult.of_error(
        "CANCELLED", "The run ended during this call, so it may or may not have taken effect."
    )


def _as_block(call: Call, result: ToolResult) -> Result:
    images = [
        Image(str(block.get("mimeType") or "image/png"), block["data"])
        for block in result.content
        if block.get("type") == "image" and isinstance(block.get("data"), str)
    ]
    return Result(call.id, call.name, result.text, result.is_error, result.code, images)
