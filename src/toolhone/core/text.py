"""Small pieces of wording that messages share."""

import json
import re
from collections.abc import Iterable
from typing import Any

# Controls, line separators, direction overrides, invisible tags and lone surrogates.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff"
    "\ud800-\udfff\U000e0000-\U000e007f]"
)


def printable(text: str) -> str:
    """Spell out characters that would steer a terminal. Tabs and line ends stay."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def shorten(text: str, width: int = 80) -> str:
    """`text` on one line of at most `width` characters."""
    line = " ".join(text[: width * 8].split())
    return line if len(line) <= width else line[: width - 3] + "..."


def show(value: Any, width: int = 60) -> str:
    """A value as it is written in JSON, short enough for a message."""
    return shorten(json.dumps(value, ensure_ascii=False, default=repr), width)


def plural(count: int, noun: str, many: str = "") -> str:
    """`1 tool`, `1,200 tools`."""
    return f"{count:,} {noun if count == 1 else many or noun + 's'}"


def listing(items: Iterable[str], joiner: str = "and", most: int = 8) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = list(items)
    if len(words) > most + 1:
        return f"{', '.join(words[:most])} {joiner} {len(words) - most:,} more"
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    """The choice that `word` is likeliest to be a slip for."""
    import difflib

    by_fold = {choice.casefold(): choice for choice in choices}
    close = difflib.get_close_matches(word[:200].casefold(), by_fold, n=1, cutoff=cutoff)
    return by_fold[close[0]] if close else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """` Did you mean x?` with its leading space, or nothing."""
    match = nearest(word, choices)
    return f" Did you mean `{match}`?" if match is not None else ""
