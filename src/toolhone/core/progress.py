"""Where the progress of the current call goes, past any wrappers of its source."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[float, float | None, str | None], None]  # done, total, message

listener: ContextVar[Listener | None] = ContextVar("listener", default=None)
"""A server sets it for a client that asks. It may be called from any thread."""
