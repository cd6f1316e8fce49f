"""Make JSON data smaller while it keeps its shape."""

from itertools import islice
from typing import Any

from toolhone.core.tools import compact_json

_SHORT = 200  # a text this short may be an id, a date or an enum value, so it stays whole
_FEW = 50  # an object with this few keys is a record, and keeps them all


def shrink(value: Any, room: int, mark: str = "") -> Any:
    """A start of `value` of about `room` characters. `mark` ends each text that is cut."""
    if isinstance(value, str):
        keep = max(room, _SHORT)
        return value if len(value) <= keep else value[:keep] + mark
    if isinstance(value, list):
        whole = _whole_items(value, room)
        return value[:whole] if whole else [shrink(item, room, mark) for item in value[:1]]
    if not isinstance(value, dict):
        return value
    if len(value) > _FEW:
        value = dict(islice(value.items(), max(_whole_items(value.items(), room), _FEW)))
    sizes = {key: len(compact_json(inner)) for key, inner in value.items()}
    shares = {}
    # Small members stay whole, and the large ones share what they leave.
    for done, key in enumerate(sorted(sizes, key=sizes.__getitem__)):
        shares[key] = min(sizes[key], room // (len(sizes) - done))
        room -= shares[key]
    return {
        key: inner if sizes[key] <= shares[key] else shrink(inner, shares[key], mark)
        for key, inner in value.items()
    }


def _whole_items(items: Any, room: int) -> int:
    for count, item in enumerate(items):
        room -= len(compact_json(item)) + 1
        if room < 0:
            return count
    return len(items)
