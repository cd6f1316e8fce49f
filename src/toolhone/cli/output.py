"""Results go to stdout. Progress and errors go to stderr."""

import json
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from toolhone.core.text import printable

JSON_VERSION = 1
PROGRESS_SECONDS = 10.0


def emit(text: str) -> None:
    """Print a finished report. Its reporter has made users' text safe to show."""
    sys.stdout.write(text if text.endswith("\n") else text + "\n")


def emit_json(document: Mapping[str, Any]) -> None:
    # ASCII, so that it survives any locale. Indenting is slow, and only people need it.
    indent = 2 if sys.stdout.isatty() else None
    emit(json.dumps({"version": JSON_VERSION, **document}, indent=indent))


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def wants_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )


@contextmanager
def _plain_progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """By the clock, so that one long step is not taken for a hang. Short work stays silent."""
    began, ended, counts = time.monotonic(), threading.Event(), [0, 0]

    def report() -> None:
        wait = PROGRESS_SECONDS
        with suppress(OSError, ValueError):  # a closed stderr is no reason to stop the work
            while not ended.wait(wait):
                state = f"{counts[0]:,} of {counts[1]:,}" if counts[1] else "working"
                say(f"{label}: {state}, after {time.monotonic() - began:,.0f} s")
                wait = min(2 * wait, 3 * PROGRESS_SECONDS)

    def advance(done: int, total: int) -> None:
        counts[:] = done, total

    threading.Thread(target=report, daemon=True).start()
    try:
        yield advance
    finally:
        ended.set()


@contextmanager
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and elsewhere a line now and then. Give it (done, total)."""
    if not sys.stderr.isatty():
        with _plain_progress(label) as advance:
            yield advance
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(escape(label), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
