"""Keep a run short when its provider is down."""

from toolhone.core.errors import ToolhoneError
from toolhone.core.prompt import Prompt
from toolhone.models.base import Model, OnCall, Reply
from toolhone.models.retry import OutageError

MAX_RETRIED = 3  # failed trials in a row; after that, a request gets one try
MAX_OUTAGES = 100  # and after that, the trials that are left wait for a later run

_OF_ONE_TASK = ("SERVER_", "GRADER_", "SETUP_", "CONTEXT_", "BAD_")


class Breaker:
    """A Model. Trials still try once while it is down, as it may be down for some tasks only."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._outages = 0
        self.name, self.defaults = model.name, model.defaults
        self.target, self.concurrency = model.target, model.concurrency

    @property
    def has_given_up(self) -> bool:
        return self._outages >= MAX_OUTAGES

    def count(self, error_code: str) -> None:
        """How a trial ended."""
        is_outage = error_code and not error_code.startswith(_OF_ONE_TASK)
        self._outages = self._outages + 1 if is_outage else 0

    async def reply(self, prompt: Prompt, on_call: OnCall) -> Reply:
        try:
            return await self._model.reply(prompt, on_call)
        except OutageError as outage:
            if self._outages < MAX_RETRIED or outage.code == "RATE_LIMITED":
                raise
            raise ToolhoneError(outage.code, outage.message, outage.fix) from None
