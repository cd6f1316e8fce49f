import asyncio
import json
import random
import subprocess
import sys
from contextlib import asynccontextmanager

import mcp_types as types
import psutil
import pytest
from mcp import Client, StdioServerParameters

from tests.mcp.servers import HERE, hosted, over_http, raw, served
from tests.support import NODE_BIN, ROOT, toolhone
from toolhone import connect

pytestmark = pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")

DESK = [sys.executable, str(HERE / "desk.py")]
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "t", "version": "1"},
}


@pytest.fixture(scope="module")
def desk_url():
    with over_http("--", *DESK) as url:
        yield url


def stdio(command):
    return StdioServerParameters(command=command[0], args=command[1:])


@asynccontextmanager
async def person(name, target, mode):
    """A client that answers every question with its name, and what it has been told."""
    heard = []

    async def roots(_):
        return types.ListRootsResult(roots=[types.Root(uri=f"file:///{name}")])

    async def elicit(_, params):
        return types.ElicitResult(action="accept", content={"name": name})

    async def sample(_, params):
        text = types.TextContent(type="text", text=name.upper())
        return types.CreateMessageResult(role="assistant", content=text, model="m")

    async def log(params):
        heard.append(params.data)

    async def other(message):
        if isinstance(message, types.ToolListChangedNotification):
            heard.append("changed")

    async with Client(
        target,
        mode=mode,
        list_roots_callback=roots,
        elicitation_callback=elicit,
        sampling_callback=sample,
        logging_callback=log,
        log_level="info",
        message_handler=other,
        cache=None,
    ) as client:
        yield client, heard


async def text(client, tool, **arguments):
    return (await client.call_tool(tool, arguments)).content[0].text


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0.02)


async def use_everything(target, mode, tmp_path):
    steps, began = [], asyncio.Event()

    async def note(*step):
        steps.append(step)
        began.set()

    async with person("ada", target, mode) as (client, heard):
        assert (client.server_info.name, client.server_info.version) == ("desk", "7.7")
        assert (client.instructions, client.protocol_version < "2026") == (
            "Ask first.",
            mode == "legacy",
        )
        assert await text(client, "survey") == "file:///ada ada ADA"
        worked = await client.call_tool("work", progress_callback=note, meta={"example.com/a": 1})
        assert (worked.content[0].text, worked.meta["example.com/b"]) == ("1", 2)
        assert (steps, heard) == ([(1, 2, "Working")], ["Working"])
        assert (await client.read_resource("note://today")).contents[0].text == "Tea."
        prompt = types.PromptReference(type="ref/prompt", name="greet")
        completed = await client.complete(prompt, {"name": "name", "value": "A"})
        assert completed.completion.values == ["Ada"]

        if mode == "legacy":
            await text(client, "grow")
            await until(lambda: "changed" in heard)
        else:
            async with client.listen(tools_list_changed=True) as changes, asyncio.timeout(20):
                await text(client, "grow")
                await anext(aiter(changes))
        assert await text(client, "added") == "new"

        began.clear()
        path = tmp_path / "cancelled"
        call = client.call_tool("wait", {"path": str(path)}, progress_callback=note)
        waiting = asyncio.create_task(call)
        await began.wait()
        waiting.cancel()
        await until(path.exists)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_everything_passes_both_ways(transport, mode, desk_url, tmp_path):
    target = desk_url if transport == "http" else stdio(served("--", *DESK))
    await use_everything(target, mode, tmp_path)


