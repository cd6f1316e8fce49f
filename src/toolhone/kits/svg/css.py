"""The part of CSS that slides use: selectors of tags, classes and ids, variables and font sizes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from toolhone.kits.svg.geometry import length

Names = frozenset[str]  # what an element answers to, such as `text`, `.title` and `#top`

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


class _Rule(NamedTuple):
    rank: tuple[int, ...]  # its specificity, and then its place
    steps: list[Names]
    declared: dict[str, str]


class Sheet:
    """A combinator counts as "inside". A selector with a condition, as `:hover`, never applies."""

    def __init__(self, styles: Iterable[str]) -> None:
        self._rules: dict[str, list[_Rule]] = {}  # by one of the names that its subject must have
        css = re.sub(r"(?s)/\*.*?(\*/|\Z)", "", "\n".join(styles))
        for place, rule in enumerate(css.split("}")):
            selectors, _, body = rule.rpartition("{")
            for selector in selectors.rpartition(";")[2].replace(":root", "svg").split(","):
                parts = selector.replace(">", " ").split()
                if parts and re.fullmatch(r"[\w.#*\s>-]+", selector):
                    steps = [frozenset(re.findall(r"[.#]?[\w-]+", part)) for part in parts]
                    tags = sum(part[0].isalpha() for part in parts)
                    rank = selector.count("#"), selector.count("."), tags, place
                    rules = self._rules.setdefault(min(steps[-1], default="*"), [])
                    rules.append(_Rule(rank, steps, declarations(body)))

    def style(self, names: Names, ancestors: Sequence[Names]) -> dict[str, str]:
        near = [rule for name in ("*", *names) for rule in self._rules.get(name, ())]
        style: dict[str, str] = {}
        for rule in sorted(near, key=lambda rule: rule.rank):
            *outer, subject = rule.steps
            above = iter(ancestors)  # shared, so that the steps match in their order
            if subject <= names and all(any(step <= each for each in above) for step in outer):
                style |= rule.declared
        return style


def names_of(tag: str, attributes: Mapping[str, str]) -> Names:
    classes = (f".{name}" for name in attributes.get("class", "").split())
    return frozenset((tag, f"#{attributes.get('id', '')}", *classes))


def declarations(css: str) -> dict[str, str]:
    found = {}
    for part in css.replace("!important", "").split(";"):
        name, colon, value = (piece.strip() for piece in part.partition(":"))
        if colon:
            found[name.lower()] = value
        if name == "font" and (size := re.search(r"[\d.]{1,9}(p[xt]|r?em|%)", value)):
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
