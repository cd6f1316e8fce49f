from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.page import SvgPage


@rule(Category.PORTABILITY, Severity.ERROR)
def foreign_object(page: SvgPage) -> Iterator[Problem]:
    """A page holds HTML in a foreignObject.

    Only browsers draw it. A slide program leaves the place blank.

    Fix: Use <text>, with a <tspan> for each line.
    """
    for element in page.elements:
        if element.tag == "foreignobject":
            yield Problem(message="<foreignObject> will be blank.", at=element.line)
