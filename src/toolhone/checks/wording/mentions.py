"""Find the identifiers in prose, each with the words on either side of it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_IDENTIFIER = re.compile(
    r"""(?<![\w./\\:@#$={<-])(?:[`'"]{1,2}([A-Za-z][\w-]{0,80})(\(\))?[`'"]{1,2}(?!\w)"""
    r"|([a-z][a-z0-9]{0,30}(?:[_A-Z]\w{1,60}|(?:-[a-z]{2,20}){1,6})|[a-z]{2,20}(?= parameter\b))"
    r"(\(\))?(?![\w/-]|\.\w))",
    re.ASCII,
)
_SIGN = re.compile(r"""[_`'"-]|[a-z0-9][A-Z]| parameter""")  # far quicker to look for
_QUOTES = "`'\"* "
_JOINERS = ("or", "and", ",", "/", ", or", ", and", "、", "或")


class Mention(NamedTuple):
    name: str
    is_quoted: bool
    is_called: bool  # written as `name()`
    before: str  # in lower case; in a row of identifiers, what is before the first
    after: str

    @property
    def word_before(self) -> str:
        words = [word for word in self.before.split()[-2:] if word != "the"]
        return words[-1].lstrip("(") if words else ""

    @property
    def word_after(self) -> str:
        return self.after.split(" ", 1)[0].rstrip(".,;:)")


def mentions(text: str) -> Iterator[Mention]:
    """Quoted words, and words in snake_case, camelCase or kebab-case."""
    if not _SIGN.search(text):
        return
    before, end = "", 0
    for found in _IDENTIFIER.finditer(text):
        between = text[max(end, found.start() - 60) : found.start()]
        if not end or between.strip() not in _JOINERS:
            before = " ".join(between.lower().split()).rstrip(_QUOTES)
        end = found.end()
        after = " ".join(text[end : end + 60].lower().split()).lstrip(_QUOTES)
        yield Mention(
            found[1] or found[3], bool(found[1]), bool(found[2] or found[4]), before, after
        )


def fold(name: str) -> str:
    """The same for `page_size`, `pageSize` and `page-size`."""
    return name.replace("_", "").replace("-", "").lower()
