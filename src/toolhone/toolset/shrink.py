"""Make JSON data smaller while it keeps its shape, and its binary values whole."""

import re
from itertools import islice
from typing import Any

from toolhone.core.tools import compact_json

_SHORT = 200  # a text this short may be an id, a date or an enum value, so it stays whole
_FEW = 50  # an object with this few keys is a record, and keeps them all

_BASE64 = re.compile(
    r"(data:[^,]{0,200};base64,)?(?:[A-Za-z0-9+/_-]{60,}+(?:\r?\n)?)++[\w+/-]*+=*\s*"
)
_RUN = re.compile(rf'[^"]{{{_SHORT},}}+')
_IN_TEXT = re.compile(r"(?<![A-Za-z0-9+/_-])[A-Za-z0-9+/_-]{1000,}+=*")
_MIXED = re.compile(r"(?=.*[A-Z])(?=.*[a-z])(?=.*\d)")
_LABELS = {"mimeType", "mime_type", "media_type", "contentType", "content_type", "blob", "encoding"}


def binary_in(value: Any, *, labelled: bool = False) -> set[str]:
    """The values that are base64. A run of one letter is that only where something says so."""
    if isinstance(value, str):
        found = len(value) > _SHORT and _BASE64.fullmatch(value)
        return {value} if found and (labelled or found[1] or _MIXED.match(value[:200])) else set()
    if isinstance(value, dict):
        labelled, value = bool(_LABELS & value.keys()), list(value.values())
    if isinstance(value, list):
        return {text for inner in value for text in binary_in(inner, labelled=labelled)}
    return set()


def binary_around(text: str, start: int, place: int) -> tuple[int, int] | None:
    """The span of the base64 that a cut of `text[start:]` at `place` would split."""
    for found in _IN_TEXT.finditer(text, start, place + 1000):
        if found.start() < place < found.end() and _MIXED.match(head := found[0][:1000]):
            whole = _IN_TEXT.match(text, found.start())
            return whole.span() if whole and len(set(head)) > 24 else None
    return None


def without(text: str, binary: set[str]) -> str:
    """JSON text less these values."""
    return (
        _RUN.sub(lambda run: "" if _unescaped(run[0]) in binary else run[0], text)
        if binary
        else text
    )


def _unescaped(text: str) -> str:
    return text.replace("\\n", "\n").replace("\\r", "\r").replace("\\/", "/")


def shrink(value: Any, room: int, binary: set[str], mark: str = "") -> Any:
    """A start of `value` of about `room` characters. `mark` ends each text that is cut."""
    if isinstance(value, str):
        keep = max(room, _SHORT)
        return value if len(value) <= keep or value in binary else value[:keep] + mark
    if isinstance(value, list):
        whole = _whole_items(value, room, binary)
        return value[:whole] if whole else [shrink(item, room, binary, mark) for item in value[:1]]
    if not isinstance(value, dict):
        return value
    if len(value) > _FEW:
        value = dict(islice(value.items(), max(_whole_items(value.items(), room, binary), _FEW)))
    sizes = {key: _size(inner, binary) for key, inner in value.items()}
    shares = {}
    # Small members stay whole, and the large ones share what they leave.
    for done, key in enumerate(sorted(sizes, key=sizes.__getitem__)):
        shares[key] = min(sizes[key], room // (len(sizes) - done))
        room -= shares[key]
    return {
        key: inner if sizes[key] <= shares[key] else shrink(inner, shares[key], binary, mark)
        for key, inner in value.items()
    }


def _whole_items(items: Any, room: int, binary: set[str]) -> int:
    for count, item in enumerate(items):
        room -= _size(item, binary) + 1
        if room < 0:
            return count
    return len(items)


def _size(value: Any, binary: set[str]) -> int:
    return len(without(compact_json(value), binary))
