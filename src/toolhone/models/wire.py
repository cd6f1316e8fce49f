"""What the APIs' requests and replies have in common."""

import os
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

import msgspec
from msgspec import structs

from toolhone.core.documents import depth_exceeds
from toolhone.core.events import Event, Image, Usage
from toolhone.core.prompt import Prompt
from toolhone.core.tools import ToolSpec

# Every API takes these, and refuses a whole request for any other.
_IMAGE_TYPES = ("image/png", "image/jpeg", "image/gif", "image/webp")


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


def function(definition: dict[str, Any]) -> dict[str, Any]:
    """A tool in OpenAI's form, with its schema as written."""
    tool = ToolSpec(definition)
    parameters = tool.input_schema or {"type": "object", "properties": {}}
    strict = {"strict": definition["strict"]} if "strict" in definition else {}
    return {"name": tool.name, "description": tool.description, "parameters": parameters, **strict}


def images(event: Event) -> list[Image]:
    found = (image for result in event.results for image in result.images)
    return [image for image in found if image.media_type in _IMAGE_TYPES]


def data_url(image: Image) -> str:
    return f"data:{image.media_type};base64,{image.data}"


def without_images(prompt: Prompt) -> Prompt:
    history = [
        structs.replace(e, content_blocks=[structs.replace(r, images=[]) for r in e.results])
        if e.kind == "tool"
        else e
        for e in prompt.history
    ]
    return replace(prompt, history=history)


def given(body: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in body.items() if value is not None}


def count(value: Any) -> int:
    """A number of tokens. Some gateways write it as text, or as a fraction."""
    with suppress(TypeError, ValueError, OverflowError):
        return min(max(int(float(value)), 0), 2**40)
    return 0


def usage(read: Any, written: Any, details: Any) -> Usage:
    """OpenAI's counts, where the input takes in what was cached."""
    details = details if isinstance(details, dict) else {}
    cached = [count(details.get(key)) for key in ("cached_tokens", "cache_write_tokens")]
    return Usage(max(count(read) - sum(cached), 0), count(written), *cached)


def parse_arguments(text: str) -> dict[str, Any] | str:
    """The object that a model wrote, or its text where that is none."""
    try:
        value = msgspec.json.decode(text.strip() or "{}")
        if isinstance(value, str):  # small models sometimes encode the object twice
            value = msgspec.json.decode(value)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return text
    return value if isinstance(value, dict) and not depth_exceeds(value) else text


def call_id(sent: str | None, taken: Container[str]) -> str:
    """Some servers give no id, or the same one to every call."""
    return str(sent) if sent and str(sent) not in taken else f"call_{os.urandom(6).hex()}"
