"""Keep what other code prints out of our own output."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout


@contextmanager
def diverted_stdout() -> Iterator[int]:
    """Send stdout to stderr, for child processes too. Yields a descriptor of the real stdout."""
    sys.stdout.flush()
    real = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield real
    finally:
        sys.stdout.flush()
        os.dup2(real, 1)
        os.close(real)


@contextmanager
def diverted_stdin() -> Iterator[int]:
    """Make stdin empty. Yields a descriptor of the real one, which a thread may go on reading."""
    real, empty = os.dup(0), os.open(os.devnull, os.O_RDONLY)
    os.dup2(empty, 0)
    os.close(empty)
    try:
        yield real
    finally:
        os.dup2(real, 0)
