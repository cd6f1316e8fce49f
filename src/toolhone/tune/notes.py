"""Sentences made from examples alone."""

import json
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from toolhone.core.text import shorten
from toolhone.trace.vocabulary import COMMON
from toolhone.tune.examples import Example, telling_words

_REQUEST_WIDTH, _VALUE_WIDTH = 140, 60
_MOST_CODES = 8
_FACTORS = (0.01, 7, 12, 24, 60, 100, 1000, 1024, 3600, 86400)  # from one unit to another
_FORMATS = {
    r"\d{4}-\d\d-\d\d": "YYYY-MM-DD",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d": "YYYY-MM-DDTHH:MM",
    r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d": "YYYY-MM-DDTHH:MM:SS",
    r"\d{4}-\d\d-\d\d \d\d:\d\d": "YYYY-MM-DD HH:MM",
    r"\d{4}-\d\d": "YYYY-MM",
    r"20\d\d[01]\d[0-3]\d": "YYYYMMDD",
    r"\d\d:\d\d": "HH:MM (24-hour)",
}


def requests(examples: Sequence[Example], *, with_arguments: bool = False) -> str:
    return " ".join(
        f"'{shorten(e.request, _REQUEST_WIDTH)}'"
        + (f" -> {_arguments(e)}." if with_arguments and e.arguments else "")
        for e in examples
    )


def parameter_note(name: str, own: Sequence[Example], everyone: Sequence[Example]) -> str:
    """The format, the words that stand for each coded value, or else some values."""
    given = [example for example in own if name in example.arguments]
    groups: dict[str, list[Example]] = {}
    for example in given:
        groups.setdefault(_value(example.arguments[name]), []).append(example)
    values = [example.arguments[name] for example in given]
    such = " or ".join(value for value in list(groups)[:2] if len(value) <= _VALUE_WIDTH)
    if not such:
        return ""
    for pattern, form in _FORMATS.items():
        if all(re.fullmatch(pattern, str(value)) for value in values):
            return f"Format {form}, such as {such}."
    if sum(example.quotes(example.arguments[name]) for example in given) > len(given) / 2:
        return f"For example {such}{_case(name, given)}."
    return _worked_out(groups, own, everyone) or f"For example {such}."


def _worked_out(
    groups: dict[str, list[Example]], own: Sequence[Example], everyone: Sequence[Example]
) -> str:
    """How a request leads to each value, where it does not spell the value out."""
    amounts = [_amount(value, these[0]) for value, these in groups.items()]
    if len(groups) > 1 and all(amounts):
        pairs = [f"{value} for {amount}" for value, amount in zip(groups, amounts, strict=True)]
        return f"Use {', '.join(pairs[:3])}, and so on."
    codes = [
        f"{value} for {cue}"
        for value, these in list(groups.items())[:_MOST_CODES]
        if (cue := _cue(value, these, own, everyone))
    ]
    is_open = len(groups) > 3 and len(groups) > 0.7 * sum(map(len, groups.values()))
    return f"Use {', '.join([*codes, 'and so on'] if is_open else codes)}." if codes else ""


def _amount(value: str, example: Example) -> str:
    """The number in the request that a value is made from, as `300` is from `5 minutes`."""
    for found in re.finditer(r"(\d+(?:\.\d+)?)(?: ?[^\W\d]+)?", example.wording):
        is_number = re.fullmatch(r"\d+(\.\d+)?", value) and float(found[1])
        if round(float(value) / float(found[1]), 6) in _FACTORS if is_number else found[1] in value:
            return found[0] if is_number else found[1]
    return ""


def _cue(
    value: str, these: list[Example], own: Sequence[Example], everyone: Sequence[Example]
) -> str:
    """The words that come with this value and with no other."""
    elsewhere = {word for example in own if example not in these for word in example.own_words}
    counts = Counter(w for e in these for w in dict.fromkeys(e.own_words) if w not in elsewhere)
    rare = telling_words(these, [example for example in everyone if example not in these])
    cues: list[str] = []
    for example in these:
        scores = {
            word: 2 * counts[word] + _likeness(value, word, example) + (word in rare) / 4
            for word in example.own_words
            if word in counts
        }
        if not scores or any(cue.lower() in scores for cue in cues):
            continue
        best = sorted(scores, key=scores.__getitem__, reverse=True)
        is_close = best[1:] and scores[best[0]] - scores[best[1]] < 0.6 and best[1] not in COMMON
        cues += [_as_written(word, example) for word in best[: 2 if is_close else 1]]
    return " or ".join(cues[:3])


def _as_written(word: str, example: Example) -> str:
    return word.capitalize() if word.capitalize() in example.request[1:] else word


def _likeness(value: str, word: str, example: Example) -> float:
    """How much a word looks like what a code abbreviates, or like a name. The first is a verb."""
    code, letters = re.sub(r"[\W\d_]", "", value).lower(), iter(word)
    is_inside = bool(code) and all(letter in letters for letter in code)
    is_name, is_first = _as_written(word, example) != word, example.request.lower().startswith(word)
    return (
        is_inside * min(len(code), 2)
        + (code[:1] == word[0]) / 2
        + 1.2 * is_name
        - is_first
        - 2.5 * (word in COMMON)
    )


def _case(name: str, given: Sequence[Example]) -> str:
    """Said only where a request has the value in another case."""
    values = [example.arguments[name] for example in given]
    if not any(
        isinstance(v, str) and v not in e.request for e, v in zip(given, values, strict=True)
    ):
        return ""
    if all(str(value).islower() for value in values):
        return ", in lower case"
    return ", in upper case" if all(str(value).isupper() for value in values) else ""


def _arguments(example: Example) -> str:
    return ", ".join(
        f"{name}={shorten(_value(v), _VALUE_WIDTH)}" for name, v in example.arguments.items()
    )


def _value(value: Any) -> str:
    """Single quotes, since a description is sent inside JSON, where double ones are escaped."""
    return f"'{value}'" if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
