"""The identifiers that descriptions name, and those that exist."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import Reading
from toolhone.core.findings import Edit
from toolhone.core.parameters import properties, subschemas

_IDENTIFIER = re.compile(
    r"""(?<![\w./\\:@#$={<-])(?:[`'"]([A-Za-z][\w-]{0,80})(?:\(\))?[`'"](?!\w)"""
    r"|([A-Za-z][a-z0-9]{0,30}[_A-Z]\w{1,60})(?:\(\))?(?![\w/*-]|\.\w)"
    r"|([a-z]{2,20}(?:-[a-z]{1,20}){1,6})(?= tool\b))",
    re.ASCII,
)
_SIGN = re.compile(r"""[_`'"]|[a-z][A-Z]|-[a-z]{1,20} tool""")  # far quicker to look for


class NameMention(NamedTuple):
    name: str
    before: (
        str  # the word before it, in lower case, past any "the"; in a row, that before the first
    )
    after: str  # the rest of its line, in lower case


@lru_cache(maxsize=20_000)
def mentions(text: str) -> Sequence[NameMention]:
    """Quoted words, words in snake_case or camelCase, and kebab-case before "tool"."""
    found, before, end = [], "", 0
    for match in _IDENTIFIER.finditer(text) if _SIGN.search(text) else ():
        lead = text[max(end, match.start() - 30) : match.start()].lower().split()
        if not end or lead not in (["or"], [","], [",", "or"]):
            last = next((word for word in reversed(lead) if word not in ("the", "also")), "")
            before = last.lstrip("(") if last.isascii() else last[-2:]
        end = match.end()
        after = text[end : end + 40].lower().partition("\n")[0]
        found.append(NameMention(match[1] or match[2] or match[3], before, after.strip()))
    return found


def known_names(corpus: Corpus) -> frozenset[str]:
    """Every parameter, output field and enum value of every tool."""
    found: set[str] = set()
    for tool in corpus.tools:
        for _, schema in (*tool.subschemas, *subschemas(tool.output_schema)):
            found.update(properties(schema))
            values = schema.get("enum")
            given = (schema.get("const"), schema.get("default"))
            listed = [*given, *values] if isinstance(values, list) else given
            found.update(value for value in listed if isinstance(value, str))
    return frozenset(found)


def respelt(read: Reading, spellings: dict[str, str]) -> Edit | None:
    """The edit that writes each of these names as it is really spelt, in every description."""
    if not spellings:
        return None
    pattern = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, spellings))})(?![\w-])", re.ASCII)

    def change(text: object) -> dict[str, str]:
        if not isinstance(text, str) or not pattern.search(text):
            return {}
        return {"description": pattern.sub(lambda found: spellings[found[0]], text)}

    changed = {f.path: new for f in read.fields if (new := change(f.schema.get("description")))}
    return {**change(read.tool.description), **({"parameters": changed} if changed else {})} or None
