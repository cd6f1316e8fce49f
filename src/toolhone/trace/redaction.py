"""Mask whole runs, before anything in them is cut short or quoted."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, TypeVar

from toolhone.core.events import Event
from toolhone.core.secrets import MASK, Masker, is_secret, map_text, redact
from toolhone.trace.transcripts import Run
from toolhone.trace.vocabulary import call_key

T = TypeVar("T")


class Redactor:
    """Masks the secrets of `runs` wherever they occur, and with `addresses` e-mail addresses."""

    def __init__(self, runs: Iterable[Run], *, addresses: bool = False) -> None:
        self._addresses = addresses
        events = [event for run in runs for event in run.events]
        self._labelled = {
            text for e in _with_history(events) for c in e.calls for text in _secrets(c.arguments)
        }
        self._mask = Masker(self._labelled)
        self._text = cache(self._masked)  # runs repeat their prompts and results
        self(events)  # the masker learns here what is labelled in one place and bare in another
        self._text.cache_clear()
        self._numbers: dict[str, int] = {}

    def __call__(self, value: T) -> T:
        return map_text(value, self._text)

    def _masked(self, text: str, name: str) -> str:
        (masked,) = self._mask({name: text}).values()
        return redact(masked) if self._addresses else masked

    def run(self, run: Run) -> Run:
        given = list(run.events)
        events = self(given)
        for before, after in zip(_with_history(given), _with_history(events), strict=True):
            for call, masked in zip(before.calls, after.calls, strict=True):
                if self._labelled or call_key(call) != call_key(masked):
                    masked.arguments = self._numbered(call.arguments)
        return replace(run, events=events, name=self._numbered(run.name))

    def _numbered(self, value: Any, name: str = "") -> Any:
        """Calls with different masked values must not come to look like repeats."""
        if isinstance(value, dict):
            return {self(key): self._numbered(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._numbered(item, name) for item in value]
        masked = MASK if str(value) in self._labelled else map_text(value, self._text, name)
        if masked == value or " " in masked:
            return masked
        return f"{masked}#{self._numbers.setdefault(str(value), len(self._numbers) + 1)}"


def _with_history(events: list[Event]) -> list[Event]:
    return [*(earlier for e in events if e.setup for earlier in e.setup.history), *events]


def _secrets(value: Any, name: str = "") -> Iterable[str]:
    """What a call gives as a password or a key, even where that is a number or a plain word."""
    if isinstance(value, dict):
        return [text for key, item in value.items() for text in _secrets(item, key)]
    if isinstance(value, list):
        return [text for item in value for text in _secrets(item, name)]
    return [str(value)] if name and value and is_secret(name, str(value)) else []
