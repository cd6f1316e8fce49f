"""Markdown as a flat list of blocks that know their lines. The only user of pyromark."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple

Kind = Literal["heading", "text", "item", "step", "row", "quote", "code"]

SHELLS = ("", "bash", "sh", "shell", "console", "zsh", "powershell", "shell-session")

_HIDDEN = re.compile(r"<!--.*?(?:-->|\Z)|</?[a-zA-Z][^<>]{0,500}>", re.DOTALL)
_ATTRIBUTE = re.compile(r"""\s(href|src|id|name)\s*=\s*["']([^"'<>]{1,500})["']""")
_FRONTMATTER = re.compile(r"---[ \t]*\n.*?^---[ \t]*$", re.DOTALL | re.MULTILINE)


class Block(NamedTuple):
    """`text` has no markup but the backticks of code spans, and keeps its line breaks."""

    kind: Kind  # a `step` is an item of a numbered list, or anything but code inside one
    text: str
    line: int
    headings: tuple[str, ...]  # those that it stands under; a heading stands under itself
    depth: int  # how many lists it is in
    language: str = ""  # of a code block

    def line_at(self, offset: int) -> int:
        return self.line + self.text.count("\n", 0, offset)


class Hyperlink(NamedTuple):
    target: str
    label: str
    line: int
    block: int  # the index of the block that holds it


@dataclass(eq=False)
class Page:
    blocks: list[Block] = field(default_factory=list)
    links: list[Hyperlink] = field(default_factory=list)
    ids: list[str] = field(default_factory=list)  # of HTML elements

    def has_anchor(self, anchor: str) -> bool:
        """Renderers differ on punctuation, and an agent finds the heading anyway."""
        return not self._anchors.isdisjoint(map(slug, (anchor, re.sub(r"-\d+$", "", anchor))))

    @cached_property
    def titles(self) -> list[str]:
        return [block.text for block in self.blocks if block.kind == "heading"]

    @cached_property
    def _anchors(self) -> set[str]:
        custom = [name for title in self.titles for name in re.findall(r"\{#([\w-]+)\}", title)]
        return {slug(name) for name in (*self.titles, *custom, *self.ids, "top")}

    def under(self, heading: str) -> list[Block]:
        wanted = slug(heading)
        return [block for block in self.blocks if wanted in map(slug, block.headings)]


def slug(text: str) -> str:
    """Letters and digits alone, in lower case."""
    return "".join(filter(str.isalnum, text.casefold()))


def parse(text: str) -> Page:
    """A whole file. Its frontmatter is passed over."""
    start = fenced.end() if (fenced := _FRONTMATTER.match(text)) else 0
    page = Page()
    _Reader(page, text[start:], text.count("\n", 0, start) + 1).read(html=True)
    return page


class _Reader:
    def __init__(self, page: Page, text: str, line: int) -> None:
        self.page = page
        self.text = text
        self.data = text.encode()  # the parser counts bytes
        self.offset, self.line = 0, line
        self.headings: tuple[str, ...] = ()
        self.levels: tuple[str, ...] = ()  # of those headings, "H1" to "H6"
        self.lists: list[bool] = []  # whether each open list is numbered
        self.quotes = 0
        self.parts: list[str] = []
        self.start = 0  # of the first of `parts`
        self.open_links: list[tuple[str, int, int]] = []  # target, first part, offset

    def read(self, *, html: bool) -> None:
        import pyromark

        events: Any = pyromark.events_with_range(
            self.text, options=pyromark.Options.ENABLE_TABLES, merge_text=True
        )
        parts, language = self.parts, ""
        for event, span in events:  # the commonest first: a corpus has a great many
            if not parts:
                self.start = span["start"]
            if type(event) is str:
                if event != "Rule":
                    parts.append("\n")
            elif "Start" in event:
                if type(tag := event["Start"]) is dict:
                    language = self._open(tag, span["start"])
            elif "Text" in event:
                parts.append(event["Text"])
            elif "End" in event:
                if (tag := event["End"]) == "Item" or tag == "Paragraph":
                    self._flush()
                elif type(tag) is dict:
                    self._close_container(tag)
                elif tag != "Strong":
                    self._close(tag, language, html)
            elif "Code" in event:
                parts.append(f"`{event['Code']}`")
            elif "Html" in event:
                parts.append(event["Html"])
            elif "InlineHtml" in event:
                self._attributes(event["InlineHtml"], self._line(self.start))
                parts.append(event["InlineHtml"])

    def _open(self, tag: dict[str, Any], offset: int) -> str:
        """Returns the language, if a code block opens."""
        ((name, about),) = tag.items()
        if name in ("Link", "Image"):
            target = "" if about["link_type"] == "Email" else about["dest_url"]
            self.open_links.append((target, len(self.parts), offset))
            return ""
        self._flush()
        if name == "List":
            self.lists.append(about is not None)
        elif name == "BlockQuote":
            self.quotes += 1
        elif name == "CodeBlock" and about != "Indented":
            return str(about["Fenced"]).partition(" ")[0].lower()
        return ""

    def _close(self, tag: str, language: str, html: bool) -> None:
        if tag == "TableCell":
            self.parts.append(" | ")
        elif tag == "TableRow":
            self._flush("row")
        elif tag == "TableHead":
            self._flush("text")
        elif tag == "CodeBlock":
            self._flush("code", language)
        elif tag in ("Link", "Image"):
            target, first, offset = self.open_links.pop()
            line = self._line(self.start) + self.data.count(b"\n", self.start, offset)
            label = "".join(self.parts[first:])
            self.page.links.append(Hyperlink(target, label, line, len(self.page.blocks)))
            self.parts.append("")  # so that a link with no label has a block
        elif tag == "HtmlBlock" and html:
            self._html()
        elif tag == "HtmlBlock":
            self._flush()

    def _close_container(self, tag: dict[str, Any]) -> None:
        if level := tag.get("Heading"):
            above = bisect_left(self.levels, level)
            self.levels = (*self.levels[:above], level)
            self.headings = (*self.headings[:above], "".join(self.parts))
            self._flush("heading")
        elif "List" in tag:
            self.lists.pop()
        elif "BlockQuote" in tag:
            self.quotes -= 1

    def _html(self) -> None:
        """Prompts wrap Markdown in tags such as <workflow>, and a model reads it all the same."""
        source, line = "".join(self.parts), self._line(self.start)
        self.parts.clear()
        if source.lstrip().lower().startswith(("<pre", "<script", "<style")):
            return
        if not source.lstrip().startswith("<!--"):
            self._attributes(source, line)
        inner = _HIDDEN.sub(lambda found: "\n" * found[0].count("\n"), source)
        reader = _Reader(self.page, inner, line)
        reader.headings, reader.levels = self.headings, self.levels
        reader.read(html=False)

    def _attributes(self, source: str, line: int) -> None:
        for name, value in _ATTRIBUTE.findall(source):
            if name in ("id", "name"):
                self.page.ids.append(value)
            else:
                self.page.links.append(Hyperlink(value, "", line, len(self.page.blocks)))

    def _flush(self, kind: Kind | None = None, language: str = "") -> None:
        if not self.parts:
            return
        lists = self.lists
        if kind is None:
            plain: Kind = "item" if lists else "text"
            kind = "quote" if self.quotes else "step" if True in lists else plain
        text, line = "".join(self.parts), self._line(self.start)
        self.page.blocks.append(Block(kind, text, line, self.headings, len(lists), language))
        self.parts.clear()

    def _line(self, offset: int) -> int:
        if offset > self.offset:
            self.line += self.data.count(b"\n", self.offset, offset)
            self.offset = offset
        return self.line
