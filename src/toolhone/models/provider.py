"""What there is to know about a provider."""

import os
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

from toolhone.core.errors import ToolhoneError
from toolhone.core.prompt import Prompt
from toolhone.models.base import Model

Body = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """Where one model is reached, and what holds for it there."""

    name: str
    request: Callable[[Prompt], Body]
    base_url: str | None  # None leaves it to the SDK
    key: str = field(default="", repr=False)
    key_variable: str | None = None
    target: str | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    concurrency: int = 8
    patient: bool = False  # whether to wait for a reply however long it takes
    more_context: str = "a model with a longer context"


@dataclass(frozen=True, kw_only=True)
class Provider:
    connect: Callable[[Endpoint], AbstractAsyncContextManager[Model]]  # an adapter
    request: Callable[[Prompt], Body]  # pure, so that a log is enough to rebuild a request
    base_url: str | None = None
    key_variable: str | None = None
    target: str | None = None  # the portability target whose limits its own service has

    @asynccontextmanager
    async def open(self, name: str, base_url: str | None) -> AsyncIterator[Model]:
        key = os.environ.get(self.key_variable or "", "").strip()
        if not (key.isascii() and key.isprintable()):
            raise ToolhoneError(
                "BAD_KEY", f"{self.key_variable} has characters that no key has.", "Copy it again."
            )
        endpoint = Endpoint(
            name=name,
            request=self.request,
            base_url=base_url or self.base_url,
            key=key,
            key_variable=self.key_variable,
            target=None if base_url else self.target,
        )
        async with self.connect(endpoint) as model:
            yield model
