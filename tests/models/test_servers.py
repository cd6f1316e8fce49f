"""Servers as they really answer: gateways, older ones, and mocks of a few lines."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.mock_provider import chunk
from toolhone import ToolhoneError
from toolhone.core.events import Call, Event, Result, Setup, Text, Thinking, Usage
from toolhone.core.prompt import Prompt
from toolhone.models import messages
from toolhone.models.base import ask
from toolhone.models.providers import deepseek
from toolhone.models.registry import open_model
from toolhone.models.retry import OutageError

pytestmark = pytest.mark.needs("the models extra")
both = pytest.mark.parametrize("provider", ["openai", "anthropic"])

SSE, JSON = "text/event-stream", "application/json"
ROUTES = ("/v1/chat/completions", "/v1/messages")


@contextmanager
def serving(body, kind=SSE, status=200, headers=(), routes=ROUTES, hold=None):
    """HTTP/1.0, so the end of the connection is the end of the body."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            server.paths.append(self.path)
            if self.path not in routes:
                return self.send_error(404)
            self.send_response(status)
            for name, value in {"content-type": kind, **dict(headers)}.items():
                if value:
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())
            return hold and hold.wait()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.bodies = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def event(kind, *blocks, **fields):
    return Event(version=1, id=kind, kind=kind, agent_id="0", content_blocks=[*blocks], **fields)


def prompt(provider, *history, **options):
    setup = Setup(f"{provider}:m", options=options)
    return Prompt(setup, "", [event("user", Text("Go.")), *history], "")


async def reply_to(provider, *answer, **how):
    with serving(*answer, **how) as server:
        async with open_model(f"{provider}:m", f"{server.url}/v1") as model:
            return await model.reply(prompt(provider), lambda call: None)


async def failure_of(provider, *answer, **how):
    with pytest.raises(ToolhoneError) as raised:
        await reply_to(provider, *answer, **how)
    return raised.value


def stream(*events):
    return "".join(
        f"data: {e if isinstance(e, str) else json.dumps(e, ensure_ascii=False)}\r\n\r\n"
        for e in events
    )


def piece(name=None, arguments="", **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


def bare_call(stop_reason):
    block = {"type": "tool_use", "id": "a", "name": "wipe", "input": {}}
    return stream(
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "ping"},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}},
    )


WHOLE = {
    "openai": {
        "choices": [
            {
                "message": {
                    "content": "Hi",
                    "tool_calls": [piece("a", '{"x":1}', id="1"), piece("b")],
                }
            }
        ],
        "usage": {"prompt_tokens": 3, "completion_tokens": 2},
    },
    "anthropic": {
        "content": [
            {"type": "text", "text": "Hi"},
            {"type": "tool_use", "id": "1", "name": "a", "input": {"x": 1}},
            {"type": "tool_use", "name": "b", "input": {}},
        ],
        "usage": {"input_tokens": 3, "output_tokens": 2},
    },
}


@both
@pytest.mark.parametrize("kind", [JSON, None])
async def test_a_server_that_does_not_stream_is_understood(provider, kind):
    reply = await reply_to(provider, WHOLE[provider], kind)
    text, first, second = reply.blocks
    assert (text, first, reply.usage) == (Text("Hi"), Call("1", "a", {"x": 1}), Usage(3, 2))
    assert (second.name, second.arguments) == ("b", {}) and second.id


@pytest.mark.parametrize(
    ("provider", "suffix"),
    [
        *[(name, suffix) for name in WHOLE for suffix in ("", "/", "/v1/")],
        *zip(WHOLE, ROUTES, strict=True),
    ],
)
async def test_the_address_may_have_v1_or_not(provider, suffix):
    with serving(WHOLE[provider], JSON) as server:
        async with open_model(f"{provider}:m", server.url + suffix) as model:
            for _ in range(2):
                assert (await model.reply(prompt(provider), print)).text == "Hi"
    assert len([path for path in server.paths if path not in ROUTES]) <= 1


async def test_a_server_with_no_v1_is_asked_once():
    with serving(WHOLE["openai"], JSON, routes=["/chat/completions"]) as server:
        async with open_model("openai:m", server.url) as model:
            await model.reply(prompt("openai"), print)
    assert server.paths == ["/chat/completions"]


@pytest.mark.parametrize("kind", [SSE, JSON, "text/plain", None])
@pytest.mark.parametrize("end", ["[DONE]", chunk("stop")], ids=["no reason", "no mark"])
async def test_a_stream_needs_no_label_no_usage_and_only_one_sign_of_its_end(kind, end):
    parts = chunk(content=[{"type": "text", "text": "茶"}])
    body = ": waiting\n\n" + stream({"choices": []}, chunk(content="a\u2028"), parts, "", end)
    assert (await reply_to("openai", body, kind)).text == "a\u2028茶"


