"""Mask secrets and e-mail addresses in whole runs, before anything is cut short or quoted."""

from copy import deepcopy
from dataclasses import replace
from functools import lru_cache
from typing import Any

import msgspec

from toolhone.core.events import Event
from toolhone.core.secrets import MASK, mask_known, redact
from toolhone.trace.transcripts import Run
from toolhone.trace.vocabulary import leaves

_STRUCTURE = frozenset({"type", "kind", "outcome", "skill_placement"})  # fields with set values


class Redactor:
    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._known: set[str] = set()

    def run(self, run: Run) -> Run:
        """What a call gave as a password is masked in the messages too, where nothing labels it."""
        events = deepcopy(list(run.events))
        given = [earlier for event in events if event.setup for earlier in event.setup.history]
        self._known = set()
        for event in (*given, *events):
            for call in event.calls:
                call.arguments = self._without_labelled(call.arguments)
        masked = msgspec.convert(self.value(msgspec.to_builtins(events)), list[Event])
        return replace(run, events=masked, name=self.value(run.name))

    def _without_labelled(self, value: Any, key: str = "") -> Any:
        if value and value is not True and _is_label(key):
            self._known.update(str(leaf) for _, leaf in leaves(value) if leaf)
            return self._numbered(MASK, str(value))
        if isinstance(value, dict):
            return {name: self._without_labelled(item, name) for name, item in value.items()}
        return list(map(self._without_labelled, value)) if isinstance(value, list) else value

    def value(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {redact(name): self.value(item, name) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(self.value, value))
        if not isinstance(value, str):
            return value
        masked = redact(value if key in _STRUCTURE else mask_known(value, self._known))
        return masked if masked == value or " " in masked else self._numbered(masked, value)

    def _numbered(self, masked: str, original: str) -> str:
        """Calls with different addresses must not come to look like repeats."""
        return f"{masked}#{self._numbers.setdefault(original, len(self._numbers) + 1)}"


@lru_cache(maxsize=4096)
def _is_label(key: str) -> bool:
    return redact(f"{key}: unremarkable").endswith(MASK)
