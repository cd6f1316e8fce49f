"""Cut a result that is over budget, and keep the rest for a handle to read."""

import hashlib
import secrets
from dataclasses import dataclass, replace
from typing import Any

from toolhone.core.parameters import Schema
from toolhone.core.text import show
from toolhone.core.tokens import count_tokens, fitting_length
from toolhone.core.tools import ToolResult, ToolSpec, compact_json
from toolhone.toolset.arguments import validator_if_usable
from toolhone.toolset.errors import ERROR, ToolError, error_result
from toolhone.toolset.expiring import Expiring
from toolhone.toolset.shrink import binary_around, binary_in, shrink, without

MAX_TOKENS = 25_000
LEAST_TOKENS = 500  # room for a notice and something to read
KEPT_CHARACTERS = 64_000_000
KEPT_MINUTES = 30

# Keys of `_meta`: on a result that was cut, and on the tool that reads the rest.
REST = "toolhone/rest"
READER = "toolhone/readsRest"

_NOTICE_TOKENS = 150
_LEAST_SIZE = 1000  # what an entry counts as, so that their number is capped too


@dataclass(frozen=True)
class _Kept:
    text: str
    full_length: int


class Overflow:
    def __init__(self, max_tokens: int) -> None:
        self.reader = "read_result"  # the name that notices give
        self._max_tokens = max_tokens
        self._kept: Expiring[_Kept] = Expiring(KEPT_CHARACTERS, KEPT_MINUTES * 60)
        self._salt = secrets.token_bytes(16)

    def reader_spec(self) -> ToolSpec:
        handle = {"type": "string", "description": "The handle that the cut result gave."}
        offset = {"type": "integer", "minimum": 0, "description": "The offset that it gave."}
        return ToolSpec({
            "name": self.reader,
            "description": "Read the next part of a tool result that was cut. "
            "Use only when a result gives a handle and an offset.",
            "inputSchema": {
                "type": "object",
                "properties": {"handle": handle, "offset": offset | {"default": 0}},
                "required": ["handle"],
                "additionalProperties": False,
            },
            "annotations": {"readOnlyHint": True, "destructiveHint": False},
            "_meta": {READER: True},
        })  # fmt: skip

    def holds(self, handle: str) -> bool:
        return self._kept.get(handle) is not None

    def read(self, handle: str, offset: int) -> ToolResult:
        kept = self._kept.get(handle)
        if kept is None:
            raise ToolError(
                f"No result is kept under the handle {show(handle)}.",
                cause=f"It is mistyped or has expired; a handle lasts {KEPT_MINUTES} minutes.",
                fix="Call the tool that gave the result again, and use the handle that it gives.",
                code="UNKNOWN_HANDLE",
            )
        if offset > len(kept.text):
            raise ToolError(
                f"`offset` was {offset:,}, but the result ends at {len(kept.text):,}.",
                fix="Call again with the offset that the last part gave.",
                code="INVALID_PARAMS",
            )
        self._keep(handle, kept)  # a result that is being read must not expire
        return self._page(handle, kept, offset, self._max_tokens, asked=True)

    def bound(self, result: ToolResult, spec: ToolSpec) -> ToolResult:
        """`result` itself if it fits. Otherwise its start, and how to read on."""
        text = result.text
        as_json = "" if result.data is None else compact_json(result.data)
        if self._fits(text) and (as_json == text or self._fits(as_json)):
            return result
        # Binary data is of no use in part, so it is neither counted nor cut.
        binary = binary_in(result.data)
        words, data_words = without(text, binary), without(as_json, binary)
        if binary and self._fits(words) and self._fits(data_words):
            return result
        # Some clients show a model both forms, so they share the budget.
        share = self._max_tokens // 2 if as_json else self._max_tokens
        is_short = fitting_length(words, share - _NOTICE_TOKENS) == len(words)
        cut = result if is_short else self._cut_text(result, text, share)
        if fitting_length(data_words, share) == len(data_words):
            return cut
        handle, kept = self._store(as_json)
        notice = self._notice(handle, kept, 0, "the structured form is cut")
        if cut is result:  # only the data is large
            meta = {**result.meta, **_rest(handle, kept, 0)}
            cut = replace(result, content=[*result.content, _text_block(notice)], meta=meta)
        data = self._cut_data(result.data, spec.output_schema, notice, share, binary)
        if data is not None or result.is_error or not spec.output_schema:
            return replace(cut, data=data)
        refusal = error_result(
            ToolError(
                "The call worked, but its result is too large, and its output schema does not "
                "allow a part that says so.",
                fix=f"Ask for less, with a filter or a limit, or read on with `{self.reader}` as "
                "told above. Do not repeat a write.",
                code="RESULT_TOO_LARGE",
                severity="warning",
            )
        )
        return replace(
            refusal, content=[*cut.content, *refusal.content], meta={**cut.meta, **refusal.meta}
        )

    def _fits(self, text: str) -> bool:
        # A token is at least one byte, so most results need no counting.
        if len(text) * (1 if text.isascii() else 4) <= self._max_tokens:
            return True
        return fitting_length(text, self._max_tokens) == len(text)

    def _cut_text(self, result: ToolResult, text: str, tokens: int) -> ToolResult:
        # An error ends with its fixes, and they must not be what is cut.
        fixes = [_text_block(f"Fix: {fix}") for fix in result.meta.get(ERROR, {}).get("fixes", ())]
        room = tokens - count_tokens(ToolResult(fixes).text)
        page = self._page(*self._store(text), 0, room)
        media = [block for block in result.content if not _is_text(block)]
        return replace(
            result, content=[*page.content, *fixes, *media], meta={**result.meta, **page.meta}
        )

    def _cut_data(
        self, data: Any, schema: Schema | None, notice: str, tokens: int, binary: set[str]
    ) -> Any:
        """A start of `data` that is valid and says that it was cut, or None if there is none."""
        validator = validator_if_usable(schema, "The result")
        room = fitting_length(without(compact_json(data), binary), tokens - _NOTICE_TOKENS)
        for _ in range(6):
            start = shrink(data, room, binary)
            labelled = [{**start, "_truncated": notice}] if isinstance(start, dict) else []
            for form in (*labelled, shrink(data, room, binary, notice)):
                shown = without(compact_json(form), binary)
                valid = validator is None or validator.accepts(form)
                if valid and compact_json(notice)[1:-1] in shown and count_tokens(shown) <= tokens:
                    return form
            room //= 2
        return None

    def _store(self, text: str) -> tuple[str, _Kept]:
        # One text has one handle, so a repeated read answers the same and is kept once.
        content = text.encode("utf-8", "surrogatepass")
        handle = "r" + hashlib.blake2b(content, digest_size=6, key=self._salt).hexdigest()
        kept = _Kept(text[:KEPT_CHARACTERS], len(text))
        self._keep(handle, kept)
        return handle, kept

    def _keep(self, handle: str, kept: _Kept) -> None:
        self._kept.put(handle, kept, max(len(kept.text), _LEAST_SIZE))

    def _page(
        self, handle: str, kept: _Kept, start: int, tokens: int, *, asked: bool = False
    ) -> ToolResult:
        ahead = kept.text[start : start + tokens * 16]
        end = start + fitting_length(ahead, max(tokens - _NOTICE_TOKENS, 16))
        ahead_is = ""
        if span := binary_around(kept.text, start, end):  # it comes whole, and only when asked for
            end = span[1] if asked and span[0] == start else span[0]
            if end == span[0]:
                ahead_is = f" [Next come {span[1] - span[0]:,} characters of base64, in one part.]"
        shown = f"this part is {start:,} to {end:,}"
        parts = (kept.text[start:end], self._notice(handle, kept, end, shown) + ahead_is)
        return ToolResult([_text_block(part) for part in parts], meta=_rest(handle, kept, end))

    def _notice(self, handle: str, kept: _Kept, end: int, shown: str) -> str:
        size = f"{kept.full_length:,} characters"
        if end == kept.full_length:
            return f"[End of the result, which has {size}.]"
        if end == len(kept.text):
            return f"[Only the first {end:,} of {size} were kept. Narrow the request for the rest.]"
        sample = kept.text[:20_000]
        tokens = count_tokens(sample) * kept.full_length // len(sample)
        return (
            f"[Truncated: the whole result has {size}, about {tokens:,} tokens, and {shown}. "
            f"Narrow the request, or call {self.reader} with "
            f"{compact_json({'handle': handle, 'offset': end})} to read on.]"
        )


def _rest(handle: str, kept: _Kept, end: int) -> dict[str, Any]:
    offset = end if end < len(kept.text) else None
    return {REST: {"handle": handle, "offset": offset, "characters": kept.full_length}}


def _text_block(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _is_text(block: dict[str, Any]) -> bool:
    resource = block.get("resource")
    return block.get("type") == "resource_link" or "text" in (
        resource if isinstance(resource, dict) else block
    )
