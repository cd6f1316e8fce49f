"""OpenTelemetry spans in the GenAI or the OpenInference convention.

A file holds OTLP JSON, one document or one a line, or spans as an SDK or Phoenix prints them.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec

from toolhone.core.events import Block, Call, Event, Text, Thinking
from toolhone.trace.content import call_of, definitions_of, text_of, usage_with_cache
from toolhone.trace.logfile import LogFile, parse
from toolhone.trace.recorder import Agent, Recorder, seconds_of
from toolhone.trace.transcripts import Format, Transcripts
from toolhone.trace.vocabulary import UNRECORDED

_ADK = "gcp.vertex.agent."
_KEPT = ("gen_ai.", f"{_ADK}tool_", "error.type", "openinference.", "llm.", "tool", "ai.toolCall.",
    "input.value", "output.value", "session.id", "traceloop.span.kind")  # fmt: skip
_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion", "LLM")
_FIELD = re.compile(r"(?:message\.)?(?:(tool_calls|contents)\.(\d+)\.)?(?:.*\.)?(\w+)")


class _Attribute(msgspec.Struct):
    key: str
    value: Any = None


class _RawSpan(msgspec.Struct, rename="camel"):
    trace_id: str = ""
    span_id: str = ""
    parent_span_id: str | None = None
    name: str = ""
    start_time_unix_nano: float = 0
    end_time_unix_nano: float = 0
    attributes: list[_Attribute] | None = None
    status: dict[str, Any] | None = None


class _Printed(msgspec.Struct):
    context: dict[str, Any]
    attributes: dict[str, Any] = {}
    name: str = ""
    parent_id: str | None = None
    start_time: Any = None
    end_time: Any = None
    status: dict[str, Any] = {}
    status_code: str | None = None
    status_message: str | None = None


class _Scope(msgspec.Struct):
    spans: list[Any] = []


class _Resource(msgspec.Struct, rename="camel"):
    scope_spans: list[_Scope] = []
    instrumentation_library_spans: list[_Scope] = []


class _Export(msgspec.Struct, rename="camel"):
    resource_spans: list[_Resource] = []
    batches: list[_Resource] = []


@dataclass
class _Message:
    role: Any
    blocks: list[Block] = field(default_factory=list)
    results: list[tuple[str, str]] = field(default_factory=list)  # the call's id, and the text


@dataclass(eq=False)
class _Span:
    raw: _RawSpan
    values: dict[str, Any]
    parent: "_Span | None" = None

    def get(self, *keys: str) -> Any:
        """The first of these attributes that is set. `gen_ai.` is understood."""
        names = (name for key in keys for name in (f"gen_ai.{key}", key))
        return next((self.values[name] for name in names if name in self.values), None)

    def listed(self, key: str) -> list[dict[str, Any]]:
        value = self.get(key)
        items = parse(value, list) if isinstance(value, str) else value
        return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []

    def tokens(self, *keys: str) -> int:
        names = (name for key in keys for name in (f"usage.{key}", f"llm.token_count.{key}"))
        value = str(self.get(*names)).removesuffix(".0")
        return int(value) if value.isdecimal() else 0

    def ancestors(self) -> Iterator["_Span"]:
        span = self.parent
        for _ in range(200):  # ids can go round in a circle
            if span:
                yield span
                span = span.parent

    @property
    def operation(self) -> Any:
        return self.get("operation.name", "openinference.span.kind")

    @property
    def tool(self) -> str | None:
        if self.operation not in ("execute_tool", "TOOL") and not self.get("ai.toolCall.name"):
            return None
        name = self.get("tool.name", "ai.toolCall.name")
        return str(name or self.raw.name.removeprefix("execute_tool "))

    @property
    def call_id(self) -> str:
        return text_of(self.get("tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id"))

    @property
    def has_usage(self) -> bool:
        return any(key.startswith(("gen_ai.usage.", "llm.token_count.")) for key in self.values)

    @cached_property
    def inputs(self) -> list[_Message]:
        return self._messages("input", "prompt")

    @cached_property
    def outputs(self) -> list[_Message]:
        return self._messages("output", "completion")[:1]  # the rest are other choices

    def _messages(self, side: str, older: str) -> list[_Message]:
        """The `input` or `output`, from a list or from numbered attributes."""
        if listed := self.listed(f"{side}.messages"):
            return list(map(_listed_message, listed))
        numbered = self.numbered(f"gen_ai.{older}.") or self.numbered(f"llm.{side}_messages.")
        return list(map(_numbered_message, numbered))

    def numbered(self, prefix: str) -> list[dict[str, Any]]:
        """For each N, the attributes `PREFIX.N.NAME` by name."""
        found: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        for key, value in self.values.items():
            number, _, name = key.removeprefix(prefix).partition(".")
            if number.isdecimal():
                found[int(number[:9])][name] = value
        return [found[number] for number in sorted(found)]


def _listed_message(given: dict[str, Any]) -> _Message:
    message, parts = _Message(given.get("role")), given.get("parts")
    for part in parts if isinstance(parts, list) else [given | {"type": "text"}]:
        match part:
            case {"type": "text" | "reasoning" as kind, "content": content} if content:
                message.blocks.append((Text if kind == "text" else Thinking)(text_of(content)))
            case {"type": "tool_call" | "server_tool_call"}:
                name, arguments = text_of(part.get("name")), part.get("arguments")
                message.blocks.append(call_of(text_of(part.get("id")), name, arguments))
            case {"type": "tool_call_response" | "server_tool_call_response"}:
                said = part.get("response", part.get("result"))
                message.results.append((text_of(part.get("id")), text_of(said)))
    return message


def _numbered_message(attributes: dict[str, Any]) -> _Message:
    own: dict[str, str] = {}
    inner: defaultdict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    for key, value in attributes.items():
        if found := _FIELD.fullmatch(key):
            (inner[found[1], found[2]] if found[1] else own)[found[3]] = text_of(value)
    message = _Message(own.get("role"))
    text = own.get("content") or text_of(
        [part["text"] for part in inner.values() if "text" in part]
    )
    if message.role == "tool" or "tool_call_id" in own:
        message.results.append((own.get("tool_call_id", ""), text))
    elif text:
        message.blocks.append(Text(text))
    calls = (part for (kind, _), part in inner.items() if kind == "tool_calls")
    message.blocks += [call_of(c.get("id"), c.get("name"), c.get("arguments")) for c in calls]
    return message


def _plain(value: Any) -> Any:
    """An OTLP `AnyValue` as JSON."""
    kind, inner = next(iter(value.items()), ("", None)) if isinstance(value, dict) else ("", None)
    items = inner.get("values") if isinstance(inner, dict) else None
    if kind == "intValue" and str(inner).lstrip("-").isdecimal():
        return int(str(inner))
    if kind == "kvlistValue" and isinstance(items, list):
        return {str(i.get("key")): _plain(i.get("value")) for i in items if isinstance(i, dict)}
    return list(map(_plain, items)) if isinstance(items, list) else inner


def recognises(row: Any) -> bool:
    match row:
        case {"resourceSpans": _} | {"context": {"span_id": _}, "attributes": dict()}:
            return True
        case {"batches": batches}:
            return "Spans" in str(batches)
    return False


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    spans = _spans(file)
    seen: set[str] = set()
    has_calls = False
    for steps in _conversations(spans):
        events = _Conversation(steps, seen).events
        has_calls = has_calls or any(event.calls for event in events)
        yield events
    for span in [] if has_calls else spans:  # in a convention that is not known here
        if span.get("tool.name", "tool_name") or span.get("traceloop.span.kind") == "tool":
            file.skip({"type": "tool"})


def _conversations(spans: list[_Span]) -> Iterable[list[_Span]]:
    """By their id, or else by trace. A trace that opens with another's result goes on from it."""
    found: dict[str, list[_Span]] = {}
    askers: dict[str, list[_Span]] = {}  # by the id of a call that has no result yet
    for span in _steps(spans):
        outer = reversed([span, *span.ancestors()])
        named = next(filter(None, (s.get("conversation.id", "session.id") for s in outer)), None)
        results = [call_id for message in span.inputs for call_id, _ in message.results]
        earlier = [askers.pop(call_id) for call_id in results if call_id in askers]
        steps = found.setdefault(
            str(named or span.raw.trace_id), earlier[-1] if earlier and not named else []
        )
        steps.append(span)
        blocks = (block for message in span.outputs for block in message.blocks)
        askers |= {block.id: steps for block in blocks if isinstance(block, Call) and block.id}
    return {id(steps): steps for steps in found.values()}.values()


