from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.page import SvgPage


@rule(Category.SPEC, Severity.ERROR)
def malformed_xml(page: SvgPage) -> Iterator[Problem]:
    """A page is not well-formed SVG.

    A browser forgives much in HTML, but an XML reader stops at the first fault. XML has only five
    named entities, and the checker expands none that a page declares.

    Fix: Escape & and <, close every tag, quote every value and declare no entities.
    """
    for line, message in page.faults:
        yield Problem(message=message, at=line)
