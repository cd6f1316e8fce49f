"""Where a server is, and how to name it without showing its secrets."""

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from toolhone.core.secrets import mask_known, mask_secrets

_SECRET_NAME = re.compile(
    r"(?i)(?:key|token|secret|pass(?:wd|word|phrase)?|pwd|auth|authorization|credentials?|cookie"
    r"|bearer|dsn|\bpat)$"
)
_SETTING_NAME = re.compile(r"(?i)(?:^|_)(?:mode|env|level|transport|dir|path|root|home|file)$")
_URL = re.compile(r"\w://(?:([^/\s]*)@)?[^/?#\s]*([^?#\s]*)(?:[?#](\S*))?")
_OPAQUE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])(?=.*[A-Za-z\d]{12})[\w+=-]{16,}")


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
        # It is pasted back into a shell, so `MODE=stdio` must not spoil `stdio.js`.
        hidden = self._secrets_with(v for k, v in self.env.items() if not _SETTING_NAME.search(k))
        return shlex.join(mask_secrets(mask_known(word, hidden)) for word in self.target)

    def mask(self, text: str) -> str:
        """Servers repeat their settings in errors, so all that one says goes through here."""
        return mask_secrets(mask_known(text, self._secrets))

    @cached_property
    def _secrets(self) -> set[str]:
        return self._secrets_with(self.env.values())

    def _secrets_with(self, values: Iterable[str]) -> set[str]:
        words = [self.target] if isinstance(self.target, str) else list(self.target)
        found = {*values, *self.headers.values()}
        found |= {value.split()[-1] for value in self.headers.values() if value.strip()}
        for before, word in zip(["", *words], words, strict=False):
            found.update(_secrets_in_argument(before, word))
        for text in [*words, *self.env.values()]:
            found.update(_secrets_in_urls(text))
        return found


def _secrets_in_argument(before: str, word: str) -> Iterator[str]:
    flagged = before.startswith("-") and "=" not in before and _SECRET_NAME.search(before)
    if (flagged and not word.startswith("-")) or _OPAQUE.fullmatch(word):
        yield word
    if pair := re.fullmatch(r"([\w.-]+)\s*(?:=|:(?!//))\s*(\S.*)", word):
        name, value = pair.groups()
        is_setting = before in ("-e", "--env", "-H", "--header") or name.isupper()
        if is_setting or _SECRET_NAME.search(name):
            yield from (value, value.split()[-1])
        yield from _secrets_in_argument(name, value)


def _secrets_in_urls(text: str) -> Iterator[str]:
    for user, path, query in _URL.findall(text):
        values = [pair.partition("=")[2] or pair for pair in query.split("&")]
        for secret in (user.split(":", 1)[-1], *values, *filter(_OPAQUE.match, path.split("/"))):
            yield from (secret, unquote(secret))
