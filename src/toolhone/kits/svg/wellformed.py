"""Every fault of XML in a page. A parser stops at the first, so the usual ones are scanned for."""

import html
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from xml.parsers import expat

from toolhone.core.text import shorten

VERBATIM = r"(?s)<!--.*?(?:-->|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)"

_UNESCAPED = re.compile(
    VERBATIM + r"|(&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)(?:\w+;)?|<(?![^\W\d]|[/!?]))"
)
_TAG = re.compile(VERBATIM + r"""|<(/?)([\w:.-]++)((?:"[^"<]*"|'[^'<]*'|[^<>"'])*+)>""")
_ATTRIBUTE = re.compile(r"""([^\s=/]+)(?:\s*=\s*("[^"]*"|'[^']*'|\S*))?""")
_DEEPEST = 50  # how far back an end tag looks for its start


def xml_faults(source: str) -> list[tuple[int, str]]:
    """Lines and messages."""
    found = []
    for mark in _UNESCAPED.finditer(source):
        if mark[2]:
            meant = html.unescape(mark[2])
            right = f"&#{ord(meant[0])};" if meant != mark[2] else html.escape(mark[2])
            found.append((mark.start(), f"`{shorten(mark[2])}` is not XML. Write `{right[:80]}`."))
    source = _UNESCAPED.sub(lambda mark: "_" * len(mark[2]) if mark[2] else mark[0], source)
    of_tags = list(_tag_faults(source))
    ends = [end.start() for end in re.finditer("\n", source)]
    faults = [(bisect(ends, at) + 1, message) for at, message in found + of_tags]
    return sorted([*faults, *_parser_faults(source, is_explained=bool(of_tags))])


def _tag_faults(source: str) -> Iterator[tuple[int, str]]:
    prefixes = {"xml", "xmlns", *re.findall(r"\sxmlns:([\w.-]+)", source)}
    opened: list[tuple[int, str]] = []
    unclosed = []
    for tag in _TAG.finditer(source):
        at, (_, is_end, name, rest) = tag.start(), tag.groups()
        if tag[0].startswith("<!--") and "--" in tag[0][4:-2]:
            yield at, "A comment may not hold `--`."
        elif is_end and name not in (each for _, each in opened[-_DEEPEST:]):
            yield at, f"</{shorten(name)}> closes nothing."
        elif is_end:
            while (last := opened.pop())[1] != name:
                unclosed.append(last)
        elif name:
            if not rest.endswith("/"):
                opened.append((at, name))
            yield from ((at, fault) for fault in _attribute_faults(rest, prefixes))
    yield from ((at, f"<{shorten(name)}> is never closed.") for at, name in unclosed + opened)


def _attribute_faults(text: str, prefixes: set[str]) -> Iterator[str]:
    attributes = _ATTRIBUTE.findall(text)
    for name, value in attributes:
        prefix = name.rpartition(":")[0]
        if not value.startswith(("'", '"')):
            yield f"`{shorten(name)}` needs a value in quotes."
        if prefix and prefix not in prefixes:
            prefixes.add(prefix)  # once is enough
            yield f"`{shorten(name)}` needs `xmlns:{shorten(prefix)}` on <svg>."
    counts = Counter(name for name, _ in attributes)
    yield from (f"`{shorten(name)}` is given twice." for name in counts if counts[name] > 1)


def _parser_faults(source: str, *, is_explained: bool) -> Iterator[tuple[int, str]]:
    parser = expat.ParserCreate(namespace_separator=" ")
    names: list[str] = []

    def refuse(*_: object) -> None:
        raise ValueError

    parser.EntityDeclHandler = refuse
    parser.StartElementHandler = lambda name, _: names.append(name)
    try:
        parser.Parse(source, True)
    except ValueError:
        yield parser.CurrentLineNumber, "It declares an entity, and entities are off."
    except expat.ExpatError as error:
        if not is_explained:
            cause = expat.ErrorString(error.code)
            yield error.lineno, f"The XML breaks at column {error.offset + 1}: {cause}."
    if names and names[0] != "http://www.w3.org/2000/svg svg":
        yield 1, 'The root is not <svg xmlns="http://www.w3.org/2000/svg">.'
