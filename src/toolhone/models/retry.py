"""Ask again for a reply that broke off. The SDKs retry only what fails before a reply begins."""

import asyncio
import random
from collections.abc import Callable

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import plural
from toolhone.models.environment import count_from


def retries() -> int:
    return count_from("TOOLHONE_RETRIES", 5, least=0)


class OutageError(ToolhoneError):
    """A reply that broke off, and may come whole at the next try."""


class Backoff:
    """The retries of one request."""

    def __init__(self, announce: Callable[[str], object] = lambda text: None) -> None:
        self._announce = announce
        self._tries = 0

    async def wait(self, outage: OutageError) -> None:
        """Sleep until the next try, or raise if there is to be none."""
        self._tries += 1
        if self._tries > retries():
            message = f"{outage.message} Gave up after {plural(self._tries, 'try', 'tries')}."
            raise ToolhoneError(outage.code, message, outage.fix) from None
        # Jitter keeps concurrent runs from coming back all at once.
        seconds = 2.0 ** min(self._tries - 2, 5) * random.uniform(1, 1.25)
        self._announce(f"{outage.message} Trying again in {seconds:.1f} s.")
        await asyncio.sleep(seconds)
