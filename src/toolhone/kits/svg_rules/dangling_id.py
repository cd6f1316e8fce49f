from collections.abc import Iterator
from urllib.parse import unquote

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import did_you_mean, shorten
from toolhone.kits.svg.page import SvgPage


@rule(Category.LINKS, Severity.ERROR)
def dangling_id(page: SvgPage) -> Iterator[Problem]:
    """A reference names an id that the page does not have.

    A shape with a missing gradient or clip is drawn black or not at all. Pages share no ids.

    Fix: Correct the id, or define it in this page's <defs>.
    """
    ids = page.by_id
    for element, target in page.references():
        if target.startswith("#") and unquote(target[1:]) not in ids:
            message = f"{element} refers to {shorten(target)}, which is not in the page."
            yield Problem(message=message + did_you_mean(target[1:], ids), at=element.line)
