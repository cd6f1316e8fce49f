import asyncio
import json
import signal
import socket
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.mcp.servers import about, raw, survivors
from tests.support import TOOLHONE
from toolhone import ToolhoneError, connect
from toolhone.mcp import connection

NAMES = ["echo", "about", "reply", "append_and_die", "block", "ignore"]


async def names(source, **settings):
    async with connect(source, **settings) as tools:
        return [tool.name for tool in await tools.list_tools()]


async def failure(source, **settings):
    with pytest.raises(ToolhoneError) as caught:
        await names(source, **settings)
    return caught.value


@pytest.mark.parametrize(
    ("faults", "version"),
    [
        ([], "2025-06-18"),
        (["ignores-discover"], "2025-06-18"),
        (["exits-on-discover"], "2025-06-18"),
        (["modern"], "2026-07-28"),
        (["modern", "slow"], "2026-07-28"),
    ],
)
async def test_servers_of_both_eras_are_reached(faults, version):
    async with connect(raw(*faults), timeout=9) as tools:  # less than the SDK's own wait
        assert tools.info.protocol_version == version
        assert (await tools.call("echo", {"text": "茶"})).text == "茶"


@pytest.mark.parametrize("era", [[], ["modern"]])
async def test_malformed_tools_arrive_as_they_were_sent(era):
    async with connect(raw("malformed", *era)) as tools:
        _, *faulty = [tool.definition for tool in await tools.list_tools()]
    assert faulty == [
        {"name": "no schema", "description": None},
        {"name": 7, "inputSchema": {"type": "array"}, "annotations": {"readOnlyHint": "yes"}},
        {
            "name": "half",
            "description": "\ud83d",
            "inputSchema": {"type": "object"},
            "extra": [None],
        },
    ]


@pytest.mark.parametrize("fault", ["paged", "empty-cursor-ends"])
async def test_an_empty_cursor_is_followed_and_lists_nothing_twice(fault):
    assert await names(raw(fault)) == NAMES


@pytest.mark.parametrize(
    ("fault", "said"),
    [("same-cursor", "repeated the cursor"), ("endless", "50 pages"), ("no-list", "no `tools`")],
)
async def test_a_faulty_list_is_refused(fault, said, monkeypatch):
    monkeypatch.setattr(connection, "MAX_PAGES", 50)
    error = await failure(raw(fault))
    assert error.code == "SERVER_ERROR"
    assert said in error.message


async def test_noise_on_stdout_is_recorded_and_survived():
    async with connect(raw("noisy")) as tools:
        assert tools.info.noise == ("Starting...", '{"level": "info"}', "Ready")
        assert tools.info.instructions == "Be brief."


async def test_a_server_that_exits_shows_its_stderr_without_secrets():
    command = raw("dies", "--token", "hunter-two", "postgres://me:open-sesame@db/shop")
    error = await failure(command, env={"API_KEY": "swordfish"})
    assert error.code == "SERVER_EXITED"
    assert "status 1" in error.message
    assert "Bad settings" in error.message
    assert not any(secret in str(error) for secret in ("hunter-two", "open-sesame", "swordfish"))


async def test_a_missing_program_is_named():
    error = await failure(["no-such-program-here"])
    assert (error.code, "no-such-program-here" in error.message) == ("SERVER_NOT_STARTED", True)


async def test_a_server_gets_only_the_variables_that_are_passed(monkeypatch):
    monkeypatch.setenv("PRIVATE", "1")
    async with connect(raw(), env={"GIVEN": "2"}) as tools:
        env = (await about(tools))["env"]
    assert env["GIVEN"] == "2"
    assert "PRIVATE" not in env


async def test_no_process_outlives_the_connection(tmp_path):
    assert await names(raw(), env={"PIDS": str(tmp_path / "pids")}) == NAMES
    assert survivors(tmp_path / "pids") == []


async def test_a_silent_server_times_out_and_is_stopped(tmp_path):
    error = await failure(raw("silent"), env={"PIDS": str(tmp_path / "pids")}, timeout=1.5)
    assert error.code == "SERVER_TIMEOUT"
    assert survivors(tmp_path / "pids") == []


