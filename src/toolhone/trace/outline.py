"""A run as a tree: each call with its result, and sub-agents under the call that began them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from toolhone.core.events import Call, Event, Result
from toolhone.trace.error_text import has_failed

NUMBERED = frozenset({"system", "user", "assistant", "tool"})


@dataclass(eq=False)
class Step:
    number: int  # counts messages from 1 in the order of the log; 0 for what is not a message
    event: Event
    uses: list["Use"] = field(default_factory=list)
    below: list["Step"] = field(default_factory=list)  # on a sub-agent's `start`: what it did
    earlier: list["Step"] = field(default_factory=list)  # on `start`: history that it was given


@dataclass(eq=False)
class Use:
    """One call, and what came of it."""

    call: Call
    step: Step = field(repr=False)
    result: Result | None = None
    reply: Step | None = None  # the step that holds the result
    agents: list[Step] = field(default_factory=list)  # the `start` of each sub-agent

    @cached_property
    def failed(self) -> bool:
        return self.result is not None and has_failed(self.result)

    @property
    def succeeded(self) -> bool:
        return self.result is not None and not self.failed


def outline(events: Iterable[Event]) -> list[Step]:
    """The steps of the first agent. A result is a step of its own only where it has no call."""
    top: list[Step] = []
    homes: dict[str, list[Step]] = {}
    unanswered: defaultdict[tuple[str, str], list[Use]] = defaultdict(list)
    uses: dict[tuple[str | None, str | None], Use] = {}
    count = 0
    for event in events:
        count += event.kind in NUMBERED
        step = Step(count if event.kind in NUMBERED else 0, event)
        if event.setup and event.setup.history:
            step.earlier = outline(event.setup.history)
            for given in every_step(step.earlier):
                given.number = 0
        if event.kind == "start" and homes:
            homes[event.agent_id] = step.below
            cause = uses.get((event.parent_event_id, event.tool_call_id))
            (cause.agents if cause else top).append(step)
            continue
        for call in event.calls:
            step.uses.append(use := Use(call, step))
            unanswered[event.agent_id, call.id].append(use)
            uses[event.id, call.id] = use
        paired = False
        for result in event.results:
            if waiting := unanswered[event.agent_id, result.call_id]:
                use = waiting.pop()
                use.result, use.reply, paired = result, step, True
        if not paired or event.kind != "tool":
            homes.setdefault(event.agent_id, top).append(step)
    return top


def every_step(steps: Iterable[Step]) -> Iterator[Step]:
    """The whole tree, each cause before its effects."""
    for step in steps:
        yield step
        yield from every_step(step.below)
        replies: dict[Step, None] = {}
        for use in step.uses:
            yield from every_step(use.agents)
            if use.reply and use.reply is not step:
                replies[use.reply] = None
        yield from replies
