"""From a model's name to an opened model. Each provider is one file in `providers/`."""

import pkgutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event
from toolhone.core.prompt import prompt_at
from toolhone.core.text import did_you_mean, listing, shorten
from toolhone.models import providers, responses, wire
from toolhone.models.base import Model
from toolhone.models.provider import Provider

DEFAULT_MODEL = "local"


def provider_of(name: str) -> Provider:
    """The provider of `local`, or of `PROVIDER:NAME`. No SDK is imported."""
    known = [module.name for module in pkgutil.iter_modules(providers.__path__)]
    prefix, _, model_id = name.partition(":")
    if prefix not in known:
        raise ToolhoneError(
            "UNKNOWN_MODEL",
            f"`{shorten(name)}` names no provider.{did_you_mean(prefix, known)}",
            f"Write PROVIDER:NAME, with {listing(known, 'or')}.",
        )
    provider: Provider = import_module(f"{providers.__name__}.{prefix}").PROVIDER
    if not model_id.strip() and name != DEFAULT_MODEL:
        raise ToolhoneError(
            "UNKNOWN_MODEL", f"`{name}` does not say which model.", f"Write {prefix}:NAME."
        )
    return provider


def check_model(name: str | None, base_url: str | None = None) -> None:
    """Raise what can be known with no request: a wrong name or address, or MISSING_KEY."""
    name = name or DEFAULT_MODEL
    provider_of(name).endpoint(name, base_url)


@asynccontextmanager
async def open_model(
    name: str | None = None, base_url: str | None = None, *, allow_writes: bool = False
) -> AsyncIterator[Model]:
    """Open a model for any number of runs. A hosted one is sent nothing until it is asked."""
    name = name or DEFAULT_MODEL
    provider = provider_of(name)
    endpoint = replace(provider.endpoint(name, base_url), allow_writes=allow_writes)
    async with provider.connect(endpoint) as model:
        yield model


def request_at(events: Sequence[Event], step: Event) -> dict[str, Any]:
    """The body of the request that the `assistant` event `step` answered."""
    prompt = prompt_at(events, step)
    provider = provider_of(prompt.setup.model)
    if step.stop_reason in responses.ENDS:  # the log's one sign of which API answered
        return responses.request(prompt)
    return provider.request(prompt if provider.images else wire.without_images(prompt))
