"""Whether a result reads as an error. Many tools fail without setting the flag."""

import json
import re
from typing import Any

from toolhone.core.words import words

_OPENING = re.compile(
    r"(?i)\W{0,4}(?:(?:mcp |api |http |tool |(?!no )[a-z]+ (?=error:))?(?:error|err|fatal)"
    r"(?:\s*[:：\]!-]|$| \d{3}\b| (?:while|during|occurred)\b| (?:\w+ing|in|code)\b.*:)"
    r"|[\w.]*(?:Error|Exception)\b\s*[:(]|exception\b\s*:|an? (?:\w+ )?error (?:has )?occurred"
    r"|traceback \(most recent|(?:[a-z]+ ){0,2}failed(?: to\b|:| with\b|\.?$)"
    r"|(?:unable to|could not|couldn't|cannot) (?!find any)"
    r"|something went wrong|(?:permission|access) denied|unauthori[sz]ed\b|(?-i:E[A-Z]{4,9}:)"
    r"|(?:http )?[45]\d\d:? (?:not found|bad request|forbidden|internal)"
    r"|[\u4e00-\u9fff]{0,10}(?:错误|錯誤|失败|失敗|出错|出錯|异常|異常)\s*(?:[:：,，。!！]|$))"
)
_ENVELOPE = frozenset({
    "error", "errors", "status", "state", "success", "ok", "code", "message", "detail", "details",
    "reason", "type", "hint",
})  # fmt: skip
_FAILED = ("error", "fail", "failed", "not_found", 400, 404, 422, 500)
_LONGEST_OBJECT = 4_000  # characters; anything longer is data


def reads_as_error(text: str) -> bool:
    """By how it opens, or as a JSON object by its fields."""
    text = text.lstrip()
    if not text.startswith("{"):
        return _OPENING.match(text[:200].rstrip()) is not None
    try:
        return len(text) <= _LONGEST_OBJECT and _is_error_object(json.loads(text))
    except (ValueError, RecursionError):
        return False


def is_record(data: dict[str, Any]) -> bool:
    """Whether it holds more than an outcome, as the record of a job that failed does."""
    own = [key for key, value in data.items() if value and not _ENVELOPE & set(words(key))]
    has_id = any(words(key)[-1:] == ["id"] for key in data)
    return len(data) > 4 or has_id or bool(own and {"status", "state"} & {*data})


def _is_error_object(data: dict[str, Any]) -> bool:
    fields = {key.lower().replace("_", ""): value for key, value in data.items()}
    return (
        any(fields.get(key) for key in ("error", "errors", "errormessage", "iserror", "exception"))
        or any(fields.get(key) is False for key in ("success", "ok"))
        or fields.get("status", fields.get("statuscode")) in _FAILED
    )
