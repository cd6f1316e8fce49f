"""What a function returned, as a tool's result."""

import json
from dataclasses import replace
from typing import Any

from toolhone.core.tools import ToolResult, compact_json
from toolhone.toolset.signature import to_json_data


def as_result(value: Any, evidence: dict[str, Any] | None = None) -> ToolResult:
    """Text stays text. Anything else is JSON, and an object in the structured form."""
    if isinstance(value, ToolResult):
        built: ToolResult = replace(value, data=to_json_data(value.data))
        if not evidence:
            return built
        proof = as_result(evidence)
        content = [*built.content, *proof.content]
        return replace(built, content=content, data=(built.data or {}) | proof.data)
    data = value if type(value) is str else to_json_data(value)
    if evidence:
        data = ({} if data is None else _as_object(data)) | to_json_data(evidence)
    if isinstance(data, str):
        return ToolResult.of_text(_encodable(data))
    text = compact_json(data)
    if (clean := _encodable(text)) != text:
        text, data = clean, json.loads(clean)
    return ToolResult.of_text(text, data=_as_object(data))


def _as_object(data: Any) -> dict[str, Any]:
    return data if isinstance(data, dict) else {"result": data}


def _encodable(text: str) -> str:
    """A lone surrogate, as in an undecodable file name, could not be sent."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()
