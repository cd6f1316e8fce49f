"""Notice an agent that is stuck on one failing call."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from toolhone.core.events import Call, Result

MAX_REPEATS = 3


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
