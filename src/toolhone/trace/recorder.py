"""Build the events of a run, for the readers of other programs' transcripts."""

from collections.abc import Iterable
from datetime import UTC, datetime
from itertools import count
from typing import Any

from toolhone.core.events import LOG_VERSION, Block, Call, Event, Kind, Result, Setup, Text, Verdict

# A call's tool, event and time, and any earlier call with its id that is still unanswered.
_Waiting = tuple[str, str, float | None, "_Waiting | None"]


class Recorder:
    """The events of one run. They can be changed until they are drained."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.ids = map(str, count(1))

    def drain(self, keep: int = 0) -> list[Event]:
        """Hand over all but the latest events, so that a long run is never held whole."""
        cut = max(len(self.events) - keep, 0)
        done, self.events = self.events[:cut], self.events[cut:]
        return done


class Agent:
    """Records one agent's steps. `cause` is the event and the call that began a sub-agent."""

    def __init__(
        self,
        recorder: Recorder,
        setup: Setup | None = None,
        cause: tuple[str | None, str | None] = (None, None),
        time: float | None = None,
    ) -> None:
        self.recorder = recorder
        self.setup = setup or Setup()
        self.id = next(recorder.ids)
        self.last = Event(
            version=LOG_VERSION,
            id=self.id,
            kind="start",
            agent_id=self.id,
            parent_event_id=cause[0],
            tool_call_id=cause[1],
            setup=self.setup,
            time=time,
        )
        recorder.events.append(self.last)
        self._unanswered: dict[str, _Waiting] = {}

    def add(self, kind: Kind, text: str = "", time: float | None = None) -> Event:
        self.last = Event(
            version=LOG_VERSION,
            id=next(self.recorder.ids),
            kind=kind,
            agent_id=self.id,
            parent_event_id=self.last.id,
            content_blocks=[Text(text)] if text else [],
            time=time,
        )
        self.recorder.events.append(self.last)
        return self.last

    def write(self, event: Event, blocks: Iterable[Block], time: float | None = None) -> None:
        """Add to a response. Some formats give one in several rows."""
        for block in blocks:
            event.content_blocks.append(block)
            if isinstance(block, Call):
                earlier = self._unanswered.get(block.id)
                self._unanswered[block.id] = (block.name, event.id, time, earlier)

    def response(self, time: float | None = None) -> Event:
        """The response that is under way, or a new one."""
        return self.last if self.last.kind == "assistant" else self.add("assistant", time=time)

    def answer(self, call_id: str, text: str, is_error: bool, time: float | None = None) -> Event:
        """A result. Ids get reused, so it belongs to the latest unanswered call that has its id."""
        name, parent, seconds = "", self.last.id, None
        if waiting := self._unanswered.pop(call_id, None):
            name, parent, began, earlier = waiting
            if time and began:
                seconds = time - began if time > began else 0.0
            if earlier:
                self._unanswered[call_id] = earlier
        self.last = Event(
            version=LOG_VERSION,
            id=next(self.recorder.ids),
            kind="tool",
            agent_id=self.id,
            parent_event_id=parent,
            tool_call_id=call_id if waiting else None,
            content_blocks=[Result(call_id, name, text, is_error)],
            time=time,
            seconds=seconds,
        )
        self.recorder.events.append(self.last)
        return self.last

    def use(self, call: Call, text: str, is_error: bool, seconds: float | None = None) -> Event:
        """A call that is logged together with its result."""
        time = self.last.time
        self.write(self.response(time), [call])
        event = self.answer(call.id, text, is_error, time)
        event.seconds = seconds
        return event

    def awaits(self, call_id: str) -> bool:
        return call_id in self._unanswered

    def judge(self, verdict: Verdict) -> None:
        self.add("verdict").verdict = verdict


def seconds_of(timestamp: Any) -> float | None:
    """An ISO 8601 time as seconds since the epoch. With no zone it is taken as UTC."""
    try:
        moment = datetime.fromisoformat(timestamp)
    except (TypeError, ValueError):
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