async def test_a_connection_that_stays_open_after_the_end_is_not_waited_for():
    hold = threading.Event()
    with serving(stream(chunk(content="Hi"), "[DONE]"), hold=hold) as server:
        async with open_model("openai:m", f"{server.url}/v1") as model:
            assert (await model.reply(prompt("openai"), print)).text == "Hi"
        hold.set()


@pytest.mark.parametrize(
    ("pieces", "calls"),
    [
        ([piece("a", '{"x":1}'), piece("a", '{"x":2}')], [("a", {"x": 1}), ("a", {"x": 2})]),
        ([piece("a"), piece("b", {})], [("a", {}), ("b", {})]),
        ([piece("a", "{}", index=0), piece("b", "{}", index=0)], [("a", {}), ("b", {})]),
        ([piece("a", '{"x"', index=0, id="1"), piece(None, ":1}")], [("a", {"x": 1})]),
        ([piece("a", '{"x":'), piece("a", "{}}"), piece("a")], [("a", {"x": {}})]),
        ([piece("ge", index=0), piece("t", index=0), piece(None, "{}", index=0)], [("get", {})]),
        ([piece("a", None, index=3)], [("a", {})]),
        (
            [piece("a", '{"x"', id="1"), piece("b", "{}", id="2"), piece(None, ":1}", id="1")],
            [("a", {"x": 1}), ("b", {})],
        ),
    ],
    ids=["twins", "bare", "one index", "index once", "name again", "split name", "null", "by id"],
)
async def test_calls_with_no_index_or_id_are_told_apart(pieces, calls):
    reply = await reply_to(
        "openai", stream(*(chunk(tool_calls=[p]) for p in pieces), chunk("stop"))
    )
    assert [(call.name, call.arguments) for call in reply.blocks] == calls


async def test_tokens_written_to_the_cache_are_counted_apart():
    details = {"cached_tokens": 4, "cache_write_tokens": 5}
    usage = {"prompt_tokens": 10, "completion_tokens": 2, "prompt_tokens_details": details}
    reply = await reply_to("openai", stream(chunk("stop") | {"usage": usage}))
    assert reply.usage == Usage(1, 2, 4, 5)


@pytest.mark.parametrize(
    ("stop_reason", "arguments", "cut_short"),
    [
        ("tool_use", {}, None),
        ("max_tokens", "{", "output_limit"),
        ("model_context_window_exceeded", "{", "context_full"),
    ],
)
async def test_a_call_cut_before_its_arguments_is_not_taken_for_one_with_none(
    stop_reason, arguments, cut_short
):
    reply = await reply_to("anthropic", bare_call(stop_reason))
    assert (reply.blocks, reply.cut_short) == ([Call("a", "wipe", arguments)], cut_short)


@pytest.mark.parametrize(
    ("provider", "body", "kind"),
    [
        ("anthropic", bare_call("schema_enforcement_failed"), SSE),
        ("openai", stream(chunk("insufficient_system_resource", content="Ha"), "[DONE]"), SSE),
        ("openai", stream(chunk(content="Ha")), SSE),
        ("openai", stream(chunk(content="Ha")) + 'data: {"choi', SSE),
        ("openai", stream(chunk(content="Ha"), {"error": "It fell over"}), SSE),
        ("anthropic", "event: error\ndata: It fell over\n\n", SSE),
        ("openai", '{"choices": [{"mess', JSON),
        ("openai", "", JSON),
        ("openai", stream("[DONE]"), SSE),
        ("openai", stream(chunk(role="assistant"), chunk("stop"), "[DONE]"), SSE),
        ("openai", {"choices": [{"message": {"content": None}}]}, JSON),
        ("anthropic", 'event: message_stop\ndata: {"type": "message_stop"}\n\n', SSE),
        ("anthropic", bare_call(None) + "event: message_stop\ndata: {}\n\n", SSE),
        ("openai", stream(chunk(tool_calls=[piece("a", '{"x": "h')]), "[DONE]"), SSE),
        ("openai", stream(chunk(tool_calls=[piece("wipe")]), "[DONE]"), SSE),
        ("openai", stream(chunk("tool_calls") | {"usage": {"completion_tokens": 9}}), SSE),
        ("openai", stream(chunk("abort", content="Ha"), "[DONE]"), SSE),
        *[
            ("openai", stream(chunk(content="Ha"), error, "[DONE]"), SSE)
            for error in (
                {"object": "error", "message": "Out of memory"},
                {"code": 500, "message": "Out of memory"},
                {"detail": "Out of memory"},
                {"choices": [{"delta": {}, "error": {"message": "Out of memory"}}]},
                "Internal Server Error",
            )
        ],
    ],
)
async def test_a_reply_that_failed_on_the_way_may_be_retried(provider, body, kind):
    assert isinstance(await failure_of(provider, body, kind), OutageError)


