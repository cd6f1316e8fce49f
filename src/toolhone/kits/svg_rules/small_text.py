from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.layout import text_lines
from toolhone.kits.svg.page import SvgPage


@rule(Category.SPEC, Severity.WARNING)
def small_text(page: SvgPage) -> Iterator[Problem]:
    """Text is too small to read.

    The least size is 12 px, which is 9 pt on a slide. It grows with a canvas over 1280 px wide.

    Fix: Raise the font-size, and cut words if they no longer fit.
    """
    least = 12 * max(page.canvas.width / 1280, 1)
    for element in page.elements:
        for line in text_lines(element, page.canvas):
            if line.smallest < least - 0.05:
                message = f"{line} is drawn at {line.smallest:.3g} px; the least is {least:.3g}."
                yield Problem(message=message, at=line.start.line)
