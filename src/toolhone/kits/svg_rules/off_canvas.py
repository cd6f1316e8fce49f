from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.geometry import Box, length
from toolhone.kits.svg.layout import box_of
from toolhone.kits.svg.page import SvgPage


@rule(Category.SPEC, Severity.WARNING)
def off_canvas(page: SvgPage) -> Iterator[Problem]:
    """A shape or an image lies partly or wholly off the canvas.

    That part is cut off, or hangs over the slide's edge in an editor. A shape may bleed off
    the edge if it is clipped, or faint (an opacity of 0.3 or less).

    Fix: Move or shrink it. If it is meant to bleed, give it a clip-path.
    """
    canvas = Box(0, 0, *page.canvas)
    for element in page.elements:
        box = box_of(element, page)
        is_faint = element.opacity * length(element["fill-opacity"] or "1", 1) <= 0.3
        if box and (element.clipped or is_faint) and box.meets(canvas):
            continue
        if box and (past := box.beyond(canvas)):
            yield Problem(message=f"{element} is {past}.", at=element.line)
