"""What there is to know about a provider, and which key goes to which address."""

import os
from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from toolhone.core.errors import ToolhoneError
from toolhone.core.prompt import Prompt
from toolhone.models.base import Model
from toolhone.models.environment import OTHER_KEY, key_from

Body = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """Where one model is reached, and what holds for it there."""

    name: str
    request: Callable[[Prompt], Body]
    base_url: str
    is_own: bool = True  # whether that is the provider's own service
    key: str = field(default="", repr=False)
    key_variable: str | None = None
    # The SDK takes more headers from the environment. They are for the address that it knows.
    sdk_headers: bool = False
    target: str | None = None
    images: bool = True
    allow_writes: bool = False  # for an agent that cannot be kept from it
    defaults: Mapping[str, Any] = field(default_factory=dict)
    concurrency: int = 8
    patient: bool = False  # whether to wait for a reply however long it takes
    more_context: str = "a model with a longer context"


@dataclass(frozen=True, kw_only=True)
class Provider:
    connect: Callable[[Endpoint], AbstractAsyncContextManager[Model]]  # an adapter
    request: Callable[[Prompt], Body]  # pure, so that a log is enough to rebuild a request
    base_url: str = ""  # none for a model that toolhone starts
    address_variable: str | None = None  # its SDK's own way to say --base-url
    key_variable: str | None = None
    target: str | None = None  # the portability target whose limits its own service has
    images: bool = True  # whether its models may be sent any
    check: Callable[[str], object] = lambda name: None  # raises if that model cannot be opened

    def endpoint(self, name: str, base_url: str | None) -> Endpoint:
        """Raises what can be known with no request: a wrong address, or a missing key."""
        self.check(name)
        if base_url and not self.base_url:
            fix = "Name the model that the server has, as in `--model openai:NAME`."
            raise ToolhoneError("USAGE", f"--base-url does not apply to `{name}`.", fix)
        preset = os.environ.get(self.address_variable or "", "").strip()
        other = base_url or preset
        given_by = "--base-url" if base_url else self.address_variable
        is_own = not other or _origin(other, given_by) == _origin(self.base_url, None)
        key, variable = self._key(name, is_own)
        return Endpoint(
            name=name,
            request=self.request,
            base_url=other or self.base_url,
            is_own=is_own,
            key=key,
            key_variable=variable,
            sdk_headers=bool(self.address_variable) and base_url in (None, preset or self.base_url),
            target=self.target if is_own or not base_url else None,
            images=self.images,
        )

    def _key(self, name: str, is_own: bool) -> tuple[str, str]:
        """The key, and the variable that holds it."""
        if not is_own:
            return key_from(OTHER_KEY), OTHER_KEY
        variable = self.key_variable
        if not (key := key_from(variable)) and variable:
            raise ToolhoneError(
                "MISSING_KEY",
                f"{name} needs a key, and {variable} is not set.",
                f"Set {variable}, or use `--model agent:NAME` or `--model local`, which need none.",
            )
        return key, variable or "the key"


def _origin(address: str, given_by: str | None) -> tuple[str, str, int | None]:
    try:
        parts = urlsplit(address)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return parts.scheme, parts.hostname, parts.port
    except ValueError:
        pass
    # The text is not shown, as it may hold a password.
    message = f"{given_by} is not an HTTP address."
    raise ToolhoneError("USAGE", message, "Write it as http://localhost:8000/v1.")
