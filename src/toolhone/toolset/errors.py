"""A failure that a model can act on."""

import logging
import traceback
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from toolhone.core.aio import first_cause
from toolhone.core.errors import ToolhoneError
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import did_you_mean, listing, printable, shorten
from toolhone.core.tools import ToolResult

ERROR = "toolhone/error"  # a key of a result's `_meta`

Severity = Literal["warning", "error", "fatal"]

_log = logging.getLogger("toolhone")


class ToolError(Exception):
    """Raise this in a tool to answer with `isError`.

    Args:
        message: The state: what went wrong, and what was or was not changed.
        fix: The next step, or several to choose from.
        code: A stable name for this kind of failure.
        cause: Why it happened, where the message does not say.
        severity: `warning` if the task can go on, `fatal` if no other call will help.
        retryable: Whether the very same call may work later.
    """

    def __init__(
        self,
        message: str,
        *,
        fix: str | Sequence[str],
        code: str = "TOOL_ERROR",
        cause: str = "",
        severity: Severity = "error",
        retryable: bool = False,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.fixes = [step for step in ([fix] if isinstance(fix, str) else fix) if step]
        self.code = code
        self.cause = cause
        self.severity = severity
        self.retryable = retryable
        if not self.fixes:
            raise ValueError("A ToolError needs a `fix`: the caller's next step.")


def error_result(error: ToolError) -> ToolResult:
    """The fields go in `_meta`, as clients hold `structuredContent` to the output schema."""
    message, cause = printable(str(error.message)), printable(str(error.cause))
    fixes = [printable(str(fix)) for fix in error.fixes]
    retry = "a retry may help" if error.retryable else "do not repeat the call unchanged"
    lines = [
        message,
        *([f"Cause: {cause}"] if cause else []),
        *(f"Fix: {fix}" for fix in fixes),
        f"[{error.code}, {error.severity}, {retry}]",
    ]
    fields = {
        "code": error.code,
        "message": shorten(message, 2000),
        "cause": shorten(cause, 2000),
        "fixes": fixes,
        "severity": error.severity,
        "retryable": error.retryable,
    }
    return replace(ToolResult.of_error(error.code, "\n".join(lines)), meta={ERROR: fields})


def as_tool_error(raised: BaseException, tool: str, *, writes: bool) -> ToolError:
    """What the caller is told of any exception. Where it was raised goes to the log only."""
    error = first_cause(raised)
    if isinstance(error, ToolError):
        return error
    if isinstance(error, ToolhoneError):
        return ToolError(error.message, fix=error.fix, code=error.code)
    cause = mask_secrets(shorten("".join(traceback.format_exception_only(error)), 300))
    place = traceback.extract_tb(error.__traceback__)[-1:]
    where = "".join(f" at {frame.filename}:{frame.lineno}" for frame in place)
    trace = error if _log.isEnabledFor(logging.DEBUG) else None
    _log.error("%s raised %s%s", tool, printable(cause), where, exc_info=trace)
    return ToolError(
        f"`{tool}` failed on a fault of its own."
        + (" It may have made part of its change." if writes else ""),
        cause=cause,
        fix=("Check what was changed, then try" if writes else "Try")
        + " other arguments or another tool, or tell the user that this tool is failing.",
        code="INTERNAL_ERROR",
    )


def unknown_tool(name: str, known: Sequence[str]) -> ToolError:
    return ToolError(
        f"There is no tool `{shorten(name)}`.{did_you_mean(name, known)}",
        fix=f"Call one of {listing(known, 'or', most=20)}." if known else "Answer without a tool.",
        code="UNKNOWN_TOOL",
    )


def invalid_params(tool: str, problems: Sequence[str]) -> ToolError:
    more = [f"... and {len(problems) - 50:,} more."] if len(problems) > 50 else []
    return ToolError(
        "\n".join([*problems[:50], *more, f"`{tool}` was not run."]),
        fix=f"Correct {'these arguments' if len(problems) > 1 else 'that'} and call again.",
        code="INVALID_PARAMS",
    )
