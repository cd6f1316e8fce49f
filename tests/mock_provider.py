"""A local server that speaks the APIs of OpenAI, Anthropic and Ollama from a script."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby

from toolhone.core.events import Call, Thinking


@dataclass
class Status:
    """An HTTP error."""

    code: int
    message: str = "The mock said no"
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """These events, exactly, as the whole stream."""

    events: list


CUT = object()  # as a part of a step: the connection drops here
REFUSAL = object()  # as a part of a step: it ends as a refusal


class MockProvider:
    """`with MockProvider(call("t", a=1), "Done.") as mock`, then `mock.url` as the base URL.

    Steps are those of `ScriptedModel`: text, a `call(...)`, `Thinking`, or a list of them; or a
    `Status`, `Raw`, or a function of the request's body. A function inside a list is run when the
    stream gets there. `first` has steps for the very first requests, whatever those hold.
    """

    def __init__(self, *steps, by_task=None, first=()):
        self.steps, self.by_task, self.first = steps, by_task or {}, list(first)
        self.requests = []  # bodies
        self.headers = []
        self.paths = []

    def __enter__(self):
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.mock = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def step_for(self, body):
        if self.first:
            return self.first.pop(0)
        messages = body.get("messages") or body["input"]
        task = next(m["content"] for m in messages if m.get("role") == "user")
        task = task if isinstance(task, str) else task[0]["text"]
        script = self.by_task.get(task.partition("\n\n<skill ")[0], self.steps)
        step = script[turn] if (turn := turn_of(body)) < len(script) else "Done."
        return step(body) if callable(step) else step


def turn_of(body):
    """How many replies the model has given so far."""
    if "messages" in body:
        return sum(message["role"] == "assistant" for message in body["messages"])
    kinds = ("function_call", "custom_tool_call", "reasoning")
    is_reply = (i.get("role") == "assistant" or i.get("type") in kinds for i in body["input"])
    return sum(reply for reply, _ in groupby(is_reply))


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        pass  # clients that are killed or interrupted hang up


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.mock.paths.append(self.path)
        self.send_error(404)

    def do_POST(self):
        mock = self.server.mock
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        if not (speak := _APIS.get(self.path.partition("?")[0].rpartition("/")[2])):
            mock.paths.append(self.path)
            self.send_error(404)
            return
        mock.requests.append(body)
        mock.headers.append(self.headers)
        mock.paths.append(self.path)
        step = mock.step_for(body)
        if isinstance(step, Status):
            data = json.dumps({"error": {"type": "error", "message": step.message}}).encode()
            kind = {"content-type": "application/json", "content-length": len(data)}
            self._begin(step.code, kind | step.headers)
            self.wfile.write(data)
            return
        parts = step if isinstance(step, list | tuple) else [step]
        if speak is _ollama:
            data = json.dumps(_ollama(parts)).encode()
            self._begin(200, {"content-type": "application/json", "content-length": len(data)})
            self.wfile.write(data)
            return
        self._begin(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for event in step.events if isinstance(step, Raw) else speak(parts, len(mock.requests)):
            if event is CUT:
                self.close_connection = True
                return
            name = f"event: {event['type']}\n" if "type" in event else ""
            data = f"{name}data: {event if isinstance(event, str) else json.dumps(event)}\n\n"
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data.encode()))
        self.wfile.write(b"0\r\n\r\n")

    def _begin(self, code, headers):
        self.send_response(code)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


def _halves(value):
    text = value if isinstance(value, str) else json.dumps(value)
    return text[: len(text) // 2], text[len(text) // 2 :]


def chunk(finish_reason=None, **delta):
    return {"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]}


def _openai(parts, number):
    calls = 0
    for part in parts:
        if isinstance(part, str):
            yield from (chunk(content=half) for half in _halves(part))
        elif isinstance(part, Thinking):
            yield from (chunk(reasoning_content=half) for half in _halves(part.text))
        elif isinstance(part, Call):
            start, rest = _halves(part.arguments)
            opening = {"id": part.id or f"call_{number}_{calls}", "type": "function"}
            function = {"name": part.name, "arguments": start}
            yield chunk(tool_calls=[{"index": calls, **opening, "function": function}])
            yield chunk(tool_calls=[{"index": calls, "function": {"arguments": rest}}])
            calls += 1
        elif part is REFUSAL:
            yield chunk(refusal="I cannot help with that.")
        elif part is CUT:
            yield CUT
        else:
            part()
    yield chunk("tool_calls" if calls else "stop")
    cached = {"total_tokens": 19, "prompt_tokens_details": {"cached_tokens": 4}}
    yield {"choices": [], "usage": {"prompt_tokens": 14, "completion_tokens": 5, **cached}}
    yield "[DONE]"


def _anthropic(parts, number):
    usage = {"input_tokens": 10, "output_tokens": 1, "cache_read_input_tokens": 4}
    message = {"id": f"msg_{number}", "role": "assistant", "model": "m", "content": []}
    yield {"type": "message_start", "message": message | {"type": "message", "usage": usage}}
    reason = "end_turn"
    for index, part in enumerate(parts):
        if isinstance(part, str):
            yield from _block(index, {"type": "text", "text": ""}, "text_delta", "text", part)
        elif isinstance(part, Thinking):
            opening = {"type": "thinking", "thinking": "", "signature": ""}
            *events, stop = _block(index, opening, "thinking_delta", "thinking", part.text)
            signature = {"type": "signature_delta", "signature": "signed"}
            yield from (*events, events[-1] | {"delta": signature}, stop)
        elif isinstance(part, Call):
            own = part.id or f"toolu_{number}_{index}"
            opening = {"type": "tool_use", "id": own, "name": part.name, "input": {}}
            yield from _block(index, opening, "input_json_delta", "partial_json", part.arguments)
            reason = "tool_use"
        elif part is REFUSAL:
            reason = "refusal"
        elif part is CUT:
            yield CUT
        else:
            part()
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": 5}}
    yield {"type": "message_stop"}


def _block(index, opening, kind, key, value):
    yield {"type": "content_block_start", "index": index, "content_block": opening}
    for half in _halves(value):
        yield {"type": "content_block_delta", "index": index, "delta": {"type": kind, key: half}}
    yield {"type": "content_block_stop", "index": index}


def _responses(parts, number):
    """A part that is a dictionary is an item, as it is."""
    yield {"type": "response.created", "response": {"id": f"resp_{number}"}}
    for index, part in enumerate(parts):
        own = f"{number}_{index}"
        if part is CUT:
            yield CUT
        elif callable(part):
            part()
        else:
            item = {"id": f"item_{own}"} | _item(part, f"call_{own}")
            yield {"type": "response.output_item.done", "output_index": index, "item": item}
    usage = {"input_tokens": 14, "output_tokens": 5, "total_tokens": 19}
    usage["input_tokens_details"] = {"cached_tokens": 4}
    yield {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}}


def _item(part, call_id):
    if isinstance(part, dict):
        return {"call_id": call_id} | part
    if isinstance(part, Thinking):
        summary = [{"type": "summary_text", "text": part.text}]
        return {"type": "reasoning", "summary": summary, "encrypted_content": "sealed"}
    if isinstance(part, Call):
        named = {"name": part.name, "arguments": "".join(_halves(part.arguments))}
        return {"type": "function_call", "call_id": part.id or call_id, **named}
    refusal = {"type": "refusal", "refusal": "I cannot help with that."}
    content = refusal if part is REFUSAL else {"type": "output_text", "text": part}
    return {"type": "message", "role": "assistant", "content": [content]}


def _ollama(parts):
    message = {"content": "", "thinking": "", "tool_calls": []}
    for part in parts:
        if isinstance(part, str):
            message["content"] += part
        elif isinstance(part, Thinking):
            message["thinking"] += part.text
        elif isinstance(part, Call):
            function = {"name": part.name, "arguments": part.arguments}
            message["tool_calls"].append({"function": function})
        else:
            part()
    counts = {"prompt_eval_count": 14, "eval_count": 5}
    return {"message": message, "done": True, "done_reason": "stop", **counts}


_APIS = {"chat": _ollama, "completions": _openai, "messages": _anthropic, "responses": _responses}
