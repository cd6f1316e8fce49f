"""The styles of a slide's elements: its sheets, variables and font sizes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

from toolhone.kits.svg.geometry import length

_KEYWORDS = {
    "xx-small": "9",
    "x-small": "10",
    "small": "13",
    "medium": "16",
    "large": "18",
    "x-large": "24",
    "xx-large": "32",
    "smaller": "83%",
    "larger": "120%",
}


def styles(top: Element, sheets: Iterable[str]) -> Iterator[tuple[Element, dict[str, str]]]:
    """What the sheets declare for each element. At-rules, such as `@media`, are passed over."""
    matcher = cssselect2.Matcher()
    for rule in tinycss2.parse_stylesheet("\n".join(sheets)):
        if rule.type == "qualified-rule":
            with suppress(cssselect2.SelectorError):  # a browser skips such a rule too
                for selector in cssselect2.compile_selector_list(rule.prelude):
                    matcher.add_selector(selector, declarations(rule.content))
    # As HTML, since the page's reader has put its names in lower case.
    for wrapped in cssselect2.ElementWrapper.from_html_root(top).iter_subtree():
        matched = (declared for _, _, pseudo, declared in matcher.match(wrapped) if not pseudo)
        yield wrapped.etree_element, {k: v for declared in matched for k, v in declared.items()}


def declarations(css: Any) -> dict[str, str]:
    found = {}
    for each in tinycss2.parse_blocks_contents(css):
        if each.type != "declaration":
            continue
        found[each.lower_name] = value = tinycss2.serialize(each.value).strip()
        if each.lower_name == "font" and (size := re.search(r"[\d.]{1,9}(p[xt]|r?em|%)", value)):
            weight = re.search(r"bold|[6-9]00", value[: size.start()])
            found["font-size"], found["font-family"] = size[0], value[size.end() :]
            found["font-weight"] = weight[0] if weight else "normal"
    return found


def resolved(style: dict[str, str]) -> dict[str, str]:
    """With each `var(--name, fallback)` filled in."""

    def value(use: re.Match[str]) -> str:
        return style.get(use[1].lower(), use[2].strip())

    variable = r"var\(\s*(--[\w-]+)\s*,?([^()]*)\)"
    return {
        name: text if name.startswith("--") or "var(" not in text else re.sub(variable, value, text)
        for name, text in style.items()
    }


def font_size(declared: str, inherited: float) -> float:
    return length(_KEYWORDS.get(declared, declared), inherited, inherited) or inherited
