import re
from collections.abc import Iterator
from urllib.parse import unquote

from toolhone.core.errors import ToolhoneError
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten
from toolhone.kits.svg.page import SvgPage


@rule(Category.LINKS, Severity.ERROR)
def missing_image(page: SvgPage) -> Iterator[Problem]:
    """An image's file is not there, or is on the web.

    The slide would show an empty frame.

    Fix: Put the file in the project's images/, and write href="../images/NAME".
    """
    for element in page.elements:
        if element.tag in ("image", "feimage") and (fault := _fault(page, element["href"].strip())):
            yield Problem(message=f"{element} {fault}", at=element.line)


def _fault(page: SvgPage, link: str) -> str:
    if not link:
        return "has no href."
    if link.startswith("data:") and not re.search(r",\s*[\w/%<]", link):
        return "has a data: link with no picture in it."
    if link.startswith(("data:", "#")):
        return ""
    if re.match(r"//|\w\w+:", link):
        return f"is at {shorten(link)}, which will not be fetched."
    try:
        is_file = page.root.existing(page.path.parent / unquote(link)).is_file()
    except ToolhoneError as error:
        return f"points to {shorten(link)}. {error.message}"
    return "" if is_file else f"points to {shorten(link)}, which is a folder."
