"""What ends a run that would not end by itself: its budget, and a call that keeps failing."""

import asyncio
import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from toolhone.agent.options import RunOptions
from toolhone.agent.result import Stop
from toolhone.core.events import Call, Event, Result, encode_event
from toolhone.core.prompt import Prompt
from toolhone.core.text import plural
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import compact_json

RESERVE = 0.05  # a step begun with less of the token budget than this would overrun it
MAX_REPEATS = 3


class Budget:
    """Sub-agents draw on the same one."""

    def __init__(self, options: RunOptions) -> None:
        self._options = options
        self._steps = self._tokens = 0
        self._now = asyncio.get_running_loop().time
        self.deadline = None if options.max_seconds is None else self._now() + options.max_seconds

    def spend(self, prompt: Prompt, step: Event) -> None:
        self._steps += 1
        if self._options.max_tokens is not None:
            self._tokens += (step.usage and step.usage.total) or _estimate(prompt, step)

    def spent(self) -> tuple[Stop, str] | None:
        """The limit that forbids another step, if one does."""
        most = self._options.max_tokens
        if self._steps >= self._options.max_steps:
            return Stop.STEP_LIMIT, f"The limit of {plural(self._steps, 'step')} was reached."
        if most is not None and most - self._tokens < most * RESERVE:
            return Stop.TOKEN_BUDGET, f"{self._tokens:,} of {most:,} tokens were used."
        return self.out_of_time()

    def out_of_time(self) -> tuple[Stop, str] | None:
        if self.deadline is None or self._now() < self.deadline - 0.001:  # timers may fire early
            return None
        return Stop.TIME_LIMIT, f"The limit of {self._options.max_seconds:g} s was reached."


class Repeats:
    def __init__(self, is_read: Callable[[Call], bool]) -> None:
        self._is_read = is_read
        self._failures: Counter[tuple[str, str]] = Counter()

    def stuck_on(self, calls: Sequence[Call], results: Mapping[str, Result]) -> str | None:
        """Take in one step, and name the tool whose same call has now failed too often."""
        failed = {_identity(call) for call in calls if results[call.id].is_error}
        for call in calls:
            if results[call.id].is_error:
                continue
            if self._is_read(call):
                self._failures.pop(_identity(call), None)
            else:  # something has changed, as between two runs of failing tests
                self._failures.clear()
        self._failures.update(failed)
        return next((key[0] for key in failed if self._failures[key] >= MAX_REPEATS), None)


def _identity(call: Call) -> tuple[str, str]:
    return call.name, json.dumps(call.arguments, sort_keys=True)


def _estimate(prompt: Prompt, step: Event) -> int:
    """For a server that reports no usage, where a budget would otherwise never run out."""
    said = b"".join(map(encode_event, [*prompt.history, step])).decode()
    return count_tokens(prompt.system + compact_json(prompt.setup.tools) + said + prompt.attachment)
