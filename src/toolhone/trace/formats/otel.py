"""OpenTelemetry GenAI spans in OTLP JSON, one document or one a line."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Any

import msgspec

from toolhone.core.events import Event, Text, Thinking
from toolhone.trace.content import call_of, definitions_of, text_of, usage_with_cache
from toolhone.trace.logfile import LogFile, parse
from toolhone.trace.recorder import Agent, Recorder
from toolhone.trace.transcripts import Format, Transcripts
from toolhone.trace.vocabulary import UNRECORDED

_ADK = "gcp.vertex.agent."
_KEPT = ("gen_ai.", f"{_ADK}tool_", "error.type")
_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion")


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


class _Scope(msgspec.Struct):
    spans: list[Any] = []


class _Resource(msgspec.Struct, rename="camel"):
    scope_spans: list[_Scope] = []
    instrumentation_library_spans: list[_Scope] = []


class _Export(msgspec.Struct, rename="camel"):
    resource_spans: list[_Resource] = []
    batches: list[_Resource] = []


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
        value = str(self.get(*(f"usage.{key}" for key in keys))).removesuffix(".0")
        return int(value) if value.isdecimal() else 0

    def ancestors(self) -> Iterator["_Span"]:
        span = self.parent
        for _ in range(200):  # ids can go round in a circle
            if span:
                yield span
                span = span.parent

    @property
    def tool(self) -> str | None:
        if self.get("operation.name") != "execute_tool":
            return None
        return str(self.get("tool.name") or self.raw.name.removeprefix("execute_tool "))

    @property
    def has_usage(self) -> bool:
        return any(key.startswith("gen_ai.usage.") for key in self.values)

    def messages(self, key: str, older: str) -> list[tuple[Any, str, str]]:
        """Role, text and reasoning, from a list or from the older numbered attributes."""
        if listed := self.listed(key):
            return [(m.get("role"), _parts(m, "text"), _parts(m, "reasoning")) for m in listed]
        numbers = takewhile(lambda n: self.get(f"{older}.{n}.role"), count())
        return [
            (self.get(f"{older}.{n}.role"), text_of(self.get(f"{older}.{n}.content")), "")
            for n in numbers
        ]


def _parts(message: dict[str, Any], kind: str) -> str:
    parts = message.get("parts")
    if not isinstance(parts, list):
        return text_of(message.get("content")) if kind == "text" else ""
    return text_of(
        [p.get("content") for p in parts if isinstance(p, dict) and p.get("type") == kind]
    )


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
    if not isinstance(row, dict):
        return False
    return "resourceSpans" in row or "Spans" in str(row.get("batches"))


def read(file: LogFile, transcripts: Transcripts) -> Iterator[list[Event]]:
    conversations = defaultdict(list)
    for span in _steps(_spans(file)):
        named = (s.get("conversation.id") for s in reversed([span, *span.ancestors()]))
        conversations[str(next(filter(None, named), span.raw.trace_id))].append(span)
    for spans in conversations.values():
        yield _events(spans)


def _spans(file: LogFile) -> list[_Span]:
    spans: dict[tuple[str, str], _Span] = {}
    for export in file.rows(_Export):
        for resource in export.resource_spans + export.batches:
            for scope in resource.scope_spans + resource.instrumentation_library_spans:
                for raw in file.each(scope.spans, _RawSpan):
                    kept = (a for a in raw.attributes or [] if a.key.startswith(_KEPT))
                    values = {attribute.key: _plain(attribute.value) for attribute in kept}
                    raw.attributes = None
                    spans[raw.trace_id, raw.span_id or str(len(spans))] = _Span(raw, values)
    for span in spans.values():
        span.parent = spans.get((span.raw.trace_id, span.raw.parent_span_id or ""))
    return sorted(spans.values(), key=lambda span: span.raw.start_time_unix_nano)


def _steps(spans: list[_Span]) -> Iterator[_Span]:
    """Tool calls and model requests. Instrumentations nest, and then report the same one twice."""
    wrappers = {outer for span in spans if span.has_usage for outer in span.ancestors()}
    for span in spans:
        if span.tool:
            if not (span.parent and _same_call(span.parent, span)):
                yield span
        elif span not in wrappers and (
            span.has_usage or span.get("operation.name") in _MODEL_OPERATIONS
        ):
            yield span


def _same_call(outer: _Span, inner: _Span) -> bool:
    ids = [str(found) for span in (outer, inner) if (found := span.get("tool.call.id"))]
    return outer.tool == inner.tool and len(set(ids)) < 2


def _events(spans: list[_Span]) -> list[Event]:
    recorder = Recorder()
    agents: dict[_Span | None, Agent] = {None: Agent(recorder)}
    causes: dict[_Span | None, tuple[str, str]] = {}
    responses: dict[Agent, Event] = {}
    heard: set[tuple[Agent, int, str]] = set()
    for span in spans:
        under = next((outer for outer in span.ancestors() if outer in causes), None)
        if under not in agents:
            agents[under] = Agent(recorder, cause=causes[under])
        agent = agents[under]
        if span.tool:
            causes[span] = _call(agent, span, responses.get(agent))
        else:
            responses[agent] = _request(agent, span, heard)
    return recorder.events


def _request(agent: Agent, span: _Span, heard: set[tuple[Agent, int, str]]) -> Event:
    began, ended = span.raw.start_time_unix_nano / 1e9, span.raw.end_time_unix_nano / 1e9
    agent.setup.model = agent.setup.model or text_of(span.get("request.model"))
    agent.setup.tools = agent.setup.tools or definitions_of(span.listed("tool.definitions"))
    system = _parts({"parts": span.listed("system_instructions")}, "text")
    given = [("system", system, ""), *span.messages("input.messages", "prompt")]
    for place, (role, text, _) in enumerate(given):  # every request repeats the history
        if role in ("system", "user") and text and (agent, place, text) not in heard:
            heard.add((agent, place, text))
            agent.add("user" if role == "user" else "system", text, began)
    event = agent.add("assistant", time=ended or began)
    for _, text, reasoning in span.messages("output.messages", "completion")[:1]:
        agent.write(event, [block for block in (Thinking(reasoning), Text(text)) if block.text])
    event.usage = usage_with_cache(
        span.tokens("input_tokens", "prompt_tokens"),
        span.tokens("output_tokens", "completion_tokens"),
        span.tokens("cache_read.input_tokens", "cache_read_input_tokens"),
    )
    return event


def _call(agent: Agent, span: _Span, response: Event | None) -> tuple[str, str]:
    began, ended = span.raw.start_time_unix_nano / 1e9, span.raw.end_time_unix_nano / 1e9
    arguments = span.get("tool.call.arguments", f"{_ADK}tool_call_args")
    call = call_of(text_of(span.get("tool.call.id")) or span.raw.span_id, span.tool, arguments)
    if arguments is None:  # recording content is opt-in
        call.arguments = UNRECORDED
    response = response or agent.add("assistant", time=began)
    agent.write(response, [call], began)
    status = span.raw.status or {}
    failed = status.get("code") in (2, "2", "STATUS_CODE_ERROR") or bool(span.get("error.type"))
    text = span.get("tool.call.result", f"{_ADK}tool_response")
    if failed and text is None:
        text = status.get("message") or span.get("error.type")
    agent.answer(call.id, text_of(text), failed, ended or began)
    return response.id, call.id


FORMAT = Format("OpenTelemetry", recognises, read)
