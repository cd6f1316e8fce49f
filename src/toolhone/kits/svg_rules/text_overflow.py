from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.geometry import Box
from toolhone.kits.svg.layout import box_of, text_lines
from toolhone.kits.svg.page import SvgPage


@rule(Category.SPEC, Severity.WARNING)
def text_overflow(page: SvgPage) -> Iterator[Problem]:
    """Text is likely to run off the canvas, or out of the rectangle that it starts in.

    SVG does not wrap text. Widths are estimated from Arial's, with 3% to spare.

    Fix: Break it into <tspan> lines, each with its own x and dy, or shorten or move it.
    """
    frames = [("the canvas", Box(0, 0, *page.canvas))]
    for element in page.elements:
        is_painted = element["fill"] != "none" or element["stroke"] not in ("", "none")
        if element.tag == "rect" and is_painted and (box := box_of(element, page)):
            frames.append((f"the {element} on line {element.line}", box))
        if not (lines := list(text_lines(element, page.canvas))):
            continue
        # The frame is the topmost rectangle under the text's start that is tall enough for it.
        start, height = lines[0].anchor, lines[0].smallest
        under = (f for f in frames[:0:-1] if f[1].bottom - f[1].top >= height)
        frame = next((f for f in under if not start.beyond(f[1], -1)), frames[0])
        for line in lines:
            box = line.box
            for name, outer in (frames[0], frame):
                if past := box.beyond(outer, 1 + 0.03 * (box.right - box.left)):
                    yield Problem(
                        message=f"{line} runs about {past} of {name}.", at=line.start.line
                    )
                    break
