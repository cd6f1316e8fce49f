"""The tools of a task: where they come from, and how to read a model's calls of them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from toolhone.core.documents import Document
from toolhone.core.effects import seems_to_read
from toolhone.core.events import ASK_USER, BUILT_IN_TOOLS, Call, Event, Failure, Result
from toolhone.core.text import shorten
from toolhone.core.toolfiles import tools_of
from toolhone.core.tools import ToolSource, ToolSpec, compact_json
from toolhone.core.validation import InvalidSchemaError, Validator
from toolhone.evals.attempt import MadeCall
from toolhone.evals.settings import Settings
from toolhone.evals.tasks import Task, is_inline
from toolhone.sources import Source, parse_source
from toolhone.sources.opening import Definitions

if TYPE_CHECKING:
    from toolhone.toolset.overlay import Overlay

_REFUSED = ("INVALID_PARAMS", "UNKNOWN_TOOL")


def source_of(task: Task, folder: Path, settings: Settings) -> Source | ToolSource | None:
    given = settings.tools or task.tools
    if given is None or isinstance(given, ToolSource):
        return given
    if is_inline(given):
        return Definitions(folder, tools_of([Document("the suite", given, lambda at: 1)]))
    env, headers, timeout = settings.env, settings.headers, settings.timeout
    return parse_source(given, env=env, headers=headers, timeout=timeout, base=folder)


def is_definitions(source: object) -> bool:
    return isinstance(source, Definitions) or (isinstance(source, Source) and source.kind == "file")


@dataclass(frozen=True)
class Bench:
    """Suites name the original tools, and a model sees those of the overlay."""

    tools: dict[str, ToolSpec]  # the original ones
    overlay: "Overlay | None"

    def made_calls(self, events: Sequence[Event]) -> list[MadeCall]:
        """Each step's calls with their results. Providers reuse call ids from step to step."""
        replies = {(e.parent_event_id, r.call_id): (r, e) for e in events for r in e.results}
        made: list[MadeCall] = []
        for step in events:
            for call in step.calls:
                result, reply = replies.get((step.id, call.id), (None, None))
                seconds = (reply.seconds if reply else None) or 0.0
                made.append(self._made(call, result, len(made), step.id, seconds))
        return made

    def as_shown(self, failure: Failure) -> Failure:
        """With the names that the event log has, which `trace blame` looks for."""
        if not self.overlay or failure.kind == "skill" or failure.tool not in self.tools:
            return failure
        tool, parameter = self.overlay.shown_name(failure.tool or "", failure.parameter)
        return msgspec.structs.replace(failure, tool=tool, parameter=parameter)

    def _made(
        self, call: Call, result: Result | None, position: int, event_id: str, seconds: float
    ) -> MadeCall:
        name, args = call.name, call.arguments if isinstance(call.arguments, dict) else {}
        if self.overlay:
            name, args = self.overlay.original_call(name, args)
        tool = self.tools.get(name)
        built_in = not tool and name in BUILT_IN_TOOLS
        invalid = _violations(tool, args) if tool else []
        if isinstance(call.arguments, str):
            invalid = [(None, f"its arguments were not a JSON object: {shorten(call.arguments)}")]
        elif result and result.code in _REFUSED and not invalid:
            invalid = [(None, f"it was refused: {shorten(result.text, 160)}")]
        return MadeCall(
            tool=name,
            args=args,
            result=result.text if result else "",
            is_error=bool(result and result.is_error),
            invalid=invalid,
            is_read=seems_to_read(tool) if tool else built_in and name != ASK_USER,
            built_in=built_in,
            position=position,
            event_id=event_id,
            seconds=seconds,
        )


def _violations(tool: ToolSpec, args: dict[str, Any]) -> list[tuple[str | None, str]]:
    validator = _validator(compact_json(tool.input_schema))
    found = validator.violations(args) if validator else []
    return [(str(one.at[0]) if one.at else None, one.message) for one in found]


@lru_cache(maxsize=1024)
def _validator(schema: str) -> Validator | None:
    try:
        return Validator(json.loads(schema), whole="The arguments")
    except InvalidSchemaError:  # `check` reports that
        return None
