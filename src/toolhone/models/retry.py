"""Wait out rate limits and outages, within a bound."""

import asyncio
import random
from collections.abc import Callable

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import plural
from toolhone.models.environment import count_from

RETRIES = 5
MAX_WAIT_SECONDS = 120.0


class OutageError(ToolhoneError):
    """A failure of the provider that may pass. `retry_after` is how long it asked us to wait."""

    retry_after: float | None = None


class Backoff:
    """The retries of one request."""

    def __init__(self, announce: Callable[[str], object] = lambda text: None) -> None:
        self._announce = announce
        self._tries = 0
        self._waited = 0.0

    async def wait(self, outage: OutageError) -> None:
        """Sleep until the next try, or raise if there is to be none."""
        self._tries += 1
        # Jitter keeps concurrent runs from coming back all at once.
        seconds = outage.retry_after or 2.0 ** min(self._tries - 2, 5) * random.uniform(1, 1.25)
        self._waited += seconds
        spent = self._tries > count_from("TOOLHONE_RETRIES", RETRIES, least=0)
        if spent or self._waited > MAX_WAIT_SECONDS:
            message = f"{outage.message} Gave up after {plural(self._tries, 'try', 'tries')}."
            raise ToolhoneError(outage.code, message, outage.fix) from None
        self._announce(f"{outage.message} Trying again in {seconds:.1f} s.")
        await asyncio.sleep(seconds)
