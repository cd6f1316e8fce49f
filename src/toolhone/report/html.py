"""Self-contained HTML pages. Templates escape all that they are given, and a page loads nothing."""

import json
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from toolhone import __version__
from toolhone.core.events import Event
from toolhone.core.text import plural, printable, shorten
from toolhone.report.figures import duration, percent
from toolhone.trace.outline import outline

MAX_SHOWN = 8_000  # characters of one message or result


def render_page(template: str, **values: Any) -> str:
    """Fill a file of templates/ that extends page.html."""
    return _environment().get_template(template).render(values)


def timeline(events: Iterable[Event], blamed: Event | None = None) -> Markup:
    """One run, for a page: messages, reasoning, calls with their results, and sub-agents."""
    steps, marked = outline(events), blamed.id if blamed else None
    return Markup(render_page("timeline.html", steps=steps, blamed=marked))


def as_text(value: Any, indent: int | None = None) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, indent=indent)


def _with_code(text: str) -> Markup:
    """Messages put names in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(printable(text)))))


def _clipped(text: str) -> str:
    left_out = len(text) - MAX_SHOWN
    return f"{text[:MAX_SHOWN]}\n[{plural(left_out, 'more character')}]" if left_out > 0 else text


def _visible(value: Any) -> Any:
    plain = isinstance(value, str) and not isinstance(value, Markup)
    return printable(value.replace("\r\n", "\n")) if plain else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("toolhone.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_visible,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    filters: dict[str, Callable[..., str]] = {
        "as_text": as_text,
        "clipped": _clipped,
        "duration": duration,
        "number": "{:,.0f}".format,
        "percent": percent,
        "plural": plural,
        "shorten": shorten,
        "with_code": _with_code,
    }
    environment.filters.update(filters)
    environment.globals.update(timeline=timeline, version=__version__)
    return environment
