"""Where a server is, and how to name it without showing its secrets."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from toolhone.core.secrets import mask_known, mask_secrets, secrets_given


@dataclass(frozen=True, repr=False)
class Address:
    """A command to start, or a URL."""

    target: str | tuple[str, ...]
    env: Mapping[str, str] = field(default_factory=dict)
    headers: Mapping[str, str] = field(default_factory=dict)
    cwd: Path | None = None

    @cached_property
    def label(self) -> str:
        if isinstance(self.target, str):
            return self.mask(re.sub(r"(?<=://)[^/\s]*@|[?#].*", "", self.target))
        return shlex.join(map(self.mask, self.target))

    def mask(self, text: str) -> str:
        """Servers repeat their settings in errors, so all that one says goes through here."""
        return mask_secrets(mask_known(text, self._secrets))

    @cached_property
    def _secrets(self) -> set[str]:
        words = [self.target] if isinstance(self.target, str) else self.target
        return secrets_given({**self.env, **self.headers}, words)