@both
@pytest.mark.parametrize(
    ("error", "code"),
    [
        ({"type": "rate_limit_error"}, "RATE_LIMITED"),
        ({"code": "429"}, "RATE_LIMITED"),
        ({"type": "authentication_error"}, "AUTH_FAILED"),
        ({"type": "invalid_request_error", "code": "context_length_exceeded"}, "CONTEXT_TOO_LONG"),
    ],
)
async def test_an_error_sent_with_200_is_named_by_its_kind(provider, error, code):
    body = {"error": error | {"message": "No"}}
    assert (await failure_of(provider, stream(body))).code == code
    assert (await failure_of(provider, body, JSON)).code == code


@both
@pytest.mark.parametrize("body", ["<html>Sign in</html>", '{"page": "Sign in"}', '["Sign in"]'])
async def test_what_is_no_reply_is_quoted(provider, body):
    error = await failure_of(provider, body, "text/html")
    assert error.code == "PROVIDER_ERROR" and "Sign in" in error.message


@both
async def test_counts_of_tokens_may_be_text_or_nonsense(provider):
    counts = dict(zip(WHOLE[provider]["usage"], ["12", {"many": True}], strict=True))
    reply = await reply_to(provider, WHOLE[provider] | {"usage": counts}, JSON)
    assert reply.usage == Usage(12, 0)


async def test_a_models_own_empty_answer_or_bad_arguments_are_not_the_providers_fault():
    spent = {"usage": {"completion_tokens": 1}}
    assert (await reply_to("openai", stream(chunk("stop") | spent))).blocks == []
    reply = await reply_to("openai", stream(chunk("tool_calls", tool_calls=[piece("a", "{x")])))
    assert reply.blocks[0].arguments == "{x"


async def test_ollama_is_told_its_context_and_to_drop_nothing(monkeypatch):
    monkeypatch.setenv("TOOLHONE_CONTEXT", "9000")
    message = {"content": "", "thinking": "Hm.", "tool_calls": [piece("a", {"x": 1}, id="1")]}
    answer = {"message": message, "done": True, "prompt_eval_count": 7, "eval_count": 2}
    with serving(answer, JSON, routes=["/api/chat"]) as server:
        async with open_model("ollama:m", f"{server.url}/v1") as model:
            reply = await ask(model, "Go.")
    sent = server.bodies[0]
    assert (sent["options"]["num_ctx"], sent["truncate"], sent["shift"]) == (9000, False, False)
    assert (reply.blocks[0].text, reply.blocks[1]) == ("Hm.", Call("1", "a", {"x": 1}))
    assert reply.usage == Usage(7, 2)


async def test_ollama_behind_a_gateway_is_spoken_to_in_chat_completions():
    assert (await reply_to("ollama", WHOLE["openai"], JSON)).text == "Hi"


@pytest.mark.parametrize(
    ("name", "off"),
    [("sonnet-5-5", "between_tools"), ("sonnet-5", "disabled"), ("haiku-5-5", "disabled")],
)
def test_thinking_is_turned_off_in_each_claudes_own_way(name, off):
    asked = Prompt(Setup(f"anthropic:claude-{name}", options={"thinking": "none"}), "", [], "")
    assert messages.request(asked)["thinking"] == {"type": off}


def test_deepseek_gets_a_reasoning_field_with_every_turn_of_its_own():
    body = deepseek.request(prompt("deepseek", event("assistant", Text("Hi")), thinking="high"))
    assert body["messages"][-1]["reasoning_content"] == ""


def test_anthropic_is_sent_no_empty_error_and_no_binding_where_thinking_is_off():
    step = event("assistant", Thinking("Hm."), Call("1", "a", {}), skills={"tone": "v"})
    failed = event("tool", Result("1", "a", "", is_error=True))
    body = messages.request(prompt("anthropic", step, failed, thinking="none"))
    assert body["messages"][-1]["content"][0]["content"]
    assert body["thinking"] == {"type": "disabled"}
