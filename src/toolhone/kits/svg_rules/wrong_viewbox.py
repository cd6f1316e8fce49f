from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.page import SvgPage


@rule(Category.SPEC, Severity.ERROR)
def wrong_viewbox(page: SvgPage) -> Iterator[Problem]:
    """A page's viewBox is missing, or is not the project's canvas.

    The page would be scaled or cropped unlike the others.

    Fix: Set the viewBox to the canvas.
    """
    if message := page.canvas_fault():
        fix = f'Set viewBox="{page.canvas.view_box}", and any width and height to match.'
        yield Problem(message=message, fix=fix, at=page.elements[0].line)
