"""Let the repeats of a write share one run, from any task, thread or event loop."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from toolhone.core.tools import ToolResult
from toolhone.toolset.expiring import Expiring

KEPT_WRITES = 10_000
KEPT_HOURS = 24


class Once:
    def __init__(self) -> None:
        self._runs: Expiring[Future[Any]] = Expiring(KEPT_WRITES, KEPT_HOURS * 3600)
        self._lock = threading.Lock()

    async def run(self, key: str, start: Callable[[], Future[Any]]) -> Any:
        """The run outlives a caller who gives up, so that a retry finds it."""
        with self._lock:
            shared = self._runs.get(key)
            if shared is None or _has_failed(shared):
                self._runs.put(key, shared := start())
        waiting = asyncio.wrap_future(shared)
        waiting.add_done_callback(_has_failed)  # or asyncio logs a failure that nobody awaited
        return await asyncio.shield(waiting)


def _has_failed(run: Future[Any] | asyncio.Future[Any]) -> bool:
    if not run.done():
        return False
    if run.cancelled() or run.exception():
        return True
    return isinstance(run.result(), ToolResult) and run.result().is_error
