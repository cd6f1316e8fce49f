import re
from collections.abc import Iterator, Sequence
from typing import Any

from toolhone.checks.wording.phrases import word_set
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words
from toolhone.probe.attempt import ProbeAttempt

_OPAQUE = re.compile(r"(?=.*\d)[0-9a-fA-F-]{24,}|(?=.*\d)(?=.*[A-Z])(?=.*[a-z])[A-Za-z0-9+/=]{20,}")
_TECHNICAL = word_set("id ids uuid guid etag hash checksum mime mimetype href url uri rev px")
_TIME = re.compile(r"\d{4}-\d\d-\d\d")


@rule(Category.RESULTS, Severity.WARNING, step="return readable fields")
def low_signal_result(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A result is mostly identifiers and technical fields.

    A model reasons about names and titles. It cannot tell records apart by UUID, and it miscopies
    them. This is a hint where there is something readable among them.

    Fix: Give each record a name or title, and keep technical fields for a detailed form.
    """
    for attempt in attempts:
        if attempt.call.kind != "valid" or not attempt.succeeded or tool.effect != "read":
            continue
        if _TECHNICAL & set(words(tool.name)):
            continue  # it was asked for them
        fields = list(_fields(attempt.data) if attempt.data else _fields_in_text(attempt.text))
        noise = [(key, value) for key, value in fields if _is_noise(key, value)]
        names = listing(f"`{key}`" for key in dict(noise))
        opaque = sum(isinstance(v, str) and bool(_OPAQUE.fullmatch(v)) for _, v in noise)
        rest = [value for key, value in fields if not _is_noise(key, value)]
        if (
            opaque
            and len(noise) >= 3
            and not any(map(_is_readable, rest))
            and len(noise) > len(rest)
        ):
            yield attempt.problem(f"it returned {names} with nothing readable beside them.")
        elif len(noise) >= 10 and len(str(noise)) > 0.7 * len(str(fields)):
            yield attempt.problem(f"most of what it returned was {names}.", Severity.HINT)


def _fields(value: Any, key: str = "", depth: int = 0) -> Iterator[tuple[str, Any]]:
    if not isinstance(value, dict | list):
        yield key or "items", value
    elif depth < 8:
        pairs = value.items() if isinstance(value, dict) else [(key, item) for item in value[:200]]
        for name, inner in pairs:
            yield from _fields(inner, name, depth + 1)


def _fields_in_text(text: str) -> Iterator[tuple[str, str]]:
    """Bare values, and `key: value` or `key=value`."""
    for key, value in re.findall(r"(?:\b(\w{1,40})(?:: |=))?([^\s,;|]*\w)", text[:20_000]):
        yield key or "items", value


def _is_noise(key: str, value: Any) -> bool:
    opaque = isinstance(value, str) and len(value) < 200 and _OPAQUE.fullmatch(value)
    return bool(opaque or _TECHNICAL & set(words(key)))


def _is_readable(value: Any) -> bool:
    return isinstance(value, str) and any(map(str.isalpha, value)) and not _TIME.match(value)
