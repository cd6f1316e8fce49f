"""Run blocking functions off the loop.

The pools of asyncio and anyio are joined at exit, so one stuck handler would keep a server alive
after its client has gone. These threads are daemons.
"""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any

MAX_THREADS = 64

_jobs: SimpleQueue[tuple[Future[Any], contextvars.Context, Callable[[], Any]]] = SimpleQueue()
_idle = threading.Semaphore(0)
_unstarted = threading.Semaphore(MAX_THREADS)


def in_thread(work: Callable[[], Any]) -> asyncio.Future[Any]:
    """Cancelling the future drops work that has not begun, and abandons work that has."""
    return asyncio.wrap_future(submit(work))


def submit(work: Callable[[], Any]) -> Future[Any]:
    outcome: Future[Any] = Future()
    _jobs.put((outcome, contextvars.copy_context(), work))
    if not _idle.acquire(blocking=False) and _unstarted.acquire(blocking=False):
        threading.Thread(target=_serve, name="toolhone-tool", daemon=True).start()
    return outcome


def _serve() -> None:
    while True:
        _run(*_jobs.get())
        _idle.release()


def _run(outcome: Future[Any], context: contextvars.Context, work: Callable[[], Any]) -> None:
    if not outcome.set_running_or_notify_cancel():
        return
    try:
        outcome.set_result(context.run(work))
    except (StopIteration, GeneratorExit, KeyboardInterrupt) as error:
        # The loop would take these for its own signals. A real Ctrl-C never reaches this thread.
        outcome.set_exception(RuntimeError(repr(error)).with_traceback(error.__traceback__))
    except BaseException as error:
        outcome.set_exception(error)
