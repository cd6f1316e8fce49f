import asyncio
import socket
from dataclasses import replace

import anyio
import pytest

from tests.agent.shop import Shop, notes, of_kind, results, write_skill
from tests.mock_provider import CUT, REFUSAL, MockProvider, Raw, Status, chunk
from tests.scripted import call
from tests.support import tool
from toolhone import ToolhoneError, ToolResult, ToolSpec
from toolhone.agent.loop import run_agent
from toolhone.core.events import Call, Thinking, Usage
from toolhone.models.base import ask
from toolhone.models.providers.openai import PROVIDER
from toolhone.models.registry import open_model

pytestmark = pytest.mark.needs("the models extra")
both = pytest.mark.parametrize("provider", ["openai", "anthropic"])


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The back-off's waits, which are not waited."""
    asked, sleep = [], asyncio.sleep

    async def at_once(seconds):
        asked.extend([seconds] * (seconds > 0.1))
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", at_once)
    monkeypatch.setattr(anyio, "sleep", at_once)
    return asked


async def through(provider, *steps, first=(), **options):
    with MockProvider(*steps, first=first) as mock:
        async with open_model(f"{provider}:m", mock.url) as model:
            return await Shop().run(model, **options), mock


@both
async def test_a_run_makes_no_other_request_and_counts_cached_tokens_apart(provider):
    run, mock = await through(provider, call("add", item="tea"), "It is in.")
    assert (run.answer, results(run)[0].text, run.usage) == (
        "It is in.",
        "Added tea.",
        Usage(20, 10, 8),
    )
    assert mock.paths == ["/v1/chat/completions" if provider == "openai" else "/v1/messages"] * 2


@both
async def test_schemas_are_sent_as_written(provider):
    definition = tool(
        "odd", "Odd.", z={"$ref": "#/$defs/z"}, a={"type": ["string", "null"], "x-y": None}
    )
    definition["inputSchema"]["$defs"] = {"z": {"oneOf": [{"const": 1}, True]}}

    class Listed:
        async def list_tools(self):
            return [ToolSpec(definition)]

    with MockProvider() as mock:
        async with open_model(f"{provider}:m", mock.url) as model:
            await run_agent("Go.", model, Listed())
    (sent,) = mock.requests[0]["tools"]
    assert str(sent.get("input_schema") or sent["function"]["parameters"]) == str(
        definition["inputSchema"]
    )


@both
async def test_a_401_names_the_variable_hides_the_key_and_is_not_retried(provider, monkeypatch):
    variable = "TOOLHONE_API_KEY"
    monkeypatch.setenv(variable, "plainword")
    run, mock = await through(provider, Status(401, "plainword is wrong"))
    assert (run.error.code, len(mock.requests)) == ("AUTH_FAILED", 1)
    assert variable in run.error.fix
    assert "plainword" in str(mock.headers[0]) and "plainword" not in str(run.events)


@both
async def test_a_429_is_retried_when_the_provider_says(provider, waits):
    run, _ = await through(provider, "Hello.", first=[Status(429, headers={"retry-after": 7})])
    assert (run.answer, waits) == ("Hello.", [pytest.approx(7, abs=1)])


@both
async def test_a_500_is_retried_with_back_off_within_a_bound(provider, waits):
    run, mock = await through(provider, Status(500))
    assert (run.stop_reason, run.error.code, len(mock.requests)) == ("error", "PROVIDER_OUTAGE", 6)
    assert waits == sorted(waits) and waits[-1] > 10 * waits[0]


@both
async def test_a_wait_until_a_far_date_is_not_waited(provider, waits):
    later = Status(503, headers={"retry-after": "Fri, 31 Dec 2100 23:59:59 GMT"})
    run, _ = await through(provider, "Hello.", first=[later])
    assert run.answer == "Hello." and max(waits) < 2


@both
async def test_a_wait_of_an_hour_is_not_waited(provider, waits):
    run, _ = await through(provider, Status(429, headers={"retry-after": 3600}))
    assert (run.error.code, waits) == ("RATE_LIMITED", [])


@both
@pytest.mark.parametrize("cut", [["Half an ans", CUT], Raw([])], ids=["dropped", "ended early"])
async def test_a_cut_stream_is_asked_for_again(provider, cut):
    run, mock = await through(provider, "A whole answer.", first=[cut])
    assert (run.answer, run.steps) == ("A whole answer.", 1)
    assert mock.requests[0] == mock.requests[1]


@both
async def test_an_overload_inside_the_stream_is_retried(provider):
    overload = Raw([{"type": "error", "error": {"type": "overloaded_error", "message": "Busy"}}])
    run, _ = await through(provider, "Hello.", first=[overload])
    assert run.answer == "Hello." and "Busy" in notes(run)[0]


@both
async def test_a_refusal_ends_the_run_and_nothing_is_written(provider):
    run, mock = await through(provider, [call("add", item="x"), REFUSAL])
    assert (run.stop_reason, run.error, results(run), len(mock.requests)) == (
        "refusal",
        None,
        [],
        1,
    )