def _spans(file: LogFile) -> list[_Span]:
    spans: dict[tuple[str, str], _Span] = {}
    for row in file.rows(dict):
        for raw, values in (_printed if "context" in row else _exported)(row, file):
            kept = {key: value for key, value in values.items() if key.startswith(_KEPT)}
            spans[raw.trace_id, raw.span_id or str(len(spans))] = _Span(raw, kept)
    for span in spans.values():
        span.parent = spans.get((span.raw.trace_id, span.raw.parent_span_id or ""))
    return sorted(spans.values(), key=lambda span: span.raw.start_time_unix_nano)


def _exported(row: Any, file: LogFile) -> Iterator[tuple[_RawSpan, dict[str, Any]]]:
    for export in file.each([row], _Export):
        for resource in export.resource_spans + export.batches:
            for scope in resource.scope_spans + resource.instrumentation_library_spans:
                for raw in file.each(scope.spans, _RawSpan):
                    attributes, raw.attributes = raw.attributes or [], None
                    yield (
                        raw,
                        {a.key: _plain(a.value) for a in attributes if a.key.startswith(_KEPT)},
                    )


def _printed(row: Any, file: LogFile) -> Iterator[tuple[_RawSpan, dict[str, Any]]]:
    for span in file.each([row], _Printed):
        ids = (text_of(span.context.get(key)) for key in ("trace_id", "span_id"))
        raw = _RawSpan(next(ids), next(ids), span.parent_id, span.name)
        raw.start_time_unix_nano = (seconds_of(span.start_time) or 0) * 1e9
        raw.end_time_unix_nano = (seconds_of(span.end_time) or 0) * 1e9
        raw.status = {
            "code": f"STATUS_CODE_{span.status_code or span.status.get('status_code')}",
            "message": span.status_message or span.status.get("description"),
        }
        yield raw, span.attributes