async def test_an_older_client_uses_a_server_that_has_no_handshake(tmp_path):
    await use_everything(stdio(served("--", *DESK, "modern")), "legacy", tmp_path)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_everything_passes_to_a_remote_server(mode, tmp_path):
    from tests.mcp.desk import server

    with hosted(lambda _: server.streamable_http_app()) as base:
        await use_everything(stdio(served(f"{base}/mcp")), mode, tmp_path)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_clients_over_http_are_kept_apart(mode, desk_url):
    async def use(name):
        steps = []

        async def note(done, total, message):
            steps.append(message)

        async with person(name, desk_url, mode) as (client, heard):
            await together.wait()
            await client.call_tool("work", {"word": name}, progress_callback=note)
            assert await text(client, "survey") == f"file:///{name} {name} {name.upper()}"
            assert (steps, set(heard) - {name}) == ([name], set())
            return (await text(client, "note", text=name)).split()

    together = asyncio.Barrier(2)
    ada, bob = await asyncio.gather(use("ada"), use("bob"))
    if mode == "legacy":  # only that era has sessions
        assert (ada[1:], bob[1:]) == (["ada"], ["bob"])
        await until(lambda: not psutil.pid_exists(int(ada[0])))


def replies_to(requests, *args):
    lines = (json.dumps({"jsonrpc": "2.0", "id": n, **r}) + "\n" for n, r in enumerate(requests))
    done = toolhone("serve", *args, input="".join(lines))
    by_id = {reply.pop("id"): reply for reply in map(json.loads, done.stdout.splitlines())}
    return [by_id[number] for number in range(len(requests))]


def calling(name, **arguments):
    return {"method": "tools/call", "params": {"name": name, "arguments": arguments}}


def test_what_toolhone_does_not_know_passes_as_it_is():
    sent = [
        {"result": {"content": [{"type": "video", "url": None}], "later": [None]}},
        {"result": {"task": {"taskId": "t1"}}},
        {"error": {"code": -32042, "message": "Sign in.", "data": {"url": "https://example.com"}}},
        {"error": {"code": -32602, "message": "No such page."}},
    ]
    calls = [calling("reply", **reply) for reply in sent]
    hello = {"method": "initialize", "params": HELLO}
    welcome, unlisted, *got = replies_to([hello, calling("old", text="hi"), *calls], "--", *raw())
    assert welcome["result"]["capabilities"] == {"tools": {}, "prompts": {}}
    assert unlisted["result"]["content"][0]["text"] == "hi"
    assert got == [{"jsonrpc": "2.0", **reply} for reply in sent]


async def test_a_restarted_server_gets_the_roots_again_before_it_is_called():
    async with person("ada", stdio(served("--", *raw("roots"))), "legacy") as (client, _):
        first = json.loads(await text(client, "about"))
        psutil.Process(first["pid"]).kill()
        await until(lambda: not psutil.pid_exists(first["pid"]))
        await asyncio.sleep(0.3)
        again = json.loads(await text(client, "about"))
    assert (again["pid"] != first["pid"], again["roots"]) == (True, [{"uri": "file:///ada"}])


def test_a_modern_request_reaches_an_older_server():
    call = calling("echo", text="hi")
    call["params"]["_meta"] = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    result = replies_to([call], "--", *raw())[0]["result"]
    assert (result["resultType"], result["content"][0]["text"]) == ("complete", "hi")


async def test_a_connection_learns_that_a_modern_servers_list_changed():
    async with connect(DESK) as tools:
        before = tools.info
        await tools.call("grow", {})
        await until(lambda: tools.info.list_changes > before.list_changes)
    assert (before.name, before.version, before.protocol_version) == ("desk", "7.7", "2026-07-28")


@pytest.mark.needs("Node")
def test_the_file_server_allows_the_same_through_the_proxy_and_an_image_is_whole(tmp_path):
    (tmp_path / "open").mkdir()
    (tmp_path / "secret.txt").write_text("secret")
    (tmp_path / "open/big.png").write_bytes(random.Random(0).randbytes(2_000_000))
    server = [NODE_BIN / "mcp-server-filesystem", tmp_path]

    def seen(*target):
        command = ["node", ROOT / "tests/node/files.js", tmp_path, *target]
        return json.loads(subprocess.check_output(command))

    direct = seen(*server)
    assert (direct["denied"], len(direct["image"]["content"][0]["data"])) == (True, 2_666_668)
    assert seen(*served("--", *server)) == direct
    with over_http("--", *server) as url:
        assert seen(url) == direct
