"""Where shapes and lines of text fall on the canvas."""

import math
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field

from toolhone.core.text import show
from toolhone.kits.svg.geometry import (
    Box,
    Point,
    corners,
    length,
    numbers,
    path_points,
    transformed,
)
from toolhone.kits.svg.page import Dimensions, Element, SvgPage

# Widths in ems, near those of Arial. Other letters are 0.55 wide, and other capitals 0.69.
_WIDTHS = {
    "ijl'|": 0.22,
    " ftI.,:;!/": 0.28,
    "r()-": 0.33,
    "cksvxyzJ": 0.5,
    "w": 0.72,
    "mMW%@": 0.86,
}
_EMS = {letter: width for letters, width in _WIDTHS.items() for letter in letters}


def box_of(shape: Element, page: SvgPage) -> Box | None:
    if not shape.drawn:
        return None
    matrix = shape.matrix
    if shape.tag == "use" and (used := page.by_id.get(shape["href"].removeprefix("#"))):
        shape, matrix = used, transformed(matrix, used["transform"])
    points = _points(shape, page.canvas)
    return Box.around(points, matrix) if points else None


def _points(shape: Element, canvas: Dimensions) -> list[Point]:
    def pair(across: str, down: str) -> Point:
        return length(shape[across], canvas.width), length(shape[down], canvas.height)

    if shape.tag in ("rect", "image"):
        return corners(*pair("x", "y"), *pair("width", "height"))
    if shape.tag in ("circle", "ellipse"):
        (x, y), (rx, ry) = pair("cx", "cy"), pair("rx", "ry")
        rx, ry = (length(shape["r"], min(canvas)),) * 2 if shape.tag == "circle" else (rx, ry)
        turns = (math.tau * step / 32 for step in range(32))
        return [(x + rx * math.cos(turn), y + ry * math.sin(turn)) for turn in turns]
    if shape.tag == "line":
        return [pair("x1", "y1"), pair("x2", "y2")]
    if shape.tag == "path":
        return list(path_points(shape["d"]))
    values = numbers(shape["points"])
    return list(zip(values[::2], values[1::2], strict=False))


@dataclass
class TextLine:
    start: Element
    x: float
    y: float
    shift: float = 0  # what `dx` adds to its width
    runs: list[tuple[str, Element]] = field(default_factory=list)

    def __str__(self) -> str:
        return show("".join(text for text, _ in self.runs).strip(), 40)

    @property
    def smallest(self) -> float:
        """The least font size, as it is drawn. Superscripts and subscripts do not count."""
        a, b, c, d, _, _ = self.start.matrix
        runs = [style for text, style in self.runs if text.strip()]
        level = [style for style in runs if style["baseline-shift"] in ("", "0", "baseline")]
        sizes = (style.font_size for style in level or runs)
        return min(sizes) * math.sqrt(abs(a * d - b * c))

    @property
    def anchor(self) -> Box:
        return Box.around([(self.x, self.y - self.start.font_size / 3)], self.start.matrix)

    @property
    def box(self) -> Box:
        width = self.shift + sum(_width(text, style) for text, style in self.runs)
        width = length(self.start["textlength"]) or width
        size = max(style.font_size for _, style in self.runs)
        before = {"middle": 0.5, "end": 1}.get(self.start["text-anchor"], 0)
        if self.start["writing-mode"].startswith(("tb", "vertical")):
            column = corners(self.x - size / 2, self.y - width * before, size, width)
            return Box.around(column, self.start.matrix)
        left = self.x - width * (1 - before if self.start["direction"] == "rtl" else before)
        above = {"middle": 0.35, "central": 0.35, "hanging": 0}
        top = self.y - size * above.get(self.start["dominant-baseline"], 0.7)
        return Box.around(corners(left, top, width, size * 0.7), self.start.matrix)


def text_lines(text: Element, canvas: Dimensions) -> Iterator[TextLine]:
    """A <text> starts a line, and so does each <tspan> that has its own `x`."""
    lines: list[TextLine] = []
    y = 0.0
    pending: list[tuple[Element | str, Element]] = [(text, text)] if text.tag == "text" else []
    while pending:
        part, parent = pending.pop()
        if isinstance(part, str):
            lines[-1].runs.append((part, parent))
        elif part.drawn and (part is text or part.tag in ("tspan", "a")):
            y = length(part["y"], canvas.height) if part["y"] else y
            y += length(part["dy"], em=part.font_size)
            if part is text or part["x"]:
                lines.append(TextLine(part, length(part["x"], canvas.width), y))
            lines[-1].shift += length(part["dx"], em=part.font_size)
            pending += [(child, part) for child in reversed(part.content)]
    return (line for line in lines if any(words.strip() for words, _ in line.runs))


def _width(text: str, style: Element) -> float:
    letters = " ".join(text.split())
    fixed = any(name in style["font-family"].lower() for name in ("mono", "courier", "consolas"))
    bold = style["font-weight"] in ("bold", "bolder", "600", "700", "800", "900")

    def ems(letter: str) -> float:
        if unicodedata.east_asian_width(letter) in "WF":
            return 1
        usual = _EMS.get(letter, 0.69 if letter.isupper() else 0.55) * (1.07 if bold else 1)
        return 0 if unicodedata.combining(letter) else 0.6 if fixed else usual

    spacing = length(style["letter-spacing"], em=style.font_size)
    return sum(map(ems, letters)) * style.font_size + spacing * len(letters)
