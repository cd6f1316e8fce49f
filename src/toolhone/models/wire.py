"""What the APIs' requests and replies have in common."""

import os
from collections.abc import Container, Iterator
from itertools import groupby
from typing import Any

import msgspec

from toolhone.core.documents import depth_exceeds
from toolhone.core.events import Event
from toolhone.core.prompt import Prompt


def model_id(prompt: Prompt) -> str:
    return prompt.setup.model.partition(":")[2] or prompt.setup.model


def turns(prompt: Prompt) -> Iterator[Event]:
    """The history, with each step's results in the order of its calls, not of their ending."""
    order: dict[str | None, int] = {}
    for are_results, events in groupby(prompt.history, lambda event: event.kind == "tool"):
        if are_results:
            yield from sorted(events, key=lambda event: order.get(event.tool_call_id, 0))
            continue
        for event in events:
            order.update({call.id: index for index, call in enumerate(event.calls)})
            yield event


def parse_arguments(text: str) -> dict[str, Any] | str:
    """The object that a model wrote, or its text where that is none."""
    try:
        value = msgspec.json.decode(text.strip() or "{}")
        if isinstance(value, str):  # small models sometimes encode the object twice
            value = msgspec.json.decode(value)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return text
    return value if isinstance(value, dict) and not depth_exceeds(value) else text


def call_id(given: str | None, taken: Container[str]) -> str:
    """Some servers give no id, or the same one to every call."""
    return given if given and given not in taken else f"call_{os.urandom(6).hex()}"