@both
@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (Status(404), "MODEL_NOT_FOUND"),
        (Status(400, "prompt is too long: 9 tokens > 8 maximum"), "CONTEXT_TOO_LONG"),
        (Status(400, "tools.0: bad"), "PROVIDER_ERROR"),
    ],
)
async def test_other_failures_are_named_and_not_retried(provider, reply, code):
    run, mock = await through(provider, reply)
    assert (run.error.code, len(mock.requests)) == (code, 1)


@both
async def test_a_server_that_is_down_is_an_outage(provider):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        async with open_model(
            f"{provider}:m", f"http://127.0.0.1:{unheard.getsockname()[1]}"
        ) as model:
            with pytest.raises(ToolhoneError, match=r"connection to .* failed"):
                await ask(model, "Hello?")


@both
async def test_arguments_that_were_encoded_twice_are_read(provider):
    run, _ = await through(provider, Call("", "add", '"{\\"item\\": \\"tea\\"}"'))
    assert results(run)[0].text == "Added tea."


async def test_anthropic_gets_its_thinking_back_signed():
    run, mock = await through("anthropic", [Thinking("Hm."), call("look")], thinking="2000")
    assert of_kind(run, "assistant")[0].thinking == "Hm."
    assert mock.requests[1]["thinking"] == {"type": "enabled", "budget_tokens": 2000}
    replayed = mock.requests[1]["messages"][1]["content"][0]
    assert replayed == {"type": "thinking", "thinking": "Hm.", "signature": "signed"}


async def test_anthropic_may_drop_thinking_that_a_moved_skill_has_unbound(tmp_path):
    skills = [write_skill(tmp_path, "tone", "Be brief.")]
    _, mock = await through(
        "anthropic", [Thinking("Hm."), call("look")], thinking="low", skills=skills
    )
    assert ["block_binding" in body["thinking"] for body in mock.requests] == [False, True]
    assert "thinking-binding-controls" in mock.headers[1]["anthropic-beta"]


async def test_deepseek_gets_its_reasoning_back():
    _, mock = await through("deepseek", [Thinking("Hm."), call("look")], thinking="high")
    assert mock.requests[1]["thinking"] == {"type": "enabled"}
    assert mock.requests[1]["messages"][1]["reasoning_content"] == "Hm."


def piece(name=None, arguments="", **fields):
    return chunk(tool_calls=[{"function": {"name": name, "arguments": arguments}, **fields}])


async def test_openrouter_gets_its_reasoning_details_back_whole():
    part = {"type": "reasoning.text", "index": 0}
    pieces = [part | {"text": "H"}, part | {"text": "m."}, part | {"signature": "s"}]
    events = [chunk(reasoning=p.get("text"), reasoning_details=[p]) for p in pieces]
    step = Raw([*events, piece("look", index=0, id="a"), chunk("tool_calls")])
    _, mock = await through("openrouter", step, thinking="low")
    assert mock.requests[1]["reasoning"] == {"effort": "low"}
    assert mock.requests[1]["messages"][1]["reasoning_details"] == [
        part | {"text": "Hm.", "signature": "s"}
    ]


@pytest.mark.parametrize(
    "pieces",
    [
        [
            piece("add", '{"item":', index=0, id="a"),
            piece("add", '{"item":"}b"}', index=1, id="b"),
            piece(None, '"a"}', index=0),
        ],
        [
            piece("add", '{"item":"a"}', index=0, id="a"),
            piece("add", '{"item":"}b"}', index=0, id="b"),
        ],
        [
            piece("add", '{"item":"a"}', index=0),
            piece("add", '{"item":"}', index=1),
            piece(None, 'b"}', index=1),
        ],
        [
            piece("add", {"item": "a"}, index=0, id="x"),
            piece("add", {"item": "}b"}, index=1, id="x"),
        ],
    ],
    ids=["interleaved", "one index", "no ids", "objects and one id"],
)
async def test_calls_are_read_however_a_compatible_server_streams_them(pieces):
    run, _ = await through("openai", Raw([*pieces, chunk("stop")]))
    assert [result.text for result in results(run)] == ["Added a.", "Added }b."]
    assert len({one.id for one in run.calls}) == 2


async def test_a_provider_that_stays_down_is_no_longer_retried():
    with MockProvider(Status(503)) as mock:
        async with open_model("openai:m", mock.url) as model:
            for _ in range(5):
                with pytest.raises(ToolhoneError, match="503"):
                    await ask(model, "Hello?")
    assert len(mock.requests) == 3 * 6 + 2


USE_RESPONSES = Status(400, "Function tools are not supported here. Please use /v1/responses.")


