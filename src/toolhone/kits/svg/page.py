"""A page and its elements, read leniently, so that faults of XML hide no others."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from html.parser import HTMLParser
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import read_text
from toolhone.core.text import shorten
from toolhone.kits.root import Root
from toolhone.kits.svg import css
from toolhone.kits.svg.geometry import IDENTITY, Matrix, length, numbers, transformed
from toolhone.kits.svg.wellformed import VERBATIM, xml_faults

MAX_BYTES = 16 * 2**20
_DEEPEST = 50  # levels that selectors look through

_INHERITED = (
    *("font-family", "font-weight", "text-anchor", "letter-spacing", "dominant-baseline"),
    *("writing-mode", "direction", "visibility", "fill", "fill-opacity", "stroke", "--"),
)
_MAY_LOAD = ("fill", "stroke", "filter", "mask", "clip-path", "marker", "background")
_UNDRAWN = {"defs", "clippath", "mask", "pattern", "symbol", "marker", "foreignobject"}


class Dimensions(NamedTuple):
    width: int
    height: int

    def __str__(self) -> str:
        return f"{self.width}x{self.height}"

    @property
    def view_box(self) -> str:
        return f"0 0 {self.width} {self.height}"


@dataclass
class Element:
    """Names are lower case, with no prefix. `own` has CSS too; `attributes`, what is inherited."""

    tag: str
    own: dict[str, str]
    attributes: dict[str, str]
    line: int = 0
    font_size: float = 16
    matrix: Matrix = IDENTITY
    drawn: bool = True  # and where `matrix` says
    clipped: bool = False
    opacity: float = 1
    content: list["Element | str"] = field(default_factory=list)

    def __getitem__(self, name: str) -> str:
        return self.attributes.get(name, "")

    def __str__(self) -> str:
        return f'<{self.tag} id="{shorten(self["id"], 40)}">' if self["id"] else f"<{self.tag}>"

    @property
    def text(self) -> str:
        return "".join(part for part in self.content if isinstance(part, str))


@dataclass
class SvgPage:
    root: Root
    path: Path
    canvas: Dimensions
    source: str = ""
    elements: list[Element] = field(default_factory=list)
    faults: list[tuple[int, str]] = field(default_factory=list)  # of XML: line and message

    @classmethod
    def read(cls, root: Root, path: Path, canvas: Dimensions) -> "SvgPage":
        try:
            source = read_text(root.existing(path), MAX_BYTES)
        except ToolhoneError as error:
            return cls(root, path, canvas, faults=[(1, str(error))])
        faults = xml_faults(source)
        # Comments and CDATA go, and their lines stay.
        source = re.sub(
            VERBATIM, lambda m: html.escape(m[1] or "", False) or "\n" * m[0].count("\n"), source
        )
        return cls(root, path, canvas, source, _elements(source), faults)

    @property
    def label(self) -> str:
        return self.root.label(self.path)

    @cached_property
    def by_id(self) -> dict[str, Element]:
        return {element["id"]: element for element in self.elements if element["id"]}

    def canvas_fault(self) -> str:
        """How the page's size differs from the canvas, if it does."""
        if not self.elements:
            return ""
        top, (width, height) = self.elements[0], self.canvas
        box = top["viewbox"] if re.search(r"\sviewBox\s*=", self.source) else ""
        if numbers(box) != [0, 0, width, height]:
            has = f'The viewBox is "{shorten(box)}"' if box else "There is no viewBox"
            return f"{has}, and the canvas is {self.canvas}."
        across, down = length(top["width"]), length(top["height"])
        if across and down and abs(across / down - width / height) > 0.01:
            return (
                f"Its width and height, {across:g}x{down:g}, have not the shape of {self.canvas}."
            )
        return ""

    def references(self) -> Iterator[tuple[Element, str]]:
        """What `href` and `url(...)` point to. A hyperlink loads nothing, so it is left out."""
        for element in self.elements:
            if element["href"] and element.tag != "a":
                yield element, element["href"].strip()
            styles = [text for name, text in element.own.items() if name.startswith(_MAY_LOAD)]
            urls = re.findall(r"""(?i)url\(\s*["']?([^"'()]+)""", " ".join(styles))
            yield from ((element, url.strip()) for url in dict.fromkeys(urls))


def _placement(tag: str, style: dict[str, str]) -> str:
    """The transform of an element, with that of a nested <svg>'s viewBox."""
    x, y, width, height = (length(style.get(name, "")) for name in ("x", "y", "width", "height"))
    transform = style.get("transform", "")
    if tag in ("svg", "use"):
        transform += f" translate({x} {y})"
    if tag == "svg" and len(box := numbers(style.get("viewbox", ""))) == 4 and all(box[2:]):
        scale = min(width / box[2], height / box[3]) or 1
        transform += f" scale({scale}) translate({-box[0]} {-box[1]})"
    return transform


def _elements(source: str) -> list[Element]:
    reader = _Reader(source)
    sheets = [*map(html.unescape, re.findall(r"<style[^<>]*>([^<]*)", source))]
    declared = (
        dict(pair for top in reader.top for pair in css.styles(top, sheets)) if sheets else {}
    )
    for element, parent, node in reader.read:
        element.own |= declared.get(node, {})
        _inherit(element, parent)
    return [element for element, _, _ in reader.read]


def _inherit(element: Element, parent: Element) -> None:
    tag, own = element.tag, element.own
    if "style" in own:
        own |= css.declarations(own["style"])
    inherited = {k: v for k, v in parent.attributes.items() if k.startswith(_INHERITED)}
    style = element.attributes = css.resolved(inherited | own)
    element.own = {name: style[name] for name in own}
    # Where a transform has an origin of its own, we cannot tell where the element falls.
    unplaced = "transform" in own and ("transform-origin" in own or "%" in own["transform"])
    hidden = own.get("display") == "none" or style.get("visibility") == "hidden"
    element.drawn = parent.drawn and not (hidden or unplaced or tag in _UNDRAWN)
    element.font_size = css.font_size(style.get("font-size", ""), parent.font_size)
    element.opacity = parent.opacity * length(style.get("opacity", "1"), 1)
    has_clip = any(own.get(name, "none") != "none" for name in ("clip-path", "mask"))
    element.clipped = parent.clipped or has_clip or (tag == "svg" and bool(parent.tag))
    if parent.tag:
        element.matrix = transformed(parent.matrix, _placement(tag, style))


class _Reader(HTMLParser):
    """Beside the elements it builds the plain tree that selectors are matched on."""

    def __init__(self, source: str) -> None:
        super().__init__()
        self.top = ElementTree.Element("")
        self.read: list[tuple[Element, Element, ElementTree.Element]] = []  # with parent and node
        self._open = [(Element("", {}, {}), self.top)]
        self.feed(source.replace("<![", "<!"))  # it raises on sections that it does not know
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        parent, tag = self._open[-1][0], tag.rpartition(":")[2]
        own = {name.rpartition(":")[2]: value or "" for name, value in attrs}
        element = Element(tag, own, {}, self.getpos()[0])
        node = ElementTree.SubElement(self._open[:_DEEPEST][-1][1], tag, own)
        parent.content.append(element)
        self.read.append((element, parent, node))
        self._open.append((element, node))

    def handle_endtag(self, tag: str) -> None:
        for depth in range(len(self._open) - 1, 0, -1)[:_DEEPEST]:
            if self._open[depth][0].tag == tag.rpartition(":")[2]:
                del self._open[depth:]
                return

    def handle_data(self, data: str) -> None:
        self._open[-1][0].content.append(data)
