"""Lengths, transforms and boxes."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

Point = tuple[float, float]
Matrix = tuple[float, ...]  # a, b, c, d, e, f, as in SVG

IDENTITY = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0)

_NUMBER = r"[-+]?(?:\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?\d{1,2})?"
_PIXELS = {"": 1, "px": 1, "pt": 4 / 3, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_ARGUMENTS = {"m": 2, "l": 2, "t": 2, "h": 1, "v": 1, "c": 6, "s": 4, "q": 4, "a": 7}
# An arc's two flags need no space after them.
_ARC = re.compile(
    r"[\s,]*".join(f"({part})" for part in [_NUMBER] * 3 + ["[01]"] * 2 + [_NUMBER] * 2)
)


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Iterable[Point], matrix: Matrix) -> "Box":
        a, b, c, d, e, f = matrix
        xs, ys = zip(*((a * x + c * y + e, b * x + d * y + f) for x, y in points), strict=True)
        return cls(min(xs), min(ys), max(xs), max(ys))

    def meets(self, other: "Box") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def beyond(self, outer: "Box", slack: float = 1) -> str:
        """`40 px past the right edge`, or nothing if it is inside."""
        past = {
            "left": outer.left - self.left,
            "top": outer.top - self.top,
            "right": self.right - outer.right,
            "bottom": self.bottom - outer.bottom,
        }
        return " and ".join(
            f"{by:.0f} px past the {k} edge" for k, by in past.items() if by > slack
        )


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text)]


def length(text: str, whole: float = 0, em: float = 16) -> float:
    """The first length in `text`, in pixels. `whole` is what 100% stands for."""
    found = re.match(rf"\s*({_NUMBER})([a-z%]*)", text)
    units = _PIXELS | {"%": whole / 100, "em": em, "rem": 16}
    return float(found[1]) * units.get(found[2], 1) if found else 0


def corners(x: float, y: float, width: float, height: float) -> list[Point]:
    return [(x, y), (x + width, y), (x, y + height), (x + width, y + height)]


def transformed(matrix: Matrix, transform: str) -> Matrix:
    for name, arguments in re.findall(r"\b(\w+)\s*\(([^()]*)\)", transform):
        a, b, c, d, e, f = matrix
        g, h, i, j, k, m = _step(name, _arguments(arguments))
        linear = (a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j)
        matrix = (*linear, a * k + c * m + e, b * k + d * m + f)
    return matrix


def _arguments(text: str) -> list[float]:
    """In pixels and degrees. CSS gives them units."""
    units = _PIXELS | {"turn": 360, "rad": 180 / math.pi}
    return [float(n) * units.get(unit, 1) for n, unit in re.findall(rf"({_NUMBER})([a-z]*)", text)]


def _step(name: str, values: list[float]) -> Matrix:
    first, x, y = [*values, 0, 0, 0][:3]
    cos, sin, tan = (ratio(math.radians(first)) for ratio in (math.cos, math.sin, math.tan))
    steps: dict[str, Matrix] = {
        "matrix": tuple(values) if len(values) == 6 else IDENTITY,
        "translate": (1, 0, 0, 1, first, x),
        "translateX": (1, 0, 0, 1, first, 0),
        "translateY": (1, 0, 0, 1, 0, first),
        "scale": (first, 0, 0, x if len(values) > 1 else first, 0, 0),
        "rotate": (cos, sin, -sin, cos, x - x * cos + y * sin, y - x * sin - y * cos),
        "skewX": (1, 0, tan, 1, 0, 0),
        "skewY": (1, tan, 0, 1, 0, 0),
    }
    return steps.get(name, IDENTITY)


def path_points(path: str) -> Iterator[Point]:
    """Where each segment ends. A curve may bulge further, but its control points say too much."""
    x = y = 0.0
    start = x, y
    for letter, text in re.findall(r"(?i)([mlthvcsqaz])([^mlthvcsqaz]*)", path):
        kind = letter.lower()
        if kind == "z":
            x, y = start
            continue
        values = numbers(" ".join(map(" ".join, _ARC.findall(text))) if kind == "a" else text)
        for end in range(_ARGUMENTS[kind], len(values) + 1, _ARGUMENTS[kind]):
            dx, dy = (x, y) if letter.islower() else (0, 0)
            x = x if kind == "v" else dx + values[end - 1 - (kind != "h")]
            y = y if kind == "h" else dy + values[end - 1]
            start = (x, y) if kind == "m" and end == 2 else start
            yield x, y
