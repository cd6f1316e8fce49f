"""Replace personal values with made-up ones, in text that is kept as an example or a task."""

import re
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import TypeVar

from toolhone.core.secrets import EMAIL, Masker, map_text
from toolhone.core.words import words

T = TypeVar("T")

_GIVEN = ("Alex", "Sam", "Robin", "Kim", "Chris", "Jamie", "Toni", "Noor")
_FAMILY = ("Doe", "Roe", "Poe", "Bloggs", "Public", "Sample", "Citizen")
_STAND_INS: dict[str, Callable[[int], str]] = {
    "email": lambda n: f"user{n + 1}@example.com",
    "account": lambda n: f"XX00 0000 0000 {n + 1:04}",
    "card": lambda n: f"0000 0000 0000 {n + 1:04}",
    "number": lambda n: f"000-00-{n + 1:04}",
    "phone": lambda n: f"555-{100 + n:04}",
    "street": lambda n: f"{n + 1} Example Street",
    "birth": lambda n: f"{1970 + n % 30}-01-01",
    "given": lambda n: _GIVEN[n % len(_GIVEN)] + "a" * (n // len(_GIVEN)),
    "family": lambda n: _FAMILY[n % len(_FAMILY)] + "s" * (n // len(_FAMILY)),
}
_ROAD = "street|st|avenue|ave|road|rd|lane|ln|drive|dr|boulevard|blvd|way|court|ct|place|square"
_SHAPES = {
    "email": EMAIL,
    "account": re.compile(r"\b[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){3,7}(?: ?\d{1,3})?\b"),
    "card": re.compile(r"(?<![\w.+-])(?:\d{4}[ -]\d{4,6}[ -]\d{4,5}(?:[ -]\d{1,4})?|\d{13,19})\b"),
    "number": re.compile(r"\b\d{3}-\d\d-\d{4}\b"),
    "phone": re.compile(
        r"(?<![\w.+-])(?:\+\d(?:[ ().-]{0,2}\d){6,14}|(?:1[ .-])?\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}"
        r"|\(?0\d{1,4}\)?[ /](?:\d ?){5,8}\d|1[3-9]\d{9})(?![\w-])"
        r"|(?i:\b(?:phone|mobile|cell|tel|call|text|fax)\b\D{1,16})(?P<value>\d(?:[ -]?\d){6,13})\b"
        r"(?<!\d{4}-\d\d-\d\d)",
        re.ASCII,
    ),
    "street": re.compile(
        rf"\b\d{{1,5}}[A-Za-z]?,? (?:(?:[A-Z][\w.']*|\d+(?:st|nd|rd|th)) ){{1,3}}(?i:{_ROAD})\b"
        r"(?:,? (?i:apt|suite|unit|flat)\.? ?#?\w+)?"
        r"|\b\d{1,5} (?:[a-z]+ ){1,2}(?:street|avenue|road|boulevard)\b"
        r"|\b[A-Z][\w-]*(?i:stra(?:ß|ss)e|str\.|weg|gasse|platz|straat|gatan) \d{1,4}[a-z]?\b"
        r"|\b\d{1,4},? (?i:rue|avenue|via|calle) (?:(?:de|du|la|des) )*[A-Z][\w-]+"
    ),
    "birth": re.compile(r"(?i)\b(?:born|birth|dob)\b\D{1,12}(?P<value>\d+[./-]\d+[./-]\d+)"),
}
_FIELDS = {
    "given": r"(?:first|given|middle) name",
    "family": r"(?:last|family) name|surname",
    "name": r"(?:full|customer|contact|patient|passenger|holder) name",
    "phone": r"(?:phone|mobile)(?: number)?",
    "street": r"street(?: address)?|address(?: line)? ?[12]",
    "birth": r"dob|date of birth|birth ?(?:date|day)",
}
_CAPITALISED = r"(?:[OD]')?[A-ZÀ-Þ][a-zß-žà-ÿ]+(?:-?[A-Z][a-zß-ž]+)?"
_CAPITALS = re.compile(rf"\b{_CAPITALISED}(?: (?:[A-Z]\. |van |von |de )?{_CAPITALISED})*\b")
_INTRODUCED = re.compile(r"(?i)\b(?:mrs?|ms|dr|prof|my name is|i am|i'm|dear|customer)\.? $")
_HANDLE = re.compile(r"\b([a-z]{2,})[_.]([a-z]{2,})(?=[_.]?\d+\b)")  # maria_keller_42


class Anonymiser:
    """Call it on text, JSON data or events. It also masks secrets.

    It finds names, e-mail and street addresses, dates of birth, and card, account and phone
    numbers. One value always gets the same stand-in, so a request and its arguments still agree.
    Any two capitalised words may be a name, unless `vocabulary` has them: pass the tools' own text.
    """

    def __init__(self, vocabulary: str = "") -> None:
        self._ordinary = _word_list("ordinary") | set(words(vocabulary)) - _word_list("given")
        self._mask = Masker()
        self._stand_ins: dict[str, dict[str, str]] = {kind: {} for kind in _STAND_INS}
        self._replaced: dict[str, str] = {}

    def __call__(self, value: T) -> T:
        value = self._mask(value)
        map_text(value, self._text)  # a later field may show that an earlier word is a name
        return map_text(value, self._text)

    def _text(self, text: str, field: str) -> str:
        said = " ".join(words(field))
        kind = next((k for k, names in _FIELDS.items() if re.search(rf"\b(?:{names})$", said)), "")
        if kind and text.strip():
            return self._name(text) if kind == "name" else self._stand_in(kind, text)
        for kind, shape in _SHAPES.items():
            for found in shape.finditer(text):
                value = found.groupdict().get("value") or found[0]
                if kind != "card" or not value.isdecimal() or _passes_luhn(value):
                    self._stand_in(kind, value)
        for found in _CAPITALS.finditer(self._replace(text, lambda value: "_")):
            self._find_name(found)
        for found in _HANDLE.finditer(text):
            if found[1] in _word_list("given"):
                self._replaced[found[0]] = self._name(f"{found[1]} {found[2]}").replace(" ", "_")
        return self._replace(text, self._replaced.__getitem__)

    def _replace(self, text: str, by: Callable[[str], str]) -> str:
        lower = text.lower()
        held = {v.lower(): v for v in self._replaced if v.lower() in lower}
        if not held:
            return text

        def swap(found: re.Match[str]) -> str:
            value = found[0] if found[0] in self._replaced else held.get(found[0].lower(), "")
            if not value or (found[0] != value and value.lower() in self._ordinary):
                return found[0]
            return by(value).lower() if found[0].islower() else by(value)

        choices = "|".join(map(re.escape, sorted(held, key=len, reverse=True)))
        return re.sub(rf"(?i)(?<![A-Za-z\d])(?:{choices})(?![A-Za-z])", swap, text)

    def _find_name(self, found: re.Match[str]) -> None:
        before, parts = found.string[max(0, found.start() - 20) : found.start()], found[0].split()
        known = [at for at, part in enumerate(parts) if part.lower() in _word_list("given")]
        start = 0
        while start < len(parts) and parts[start].lower() in self._ordinary:
            start += 1
        opens_sentence = not re.search(r"[\w,] $", before)
        if known and (known[0] <= start + 1):
            start = known[0]
        elif opens_sentence and not start and len(parts) > 2:
            start = 1  # a verb, as in "Reimburse Ifeoma Okafor"
        name = parts[start:]
        while name and name[-1].lower() in self._ordinary and len(name) > 1 + bool(known):
            name.pop()
        introduced = _INTRODUCED.search(before + "".join(f"{part} " for part in parts[:start]))
        if len(name) > 1 or (name and (known or introduced)):
            self._name(" ".join(name))

    def _name(self, name: str) -> str:
        given, *family = name.split()
        parts = [self._stand_in("given", given)]
        parts += [self._stand_in("family", last) for last in family[-1:]]
        self._replaced[name] = " ".join(parts)
        return self._replaced[name]

    def _stand_in(self, kind: str, value: str) -> str:
        taken = self._stand_ins[kind]
        if value in taken.values():
            return self._replaced.setdefault(value, value)
        same = re.sub(r"\W", "", value).lower()  # however it is spaced
        made = taken.setdefault(same, _STAND_INS[kind](len(taken)))
        made = made.lower() if value.islower() else made
        if len(value) > 1:
            self._replaced.setdefault(value, made)
        return self._replaced.get(value, made)


def _passes_luhn(digits: str) -> bool:
    """The check digit of card numbers, which tells most of them from times and ids."""
    doubled = (int(digit) * (1 + at % 2) for at, digit in enumerate(reversed(digits)))
    return digits[0] in "23456" and sum(n - 9 if n > 9 else n for n in doubled) % 10 == 0


@cache
def _word_list(name: str) -> frozenset[str]:
    """`given` names, and `ordinary` words that are often capitalised."""
    sections = files("toolhone.core").joinpath("personal.txt").read_text("utf-8").split("# ")
    return frozenset(next(part for part in sections if part.startswith(name)).split()[1:])
