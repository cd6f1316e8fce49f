"""Results go to stdout. Progress and errors go to stderr."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from toolhone.core.text import printable

JSON_VERSION = 1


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
def progress(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on a terminal, and nothing elsewhere. Call what it yields with (done, total)."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
