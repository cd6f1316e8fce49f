"""Run the asynchronous core from synchronous code."""

import asyncio
import signal
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGTERM", "SIGHUP")]


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    """Run `work` to its end, also where a loop is running already (a notebook, an async test)."""
    if _loop_is_running():
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(_run, work).result()
    return _run(work)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _run(work: Coroutine[Any, Any, T]) -> T:
    terminated = False

    async def until_terminated() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()

        def unwind(*_: object) -> None:
            nonlocal terminated
            terminated = True
            if task and not loop.is_closed():
                loop.call_soon_threadsafe(task.cancel)

        # Being told to end unwinds as Ctrl-C does, so that child servers are stopped.
        for number in taken:
            signal.signal(number, unwind)
        return await work

    in_main_thread = threading.current_thread() is threading.main_thread()
    taken = [n for n in _ENDINGS if in_main_thread and signal.getsignal(n) is signal.SIG_DFL]
    try:
        return asyncio.run(until_terminated())
    except asyncio.CancelledError:
        if terminated:
            raise KeyboardInterrupt from None
        raise
    except BaseExceptionGroup as group:
        raise first_cause(group) from None
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def first_cause(error: BaseException) -> BaseException:
    """The error that task groups have wrapped."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
