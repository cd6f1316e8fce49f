import re
from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.kits.svg.page import SvgPage


@rule(Category.PORTABILITY, Severity.ERROR)
def script_content(page: SvgPage) -> Iterator[Problem]:
    """A page has a script, an event attribute or a javascript: link.

    Slide programs run none of them, so what they would draw is missing.

    Fix: Delete it, and draw the result as plain shapes.
    """
    for element in page.elements:
        if element.tag == "script":
            yield Problem(message=f"{element} will not run.", at=element.line)
        for name, value in element.own.items():
            is_link = name == "href" and value.strip().lower().startswith("javascript:")
            if is_link or re.fullmatch("on[a-z]+", name):
                yield Problem(message=f"{element} has a script in `{name}`.", at=element.line)
