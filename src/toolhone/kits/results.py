"""Results that carry both a few lines for the model and fields for programs."""

from dataclasses import replace
from typing import Any

from toolhone.core.text import printable
from toolhone.core.tools import ToolResult
from toolhone.toolset.errors import ERROR, ToolError, error_result


def success(lines: list[str], data: dict[str, Any]) -> ToolResult:
    return replace(ToolResult.of_text(printable("\n".join(lines))), data=data)


def failure(error: ToolError, data: dict[str, Any]) -> ToolResult:
    """An error that also says what was done, or lists every problem."""
    result = error_result(error)
    return replace(result, data=data, meta={ERROR: {**result.meta[ERROR], **data}})
