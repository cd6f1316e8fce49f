"""Settings that the environment may give."""

import os

from toolhone.core.errors import ToolhoneError

OTHER_KEY = "TOOLHONE_API_KEY"  # for an address that is not a provider's own


def count_from(variable: str, default: int, least: int = 1) -> int:
    """A whole number that the environment may set."""
    text = os.environ.get(variable, "").strip()
    if not text:
        return default
    if not text.isdecimal() or not least <= int(text) < 2**31:
        raise ToolhoneError(
            "USAGE", f"{variable} is `{text}`.", f"Set it to a whole number of {least} or more."
        )
    return int(text)


def key_from(variable: str | None) -> str:
    key = os.environ.get(variable or "", "").strip()
    if not (key.isascii() and key.isprintable()):
        message = f"{variable} has characters that no key has."
        raise ToolhoneError("BAD_KEY", message, "Copy it again.")
    return key
