"""The one error that toolhone raises when it cannot do its job."""

from collections.abc import Iterator
from contextlib import contextmanager


class ToolhoneError(Exception):
    """A failure with a stable `code`, a `message` (state and cause) and a `fix` (the next step)."""

    def __init__(self, code: str, message: str, fix: str) -> None:
        super().__init__(code, message, fix)
        self.code = code
        self.message = message
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.message} {self.fix}"

    def to_json(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message, "fix": self.fix}


@contextmanager
def needs_extra(extra: str, purpose: str) -> Iterator[None]:
    """Wrap a late import, so that a missing package names the command that installs it."""
    try:
        yield
    except ImportError as error:
        raise ToolhoneError(
            "MISSING_EXTRA",
            f"{purpose} needs the `{extra}` extra, and `{error.name}` could not be imported.",
            f'In the toolhone checkout, run: pip install ".[{extra}]"',
        ) from error
