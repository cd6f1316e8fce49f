import re
from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten
from toolhone.kits.svg.page import SvgPage


@rule(Category.PORTABILITY, Severity.ERROR)
def external_style(page: SvgPage) -> Iterator[Problem]:
    """A page loads a style sheet, a font or a shape from elsewhere.

    Slide programs load none of them, so the page falls back on other fonts and colours.

    Fix: Put styles in attributes, name fonts that are installed, and copy shapes into the page.
    """
    for number, line in enumerate(page.source.split("\n"), 1):
        if "<?xml-stylesheet" in line:
            yield Problem(message="<?xml-stylesheet?> will not be loaded.", at=number)
    for element in page.elements:
        if element.tag == "style":
            for word in dict.fromkeys(re.findall("@import|@font-face", element.text.lower())):
                yield Problem(message=f"`{word}` will not be loaded.", at=element.line)
        elif element.tag in ("iframe", "embed", "video", "audio") and element["src"]:
            yield Problem(message=f"{element} loads {shorten(element['src'])}.", at=element.line)
    for element, target in page.references():
        reported_elsewhere = element.tag in ("image", "feimage", "script")
        if not (reported_elsewhere or target.startswith(("#", "data:"))):
            yield Problem(message=f"{element} loads {shorten(target)}.", at=element.line)
