"""Let the repeats of a write share one run, from any task, thread or event loop."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from dataclasses import dataclass
from time import monotonic
from typing import Any

from toolhone.core.text import shorten
from toolhone.core.tools import ToolResult
from toolhone.toolset.errors import ToolError
from toolhone.toolset.expiring import Expiring
from toolhone.toolset.signature import as_result

KEPT_WRITES = 10_000
KEPT_HOURS = 24
RETRY_MINUTES = 5  # later, the same arguments are as likely a new request


@dataclass
class _Run:
    outcome: Future[Any]
    arguments: str
    writes: int  # of the whole toolset, this one included
    ended: float | None = None


class Once:
    """One for a whole toolset, since any of its writes may undo another."""

    def __init__(self) -> None:
        self._runs: Expiring[_Run] = Expiring(KEPT_WRITES, KEPT_HOURS * 3600)
        self._writes = 0
        self._lock = threading.Lock()

    def count_write(self) -> None:
        with self._lock:
            self._writes += 1

    async def run(
        self,
        tool: str,
        key: str | None,
        arguments: str,
        start: Callable[[], Future[Any]],
        still_holds: Callable[[Any], Awaitable[bool]] | None,
    ) -> Any:
        """The run outlives a caller who gives up, so that a retry finds it.

        With no `key`, a retry looks like a wish to do the same again. `still_holds` tells them
        apart where other writes came between; without it, the caller is asked.
        """
        name = f"{tool} {arguments}" if key is None else f"{tool}={key}"
        with self._lock:
            run = self._runs.get(name)
            if run is None or _has_failed(run.outcome):
                run = self._begin(name, arguments, start)
            in_doubt = key is None and self._may_be_undone(run)
        if run.arguments != arguments:
            raise ToolError(
                f"That key was already used for `{tool}` with other arguments. Nothing was run.",
                fix="Use a new key for a new request, or repeat the first call exactly.",
                code="KEY_REUSED",
            )
        value = await _outcome(run)
        if not in_doubt or (still_holds and await still_holds(value)):
            return value
        with self._lock:
            latest = self._runs.get(name)
            if not still_holds:
                if latest is run:
                    self._runs.drop(name)
                raise _repeated(tool, value)
            run = latest if latest and latest is not run else self._begin(name, arguments, start)
        return await _outcome(run)

    def _begin(self, name: str, arguments: str, start: Callable[[], Future[Any]]) -> _Run:
        self._writes += 1
        run = _Run(start(), arguments, self._writes)
        run.outcome.add_done_callback(lambda _: setattr(run, "ended", monotonic()))
        self._runs.put(name, run)
        return run

    def _may_be_undone(self, run: _Run) -> bool:
        if run.ended is None:
            return False
        return run.writes != self._writes or monotonic() - run.ended > RETRY_MINUTES * 60


async def _outcome(run: _Run) -> Any:
    waiting = asyncio.wrap_future(run.outcome)
    waiting.add_done_callback(_has_failed)  # or asyncio logs a failure that nobody awaited
    return await asyncio.shield(waiting)


def _repeated(tool: str, value: Any) -> ToolError:
    return ToolError(
        f"`{tool}` was already run with these arguments, and answered "
        f"{shorten(as_result(value).text, 300)}. Things may have changed since. "
        "It was not run again.",
        fix=["If this was a retry, it is done.", "To do it once more, make the same call again."],
        code="ALREADY_RUN",
        severity="warning",
        retryable=True,
    )


def _has_failed(run: Future[Any] | asyncio.Future[Any]) -> bool:
    if not run.done():
        return False
    if run.cancelled() or run.exception():
        return True
    return isinstance(run.result(), ToolResult) and run.result().is_error
