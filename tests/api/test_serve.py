import json
import re
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.shared.exceptions import MCPError

from tests.mcp.servers import SHOP, about, over_http, raw, served
from tests.support import NODE_BIN, ROOT, toolhone
from toolhone import ToolhoneError, connect, serve

HELLO = {
    "jsonrpc": "2.0",
    "id": 0,
    "method": "initialize",
    "params": {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "t", "version": "1"},
    },
}
CONFORMANCE = """server-initialize ping tools-list tools-call-simple-text tools-call-image
    tools-call-audio tools-call-embedded-resource tools-call-mixed-content tools-call-error
    tools-call-with-progress
    json-schema-2020-12 server-sse-multiple-streams dns-rebinding-protection"""


@pytest.fixture(scope="module")
def shop_url():
    with over_http(SHOP) as url:
        yield url


def over_stdio(*args):
    program, *rest = served(*args)
    return StdioServerParameters(command=program, args=rest)


def rpc_call(number, name, **arguments):
    params = {"name": name, "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params})


def exchange(lines, *args):
    """The replies to these lines, all sent at once before stdin closes."""
    done = toolhone("serve", *args, input="\n".join([json.dumps(HELLO), *lines]) + "\n")
    assert done.returncode == 0
    replies = map(json.loads, done.stdout.splitlines())
    return [reply for reply in replies if reply["id"] != HELLO["id"]], done.stderr


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("mode", "version"), [("legacy", "2025-11-25"), ("auto", "2026-07-28")])
async def test_the_official_python_client_uses_a_toolset(transport, mode, version, shop_url):
    steps = []

    async def note(*step):
        steps.append(step)

    async with Client(shop_url if transport == "http" else over_stdio(SHOP), mode=mode) as client:
        assert (client.protocol_version, client.instructions) == (version, "Prices are in euros.")
        listed = (await client.list_tools()).tools[0]
        good = await client.call_tool("get_price", {"item": "tea"})
        bad = await client.call_tool("get_price", {"item": "tee"})
        await client.call_tool("test_tool_with_progress", {}, progress_callback=note)
        with pytest.raises(MCPError, match="Did you mean `get_price`") as unknown:
            await client.call_tool("get_prize", {})
    assert unknown.value.code == -32602
    assert steps == [(done, 100, "Working") for done in (0, 50, 100)]
    assert (listed.name, listed.annotations.read_only_hint) == ("get_price", True)
    assert (good.is_error, good.content[0].text) == (False, "3.50")
    assert bad.is_error
    assert 'Did you mean "tea"?' in bad.content[0].text


@pytest.mark.needs("Node")
@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize(("generation", "version"), [("v1", None), ("v2", "2026-07-28")])
def test_the_official_typescript_clients_use_a_toolset(transport, generation, version, shop_url):
    target = [shop_url] if transport == "http" else served(SHOP)
    seen = json.loads(
        subprocess.check_output(["node", ROOT / "tests/node/client.js", generation, *target])
    )
    assert (seen.get("version"), seen["tools"][0]) == (version, "get_price")
    assert seen["good"]["content"] == [{"type": "text", "text": "3.50"}]
    assert seen["bad"]["isError"]


@pytest.mark.needs("Node")
def test_conformance(shop_url, tmp_path):
    def passed(url):
        command = [NODE_BIN / "conformance", "server", "--url", url, "--suite", "all"]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path)
        return set(re.findall(r"(\S+): [1-9]\d* passed, 0 failed", done.stdout))

    direct = passed(shop_url)
    assert set(CONFORMANCE.split()) - direct == set()
    with over_http(shop_url) as proxy_url:
        assert passed(proxy_url) == direct


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_an_error():
    with Path("/dev/full").open("w") as full:
        pipes = {"input": json.dumps(HELLO), "stdout": full, "stderr": subprocess.PIPE}
        done = subprocess.run(served(SHOP), text=True, **pipes)
    assert (done.returncode, "No space left" in done.stderr) == (2, True)


