"""Self-contained HTML pages. Templates escape all that they are given, and a page loads nothing."""

import json
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from toolhone import __version__
from toolhone.core.files import require_replaceable
from toolhone.core.text import plural, printable, shorten
from toolhone.report.terminal import duration, percent


def render_page(template: str, **values: Any) -> str:
    """Fill a file of templates/ that extends page.html."""
    return _environment().get_template(template).render(values)


def require_page(path: Path, command: str, section: str) -> None:
    """Refuse to write over anything but a page of `command`, which alone has that `section`."""
    marks = (" · toolhone</title>", f' id="{section}"')
    require_replaceable(
        path,
        f"a page that `{command}` wrote",
        lambda text: text.startswith("<!doctype html>") and all(mark in text for mark in marks),
    )


def visible(text: str) -> str:
    return printable(text.replace("\r\n", "\n"))


def link(**place: object) -> str:
    """An address within a page. viewer.js lists what it may hold."""
    given = {key: visible(str(value)) for key, value in place.items() if value is not None}
    return "#" + urlencode(given, safe="/", quote_via=quote)


def _with_code(text: str) -> Markup:
    """Messages put names in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(visible(text)))))


def _script_json(value: Any) -> Markup:
    """With no `<`, nothing in it can end its element. Jinja's `tojson` triples the size of CJK."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return Markup(text.replace("<", "\\u003c"))


def _finalize(value: Any) -> Any:
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("toolhone.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters: dict[str, Callable[..., str]] = {
        "duration": duration,
        "number": "{:,.0f}".format,
        "percent": percent,
        "plural": plural,
        "script_json": _script_json,
        "shorten": shorten,
        "with_code": _with_code,
    }
    environment.filters.update(filters)
    environment.globals.update(link=link, version=__version__)
    return environment