async def test_another_server_is_spoken_to_in_responses_once_it_asks():
    steps = [Thinking("Hm."), "Looking.", call("add", item="tea")], "It is in."
    run, mock = await through("openai", *steps, first=[USE_RESPONSES], thinking="low", system="Be.")
    assert mock.paths == ["/v1/chat/completions", "/v1/responses", "/v1/responses"]
    assert (run.answer, run.usage) == ("It is in.", Usage(20, 10, 8))
    sent = mock.requests[2]
    assert sent == run.request(2)
    assert (sent["instructions"], sent["reasoning"], sent["store"]) == (
        "Be.",
        {"effort": "low"},
        False,
    )
    assert {tool["strict"] for tool in sent["tools"]} == {False}
    _, thought, words, called, result = sent["input"]
    assert (thought["encrypted_content"], words["phase"]) == ("sealed", "commentary")
    assert (result["call_id"], result["output"]) == (called["call_id"], "Added tea.")


@pytest.mark.parametrize(("name", "path"), [("gpt-6-sol", "responses"), ("gpt-4.1", "completions")])
async def test_openai_itself_is_spoken_to_in_responses(name, path):
    with MockProvider("Hello.") as mock:
        own = replace(PROVIDER.endpoint(f"openai:{name}", mock.url), is_own=True)
        async with PROVIDER.connect(own) as model:
            assert (await ask(model, "Hi.")).text == "Hello."
    assert [sent.rpartition("/")[2] for sent in mock.paths] == [path]


@pytest.mark.parametrize(
    "broken",
    [
        ["Half", CUT],
        Raw([{"type": "error", "code": "server_error", "message": "Oops"}]),
        Raw([{"type": "response.failed", "response": {"error": {"code": "server_error"}}}]),
        Raw([{"type": "response.incomplete", "response": {"usage": {"output_tokens": 3}}}]),
    ],
)
async def test_a_broken_reply_in_responses_is_asked_for_again(broken):
    run, _ = await through("openai", "Whole.", first=[USE_RESPONSES, broken])
    assert (run.answer, run.steps) == ("Whole.", 1)


async def test_a_refusal_in_responses_ends_the_run():
    run, _ = await through("openai", [call("add", item="x"), REFUSAL], first=[USE_RESPONSES])
    assert (run.stop_reason, results(run)) == ("refusal", [])


@pytest.mark.parametrize("provider", ["gemini", "openai"])
async def test_a_calls_signature_goes_back_with_it(provider):
    signed = {"google": {"thought_signature": "abc"}}
    calls = [piece("look", "{}", id="a", extra_content=signed), piece("look", "{}", id="b")]
    run, mock = await through(provider, Raw([*calls, chunk("stop")]))
    step = mock.requests[1]["messages"][1]
    assert [one.get("extra_content") for one in step["tool_calls"]] == [signed, None]
    assert step.keys() == {"role", "content", "tool_calls"} and run.request(2) == mock.requests[1]


async def test_gemini_is_sent_no_seed_and_no_unsigned_call():
    _, mock = await through("gemini", call("look"), seed=1)
    assert "seed" not in mock.requests[1]
    assert "skip_thought_signature_validator" in str(mock.requests[1]["messages"][1])


@pytest.mark.parametrize(("name", "marks"), [("anthropic/claude", 2), ("qwen/qwen3", 0)])
async def test_openrouter_marks_what_claude_may_cache(name, marks):
    with MockProvider(call("look")) as mock:
        async with open_model(f"openrouter:{name}", mock.url) as model:
            await Shop().run(model)
    assert [str(body).count("cache_control") for body in mock.requests] == [marks, marks]


class Screen:
    async def list_tools(self):
        return [ToolSpec(tool("shot", "Take one.") | {"annotations": {"readOnlyHint": True}})]

    async def call(self, name, arguments):
        kinds = {"image/png": "PNGDATA", "image/svg+xml": "SVGDATA"}
        return ToolResult([{"type": "image", "mimeType": k, "data": d} for k, d in kinds.items()])


@pytest.mark.parametrize(
    ("provider", "first"), [("openai", []), ("openai", [USE_RESPONSES]), ("anthropic", [])]
)
async def test_an_image_in_a_result_reaches_the_model(provider, first):
    with MockProvider([call("shot"), call("shot")], first=first) as mock:
        async with open_model(f"{provider}:m", mock.url) as model:
            run = await run_agent("Look.", model, Screen())
    sent = mock.requests[-1]
    assert (str(sent).count("PNGDATA"), "SVGDATA" in str(sent), run.request(2)) == (2, False, sent)
    if "stream_options" in sent:
        assert [m["role"] for m in sent["messages"][2:]] == ["tool", "tool", "user"]


@pytest.mark.parametrize("provider", ["openai", "deepseek"])
async def test_a_model_that_takes_no_images_goes_on_without_them(provider):
    def answer(body):
        return Status(400, "content must be a string") if "PNGDATA" in str(body) else "Blind."

    with MockProvider(call("shot"), answer) as mock:
        async with open_model(f"{provider}:m", mock.url) as model:
            run = await run_agent("Look.", model, Screen())
    assert run.answer == "Blind." and "were not sent" in notes(run)[0]


async def test_results_go_back_in_the_order_of_the_calls():
    _, mock = await through("openai", [call("wait"), call("open_gate")])
    assert [m["content"] for m in mock.requests[1]["messages"][2:]] == ["Through.", "Open."]