def test_prints_stay_off_the_wire_and_answers_outlast_stdin():
    calls = [rpc_call(1, "add_to_basket", code="stdin"), rpc_call(2, "get_price", item="tea")]
    replies, log = exchange(calls, SHOP)
    results = {reply["id"]: reply["result"] for reply in replies}
    assert results[1]["structuredContent"] == {"basket": ["stdin"], "stdin": ""}
    assert results[2]["content"][0]["text"] == "3.50"
    assert all(text in log for text in ("Loading the shop", "Looking it up", "not through sys"))


def test_a_malformed_request_gets_an_error_and_the_server_goes_on():
    lines = [
        "not json",
        "[" * 100_000,
        "[]",
        "x" * 2**27,
        '{"jsonrpc": "2.0", "id": 1}',
        '{"jsonrpc": "2.0", "id": [], "method": "ping"}',
        '{"jsonrpc": "2.0", "id": 2, "method": "no/such"}',
        '{"jsonrpc": "2.0", "id": 3, "method": "tools/call", "params": {"name": 7}}',
        rpc_call(4, "get_price", item="\ud83d"),
        rpc_call(5, "get_price", item="tea"),
    ]
    replies, _ = exchange(lines, SHOP)
    errors = sorted((r["id"] or 0, r["error"]["code"]) for r in replies if "error" in r)
    assert errors == [*[(0, -32700)] * 2, *[(0, -32600)] * 3, (1, -32600), (2, -32601), (3, -32602)]
    assert {r["id"]: r["result"]["isError"] for r in replies if "result" in r} == {
        4: True,
        5: False,
    }


def test_serve_from_python_takes_a_toolset():
    code = f"import runpy, toolhone; toolhone.serve(runpy.run_path({SHOP[:-6]!r})['tools'])"
    out = subprocess.check_output([sys.executable, "-c", code], input=json.dumps(HELLO), text=True)
    assert json.loads(out.splitlines()[-1])["result"]["serverInfo"]["name"] == "shop"


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": "http://localhost:5173"}, 200),
        ({"Origin": "https://other.example"}, 403),
        ({"Host": "other.example"}, 421),
    ],
)
def test_http_is_for_local_pages_only(headers, status, shop_url):
    assert shop_url.startswith("http://127.0.0.1:")
    accept = {"Accept": "application/json, text/event-stream"}
    assert httpx2.post(shop_url, json=HELLO, headers=accept | headers).status_code == status


def test_another_address_is_refused_without_a_token(monkeypatch):
    monkeypatch.delenv("TOOLHONE_TOKEN", raising=False)
    with pytest.raises(ToolhoneError, match="TOOLHONE_TOKEN"):
        serve(SHOP, http="0.0.0.0:0")


def test_a_port_in_use_is_a_clear_error():
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(ToolhoneError, match="in use"),
    ):
        serve(SHOP, http=taken.getsockname()[1])


async def test_a_token_is_enforced():
    with over_http(SHOP, TOOLHONE_TOKEN="right-token") as url:
        async with connect(url, headers={"Authorization": "Bearer right-token"}) as tools:
            assert (await tools.call("get_price", {"item": "rice"})).code == "TOOL_ERROR"
        for headers in ({}, {"Authorization": "Bearer wrong-token"}):
            with pytest.raises(ToolhoneError, match="HTTP 401"):
                await connect(url, headers=headers).__aenter__()


async def test_the_proxy_validates_and_passes_on_instructions_prompts_and_progress():
    progress = []

    async def note(done, total, message):
        progress.append((done, total))

    async with Client(over_stdio("--", *raw())) as client:
        assert client.instructions == "Be brief."
        assert [prompt.name for prompt in (await client.list_prompts()).prompts] == ["greet"]
        echoed = await client.call_tool("echo", {"text": "hi"}, progress_callback=note)
        refused = await client.call_tool("echo", {"text": 7})
    assert (echoed.content[0].text, progress) == ("hi", [(1, 2)])
    assert "`text` was 7" in refused.content[0].text