def _steps(spans: list[_Span]) -> Iterator[_Span]:
    """Tool calls and model requests. Instrumentations nest, and then report the same one twice."""
    wrappers = {outer for span in spans if span.has_usage for outer in span.ancestors()}
    for span in spans:
        if span.tool:
            if not (span.parent and _same_call(span.parent, span)):
                yield span
        elif span not in wrappers and (span.has_usage or span.operation in _MODEL_OPERATIONS):
            yield span


def _same_call(outer: _Span, inner: _Span) -> bool:
    return outer.tool == inner.tool and len({outer.call_id, inner.call_id} - {""}) < 2


class _Conversation:
    """A call can show in a response, in a span of its own, and in every later request."""

    def __init__(self, spans: list[_Span], seen: set[str]) -> None:
        recorder = Recorder()
        self.events = recorder.events
        self.seen = seen  # ids of calls, since another trace may go on from this one's history
        self.has_tool_spans = any(span.tool for span in spans)
        self.asked: list[tuple[Agent, Event, Call]] = []  # in a response, with no result yet
        self.responses: dict[Agent, Event] = {}
        self.heard: set[tuple[Agent, int, str]] = set()
        agents: dict[_Span | None, Agent] = {None: Agent(recorder)}
        causes: dict[_Span | None, tuple[str, str]] = {}
        for span in spans:
            under = next((outer for outer in span.ancestors() if outer in causes), None)
            if under not in agents:
                agents[under] = Agent(recorder, cause=causes[under])
            if span.tool:
                causes[span] = self._call(agents[under], span)
            else:
                self._request(agents[under], span)

    def _request(self, agent: Agent, span: _Span) -> None:
        began, ended = span.raw.start_time_unix_nano / 1e9, span.raw.end_time_unix_nano / 1e9
        schemas = [text_of(tool.get("tool.json_schema")) for tool in span.numbered("llm.tools.")]
        tools = span.listed("tool.definitions") or [parse(schema, dict) or {} for schema in schemas]
        agent.setup.model = agent.setup.model or text_of(
            span.get("request.model", "llm.model_name")
        )
        agent.setup.tools = agent.setup.tools or definitions_of(tools)
        system = _listed_message({"role": "system", "parts": span.listed("system_instructions")})
        for place, message in enumerate([system, *span.inputs]):
            self._history(agent, place, message, began)
        event = self.responses[agent] = agent.add("assistant", time=ended or began)
        for message in span.outputs:
            self._write(agent, event, message.blocks)
        event.usage = usage_with_cache(
            span.tokens("input_tokens", "prompt_tokens", "prompt"),
            span.tokens("output_tokens", "completion_tokens", "completion"),
            span.tokens(
                "cache_read.input_tokens", "cache_read_input_tokens", "prompt_details.cache_read"
            ),
        )

    def _write(self, agent: Agent, event: Event, blocks: list[Block]) -> None:
        agent.write(event, blocks)
        calls = [block for block in blocks if isinstance(block, Call)]
        self.asked += [(agent, event, call) for call in calls]
        self.seen.update(call.id for call in calls)

    def _history(self, agent: Agent, place: int, message: _Message, time: float) -> None:
        """Take what is new, since every request repeats the history."""
        text = "\n".join(block.text for block in message.blocks if isinstance(block, Text))
        if message.role in ("system", "user") and text and (agent, place, text) not in self.heard:
            self.heard.add((agent, place, text))
            agent.add("user" if message.role == "user" else "system", text, time)
        missed: list[Block] = [
            b for b in message.blocks if isinstance(b, Call) and b.id and b.id not in self.seen
        ]
        if missed and not self.has_tool_spans:
            self._write(agent, agent.response(time), missed)
        for call_id, said in message.results:
            if (agent, place, call_id) not in self.heard and self._take(agent, call_id, None):
                agent.answer(call_id, said, said.startswith("Error"), time)
            self.heard.add((agent, place, call_id))

    def _take(self, agent: Agent, call_id: str, name: str | None) -> tuple[Event, Call] | None:
        """The call that a result is for: by its id, or else the first of that tool."""
        waiting = [entry for entry in self.asked if entry[0] is agent]
        fitting = [entry for entry in waiting if entry[2].id == call_id and (call_id or not name)]
        latest = self.responses.get(agent)
        for entry in fitting or [e for e in waiting if e[2].name == name and e[1] is latest]:
            self.asked.remove(entry)
            return entry[1:]
        return None

    def _call(self, agent: Agent, span: _Span) -> tuple[str, str]:
        began, ended = span.raw.start_time_unix_nano / 1e9, span.raw.end_time_unix_nano / 1e9
        if asked := self._take(agent, span.call_id, span.tool):
            response, call = asked
        else:
            arguments = span.get(
                "tool.call.arguments", f"{_ADK}tool_call_args", "ai.toolCall.args", "input.value"
            )
            call = call_of(span.call_id or span.raw.span_id, span.tool, arguments)
            if arguments is None:  # recording content is opt-in
                call.arguments = UNRECORDED
            response = self.responses.get(agent) or agent.add("assistant", time=began)
            agent.write(response, [call])
        status = span.raw.status or {}
        failed = status.get("code") in (2, "2", "STATUS_CODE_ERROR") or bool(span.get("error.type"))
        text = span.get(
            "tool.call.result", f"{_ADK}tool_response", "ai.toolCall.result", "output.value"
        )
        if failed and text is None:
            text = status.get("message") or span.get("error.type")
        result = agent.answer(call.id, text_of(text), failed, ended or began)
        result.seconds = max(ended - began, 0) if began else None
        return response.id, call.id


FORMAT = Format("OpenTelemetry", recognises, read)
