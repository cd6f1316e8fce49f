import re
from collections.abc import Iterator, Sequence
from typing import Any

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.secrets import mask_secrets
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.words import terms
from toolhone.probe.attempt import ProbeAttempt

_FEWEST_LOST = 8  # words; fewer may be only a sentence around the same values
_MOST_READ = 50_000
_ENCODED = re.compile(r"(?:data:\S{1,80},)?[\w+/=]{80,}")


@rule(Category.RESULTS, Severity.WARNING, step="say the same in both forms")
def result_forms_differ(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A result's text and its `structuredContent` say different things.

    Clients give the model one or the other. Claude Code shows only `structuredContent` where there
    is any, and many others show only the text.

    Fix: Put all that the model needs in both, or send only one of them.
    """
    for attempt in attempts:
        blocks, data = attempt.result.content, attempt.result.data
        is_text = blocks and all(block.get("type") == "text" for block in blocks)
        if not attempt.accepted or data is None or not is_text:
            continue
        if difference := _difference(attempt, list(_leaves(data))):
            shown = mask_secrets(show(data, 80))
            yield attempt.problem(f"{difference}: {attempt.quote(80)} beside {shown}.")


def _difference(attempt: ProbeAttempt, leaves: list[tuple[str, Any]]) -> str:
    text = attempt.text
    if attempt.data is not attempt.result.data:  # JSON, whose escapes are not words
        text = " ".join(f"{key}: {value}" for key, value in _leaves(attempt.data))
    numbers = [(key, value) for key, value in leaves if type(value) is int]
    for key, value in numbers[:20]:
        said = re.findall(rf"(?i)(?<![\w ]){re.escape(key)} ?[:=] ?(-?\d+)(?![\d.,]?\d)", text)
        if len(said) == 1 and all(int(said[0]) != other for _, other in numbers):
            return f"its text gave {said[0]} for `{key}`, and its `structuredContent` {value}"
    values = " ".join(str(v) for _, v in leaves if not _ENCODED.fullmatch(str(v)))
    if max(len(text), len(values)) > _MOST_READ and text[:1000] == values[:1000]:
        return ""
    in_text, in_values = (set(terms(each[:_MOST_READ])) for each in (text, values))
    if _is_mostly_lost(in_text, in_values | {term for key, _ in leaves for term in terms(key)}):
        return "most of its text was missing from its `structuredContent`"
    if _is_mostly_lost(in_values, in_text):
        return "most of its `structuredContent` was missing from its text"
    return ""


def _is_mostly_lost(said: set[str], kept: set[str]) -> bool:
    return len(said - kept) >= max(_FEWEST_LOST, 0.75 * len(said))


def _leaves(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, key)
    else:
        yield key, value
