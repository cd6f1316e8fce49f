"""From a model's name to an opened model. Each provider is one file in `providers/`."""

import os
import pkgutil
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Event
from toolhone.core.prompt import prompt_at
from toolhone.core.text import did_you_mean, listing, shorten
from toolhone.models import providers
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
    variable = provider_of(name or DEFAULT_MODEL).key_variable
    if base_url:
        _check_address(name or DEFAULT_MODEL, base_url)
    elif variable and not os.environ.get(variable, "").strip():
        raise ToolhoneError(
            "MISSING_KEY",
            f"{name} needs a key, and {variable} is not set.",
            f"Set {variable}, or use `--model local`, which needs none.",
        )


def _check_address(name: str, base_url: str) -> None:
    if name.partition(":")[0] == DEFAULT_MODEL:
        raise ToolhoneError(
            "USAGE",
            "--base-url does not apply to the built-in model.",
            "Name the model that the server has, as in `--model openai:NAME`.",
        )
    try:
        address = urlsplit(base_url)
        usable = address.scheme in ("http", "https") and address.hostname and address.port != 0
    except ValueError:
        usable = False
    if not usable:  # the text is not shown, as it may hold a password
        raise ToolhoneError(
            "USAGE", "--base-url is not an HTTP address.", "Write it as http://localhost:8000/v1."
        )


@asynccontextmanager
async def open_model(name: str | None = None, base_url: str | None = None) -> AsyncIterator[Model]:
    """Open a model for any number of runs. A hosted one is sent nothing until it is asked."""
    check_model(name, base_url)
    name = name or DEFAULT_MODEL
    async with provider_of(name).open(name, base_url) as model:
        yield model


def request_at(events: Sequence[Event], step: Event) -> dict[str, Any]:
    """The body of the request that the `assistant` event `step` answered."""
    prompt = prompt_at(events, step)
    return provider_of(prompt.setup.model).request(prompt)
