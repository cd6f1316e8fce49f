"""A task's `history`, to and from the events of a conversation."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from toolhone.core.events import LOG_VERSION, Block, Call, Event, Kind, Result, Text
from toolhone.evals.tasks import FixedCall, Task, Turn

if TYPE_CHECKING:
    from toolhone.toolset.overlay import Overlay


def history_events(task: Task, overlay: "Overlay | None") -> list[Event]:
    """The prompt and what followed it, under the names that the overlay shows."""
    steps = _steps([Turn(user=task.prompt), *task.history], overlay) if task.history else ()
    return [
        Event(version=LOG_VERSION, id=f"h{n}", kind=kind, agent_id="h", content_blocks=blocks)
        for n, (kind, blocks) in enumerate(steps)
    ]


def turns_of(events: Sequence[Event]) -> list[Turn]:
    turns = []
    for index, event in enumerate(events):
        if event.kind == "user" and event.text:
            turns.append(Turn(user=event.text))
        elif event.kind == "assistant" and (event.text or event.calls):
            calls = [_with_result(call, events[index:]) for call in event.calls]
            turns.append(Turn(assistant=event.text, calls=calls))
    return turns


def _with_result(call: Call, later: Sequence[Event]) -> FixedCall:
    results = (result for event in later for result in event.results if result.call_id == call.id)
    result = next(results, Result(call.id, call.name, ""))
    args = call.arguments if isinstance(call.arguments, dict) else {}
    return FixedCall(call.name, args, result.text, result.is_error)


def _steps(turns: list[Turn], overlay: "Overlay | None") -> Iterator[tuple[Kind, list[Block]]]:
    for number, turn in enumerate(turns):
        calls = [_shown(f"past_{number}_{n}", made, overlay) for n, made in enumerate(turn.calls)]
        if turn.user:
            yield "user", [Text(turn.user)]
        if turn.assistant or calls:
            yield "assistant", [Text(turn.assistant), *calls] if turn.assistant else [*calls]
        for call, made in zip(calls, turn.calls, strict=True):
            yield "tool", [Result(call.id, call.name, made.result, made.is_error)]


def _shown(call_id: str, made: FixedCall, overlay: "Overlay | None") -> Call:
    if not overlay:
        return Call(call_id, made.tool, made.args)
    args = {overlay.shown_name(made.tool, k)[1] or k: value for k, value in made.args.items()}
    return Call(call_id, overlay.shown_name(made.tool)[0], args)
