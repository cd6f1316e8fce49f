from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.page import SvgPage


@rule(Category.PORTABILITY, Severity.ERROR)
def animation(page: SvgPage) -> Iterator[Problem]:
    """A page is animated.

    A slide program shows the first frame, in which the content is often still hidden.

    Fix: Draw the final state, and animate in the slide program.
    """
    for element in page.elements:
        if element.tag.startswith("animate") or element.tag == "set":
            yield Problem(message=f"{element} will not play.", at=element.line)
        elif element.tag == "style" and "@keyframes" in element.text:
            yield Problem(message="`@keyframes` will not play.", at=element.line)
        elif (element["animation"] or element["animation-name"]) not in ("", "none"):
            yield Problem(message=f"The animation of {element} will not play.", at=element.line)
