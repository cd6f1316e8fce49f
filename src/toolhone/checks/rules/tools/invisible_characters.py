import re
from collections.abc import Iterator
from typing import Any

from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural, show
from toolhone.core.tools import ToolSpec

_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2064\ufeff\U000e0000-\U000e007f]"
    "|[\u200c\u200d\ufe00-\ufe0f\U000e0100-\U000e01ef]{3,}"  # scripts and emoji use one or two
)
_FLAG = re.compile("\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f")  # as of Scotland or Wales


@rule(Category.DESCRIPTION, Severity.WARNING, step="remove the invisible characters")
def invisible_characters(tool: ToolSpec) -> Iterator[Problem]:
    """A description holds characters that a reviewer cannot see.

    A model reads zero-width characters, direction overrides and Unicode tags, so they can carry
    instructions past whoever approves the tool. By accident they only waste tokens.

    Fix: Delete the characters, and find out how they got there.
    """
    texts: list[tuple[Pointer, Any]] = [(("description",), tool.description)]
    texts += [(at, schema.get("description")) for at, schema in tool.subschemas]
    for at, text in texts:
        if not isinstance(text, str) or (text.isascii() and text.isprintable()):
            continue
        if hidden := "".join(_INVISIBLE.findall(_FLAG.sub("", text))):
            codes = ", ".join(f"U+{ord(letter):04X}" for letter in dict.fromkeys(hidden))
            spelt = "".join(
                chr(ord(c) - 0xE0000) for c in hidden[:999] if "\U000e0020" <= c < "\U000e007f"
            )
            is_own = at == ("description",) and not _FLAG.search(text)
            yield Problem(
                at=at,
                edit={"description": _INVISIBLE.sub("", text)} if is_own else None,
                message=f"Its text has {plural(len(hidden), 'invisible character')}: {codes}."
                + (f" They spell {show(spelt, 1000)}." if spelt else ""),
            )
            return
