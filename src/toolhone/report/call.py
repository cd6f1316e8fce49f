"""One call's result."""

from typing import Any

from toolhone.core.text import plural, printable
from toolhone.core.tokens import TOKENIZER, count_tokens
from toolhone.core.tools import ToolResult, compact_json


def call_text(result: ToolResult) -> str:
    facts = [f"{plural(count_tokens(result.text), 'token')} ({TOKENIZER})"]
    if result.data is not None and (data := compact_json(result.data)) != result.text:
        facts.append(f"its structured form has {count_tokens(data):,} (--format json shows it)")
    outcome = "error" if result.is_error else "ok"
    shown = printable(result.text.replace("\r\n", "\n")).removesuffix("\n")
    return f"{shown}\n\n{outcome}: {'; '.join(facts)}"


def call_json(result: ToolResult) -> dict[str, Any]:
    return {
        "is_error": result.is_error,
        "text": result.text,
        "tokens": count_tokens(result.text),
        "content": list(result.content),
        "data": result.data,
        "meta": dict(result.meta),
    }