async def test_the_proxy_restarts_its_server_and_never_replays_a_write(tmp_path):
    async with connect(served("--", *raw())) as tools:
        before = await about(tools)
        assert (await about(tools))["pid"] == before["pid"]
        lost = await tools.call("append_and_die", {"path": str(tmp_path / "log")})
        assert (await about(tools))["pid"] != before["pid"]
    assert (lost.code, (tmp_path / "log").read_text()) == ("SERVER_EXITED", "x")
    assert "may or may not have taken effect" in lost.text
    assert "Traceback" not in lost.text


async def test_an_http_server_that_comes_back_is_reached_again():
    with over_http(SHOP) as url:
        tools = await (connection := connect(url)).__aenter__()
    with pytest.raises(ToolhoneError, match="could not be reached"):
        await tools.call("get_price", {"item": "tea"})
    with over_http(SHOP, port=httpx2.URL(url).port):
        assert (await tools.call("get_price", {"item": "tea"})).text == "3.50"
        await connection.__aexit__(None, None, None)


async def test_an_overlay_changes_what_it_names_and_nothing_else(tmp_path):
    overlay = tmp_path / "overlay.yaml"
    overlay.write_text(
        "version: 1\ntools:\n  half: {hide: true}\n"
        "  echo: {name: say, parameters: {text: {name: word, enum: [hi]}}}\n"
    )
    async with connect(served("--overlay", overlay, "--", *raw("malformed"))) as tools:
        listed = await tools.list_tools()
        assert listed[1].definition == {"name": "no schema", "description": None}
        assert (await tools.call("say", {"word": "hi"})).text == "hi"
        assert (await tools.call("say", {"word": "ho"})).code == "INVALID_PARAMS"
        assert (await tools.call("half", {"text": "hi"})).code == "UNKNOWN_TOOL"


def test_an_overlay_that_does_not_fit_is_refused_at_start(tmp_path):
    (tmp_path / "overlay.yaml").write_text("version: 1\ntools: {ecko: {hide: true}}\n")
    with pytest.raises(ToolhoneError, match="ecko"):
        serve(raw(), http=0, overlay=tmp_path / "overlay.yaml")


async def test_search_replaces_the_list():
    async with connect(served(SHOP, "--search")) as tools:
        assert [tool.name for tool in await tools.list_tools()][:2] == ["search_tools", "call_tool"]
        assert "get_price" in (await tools.call("search_tools", {"query": "prices"})).text
        inner = {"name": "get_price", "arguments": {"item": "tea"}}
        assert (await tools.call("call_tool", inner)).text == "3.50"
        assert (await tools.call("call_tool", {"name": "get_prize"})).code == "UNKNOWN_TOOL"


@pytest.mark.needs("Node")
async def test_a_large_read_of_the_real_file_server_is_bounded_and_can_be_read_whole(tmp_path):
    from toolhone.core.tokens import count_tokens

    whole = "".join(f"line {number} 茶\n" for number in range(20_000))
    (tmp_path / "big.txt").write_text(whole, encoding="utf-8")
    async with Client(over_stdio("--", NODE_BIN / "mcp-server-filesystem", tmp_path)) as client:
        # This client holds every result to its output schema.
        pages = [await client.call_tool("read_text_file", {"path": str(tmp_path / "big.txt")})]
        while (rest := pages[-1].meta["toolhone/rest"])["offset"] is not None:
            onward = {"handle": rest["handle"], "offset": rest["offset"]}
            pages.append(await client.call_tool("read_result", onward))
    assert all(sum(count_tokens(b.text) for b in page.content) <= 25_000 for page in pages)
    assert "".join(page.content[0].text for page in pages) == whole
