"""Read a page as a reader does."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

MARKUP = "</pre></script><!--<img src=x onerror=\"document.title='ran'\"><b>'bold'</b>"


def address(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment, True))


def here(page):
    """The words of the line that the address points to, which must be on the screen."""
    line = page.locator(".line.here").first
    top = line.bounding_box()["y"]
    assert page.locator("#panes").bounding_box()["y"] <= top < page.viewport_size["height"]
    return " ".join(line.inner_text().split())


def data_of(html):
    return json.loads(re.search(r'<script id="data"[^>]*>(.*?)</script>', html, re.S)[1])
