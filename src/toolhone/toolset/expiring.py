"""A store that forgets: by age, and oldest first when it is full."""

from collections import OrderedDict
from time import monotonic
from typing import Generic, TypeVar

V = TypeVar("V")


class Expiring(Generic[V]):
    def __init__(self, capacity: int, seconds: float) -> None:
        self._capacity = capacity
        self._seconds = seconds
        self._entries: OrderedDict[str, tuple[V, int, float]] = OrderedDict()  # value, size, end
        self._used = 0

    def get(self, key: str) -> V | None:
        self._trim()
        return self._entries[key][0] if key in self._entries else None

    def put(self, key: str, value: V, size: int = 1) -> None:
        self.drop(key)
        self._entries[key] = (value, size, monotonic() + self._seconds)
        self._used += size
        self._trim()

    def drop(self, key: str) -> None:
        if key in self._entries:
            self._used -= self._entries.pop(key)[1]

    def _trim(self) -> None:
        while self._entries:
            oldest, (_, _, end) = next(iter(self._entries.items()))
            if self._used <= self._capacity and monotonic() < end:
                return
            self.drop(oldest)
