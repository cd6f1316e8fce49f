"""Run the asynchronous core from synchronous code."""

import asyncio
import signal
import threading
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

T = TypeVar("T")

BLOCKED_SECONDS = 1.0

_ENDINGS = [each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP")]
_DEFAULTS = (signal.SIG_DFL, signal.default_int_handler)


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
    """Being told to end cancels the work, so that child servers are stopped."""
    told, heard = False, threading.Event()

    async def until_told() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()

        def cancel() -> None:
            heard.set()
            if task:
                task.cancel()

        def unwind(number: int, _: object) -> None:
            nonlocal told
            if loop.is_closed() or (heard.is_set() and number == signal.SIGINT):
                raise KeyboardInterrupt
            if not told or heard.is_set():
                told = True
                threading.Thread(target=_insist, args=(number, heard), daemon=True).start()
                loop.call_soon_threadsafe(cancel)
            else:  # code that blocks the loop, such as an import, never reaches an `await`
                raise asyncio.CancelledError if asyncio.current_task(loop) else KeyboardInterrupt

        for number in taken:
            signal.signal(number, unwind)
        return await work

    in_main_thread = threading.current_thread() is threading.main_thread()
    before = {number: signal.getsignal(number) for number in _ENDINGS if in_main_thread}
    taken = [number for number, handler in before.items() if handler in _DEFAULTS]
    try:
        result = asyncio.run(until_told())
    except BaseException as error:
        if told:  # whatever broke as it unwound
            raise KeyboardInterrupt from error
        if isinstance(error, BaseExceptionGroup):
            raise first_cause(error) from None
        raise
    finally:
        heard.set()
        for number in taken:
            signal.signal(number, before[number])
    if told:  # the work ended before it heard
        raise KeyboardInterrupt
    return result


def _insist(number: int, heard: threading.Event) -> None:
    """Only a signal to the main thread itself breaks off its system call."""
    while not heard.wait(BLOCKED_SECONDS):
        if hasattr(signal, "pthread_kill"):
            signal.pthread_kill(threading.main_thread().ident or 0, number)
        else:
            signal.raise_signal(number)


def first_cause(error: BaseException) -> BaseException:
    """The error that task groups have wrapped."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error