@pytest.mark.parametrize(("stop", "fault"), [(signal.SIGINT, ""), (signal.SIGTERM, "stubborn")])
def test_an_interrupt_leaves_no_process(stop, fault, tmp_path):
    pids = tmp_path / "pids"
    command = [*TOOLHONE, "call", "block", "--env", f"PIDS={pids}", "--", *raw(fault)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as call:
        while not (pids.exists() and pids.read_text()) and call.poll() is None:
            time.sleep(0.05)
        call.send_signal(stop)
        assert (call.communicate()[1].strip(), call.returncode) == ("Interrupted.", 130)
    assert survivors(pids) == []


async def test_a_dead_server_fails_one_call_and_is_restarted_without_a_replay(tmp_path):
    async with connect(raw()) as tools:
        first = await about(tools)
        with pytest.raises(ToolhoneError, match="the disk is on fire"):
            await tools.call("append_and_die", {"path": str(tmp_path / "log")})
        later = await asyncio.gather(*(about(tools) for _ in range(5)))
    assert len({answer["pid"] for answer in later} - {first["pid"]}) == 1
    assert (tmp_path / "log").read_text() == "x"


@pytest.mark.parametrize(("tool", "restarted"), [("ignore", False), ("block", True)])
async def test_a_time_out_restarts_only_a_server_that_is_stuck(tool, restarted):
    async with connect(raw(), timeout=2) as tools:
        before = await about(tools)
        with pytest.raises(ToolhoneError, match="no answer for 2 s"):
            await tools.call(tool, {})
        assert ((await about(tools))["pid"] != before["pid"]) is restarted


async def test_odd_replies_become_results():
    async with connect(raw()) as tools:
        refused = await tools.call("reply", {"error": {"code": -32602, "message": "Bad page"}})
        broken = await tools.call("reply", {"result": "plain"})
        loose = await tools.call(
            "reply", {"result": {"content": "hi", "structuredContent": [None]}}
        )
        unsendable = await tools.call("echo", {"text": "\ud83d"})
        assert (await tools.call("echo", {"text": "still here"})).text == "still here"
    assert (refused.is_error, refused.text) == (True, "MCP error -32602: Bad page")
    assert "not valid JSON-RPC" in broken.text
    assert (loose.text, loose.data) == ("hi", [None])
    assert unsendable.code == "INVALID_PARAMS"


@pytest.fixture
def web():
    """A modern HTTP server at /mcp, with one tool whose argument must come as a header too."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            region = {"region": {"type": "string", "x-mcp-header": "Region"}}
            tool = {"name": "where", "inputSchema": {"type": "object", "properties": region}}
            result = {
                "server/discover": {"supportedVersions": ["2026-07-28"], "capabilities": {}},
                "tools/list": {"tools": [{"name": 7}, tool]},
                "tools/call": {"content": [{"text": self.headers["Mcp-Param-Region"]}]},
            }.get(asked["method"], {}) | {
                "resultType": "complete",
                "ttlMs": 0,
                "cacheScope": "public",
            }
            if self.path != "/mcp":
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            reply = {"jsonrpc": "2.0", "id": asked["id"], "result": result}
            return self.wfile.write(json.dumps(reply).encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


async def test_arguments_go_in_headers_though_another_tool_is_malformed(web):
    async with connect(f"{web}/mcp") as tools:
        assert (await tools.call("where", {"region": "eu"})).text == "eu"


async def test_a_reply_past_the_limit_is_refused(web, monkeypatch):
    monkeypatch.setattr("toolhone.mcp.remote.MAX_BYTES", 50)
    assert "a reply of over" in (await failure(f"{web}/mcp")).message


async def test_a_wrong_path_gives_the_status(web):
    assert "HTTP 404" in (await failure(f"{web}/other")).message


async def test_a_closed_port_is_reported_without_the_urls_secrets():
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        place = f"127.0.0.1:{ours.getsockname()[1]}"
        error = await failure(f"http://me:open-sesame@{place}/mcp?key=swordfish")
    assert error.code == "SERVER_UNREACHABLE"
    assert f"http://{place}/mcp could not be reached" in error.message
    assert "sesame" not in str(error)
    assert "swordfish" not in str(error)
