"""`toolhone serve` against fastmcp: calls a second, the latency that a proxy adds, and a crowd.

The client is bare JSON-RPC, so that the servers are what is measured. Every answer is checked.
Pass a smaller number of calls for the crowd, such as 1000, to scale the whole run down.
"""

import http.client
import json
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
from harness import ENV, TOOLHONE, python_peer, verdict

CALLS = int(sys.argv[1]) if sys.argv[1:] else 10_000
CLIENTS = 50
ROUNDS = 5
VERSION = "2026-07-28"
META = {
    "io.modelcontextprotocol/protocolVersion": VERSION,
    "io.modelcontextprotocol/clientCapabilities": {},
}

ADD = '''
def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b
'''
FILES = {
    "ours.py": f"from toolhone import Toolset\ntools = Toolset('sums')\n@tools.tool{ADD}",
    "theirs.py": f"""import sys
from fastmcp import FastMCP
server = FastMCP('sums')
@server.tool{ADD}
http = dict(transport='http', port=int(sys.argv[1]), log_level='error') if sys.argv[1:] else {{}}
server.run(show_banner=False, **http)
""",
    "upstream.py": f"""from mcp.server import MCPServer
server = MCPServer('sums')
@server.tool(){ADD}
server.run()
""",
    # A client that is connected already is reused for every call, which is fastmcp's quickest way.
    "their_proxy.py": """import asyncio, sys
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
async def main():
    async with Client(StdioTransport(sys.argv[1], sys.argv[2:])) as client:
        await create_proxy(client).run_async(show_banner=False)
asyncio.run(main())
""",
}
QUIET = ENV | {"FASTMCP_CHECK_FOR_UPDATES": "off"}


def request(number):
    params = {"name": "add", "arguments": {"a": number, "b": 1}, "_meta": META}
    return json.dumps({"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": params})


def is_right(reply, number):
    return json.loads(reply).get("result", {}).get("structuredContent") == {"result": number + 1}


@contextmanager
def started(command, folder):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=folder, env=QUIET, **pipes) as server:
        try:
            yield server
        finally:
            server.terminate()


def latencies(server, calls):
    """Seconds for each of some calls over stdio, one after another."""
    for number in range(calls):
        start = time.perf_counter()
        server.stdin.write(request(number).encode() + b"\n")
        server.stdin.flush()
        reply = server.stdout.readline()
        yield time.perf_counter() - start
        assert is_right(reply, number), reply


def over_stdio(commands, folder):
    """Each server's latencies. They take turns, after one round of warming up."""
    taken = {name: [] for name in commands}
    with ExitStack() as stack:
        servers = {name: stack.enter_context(started(c, folder)) for name, c in commands.items()}
        for turn in range(ROUNDS + 1):
            for name, server in servers.items():
                times = list(latencies(server, CALLS // 25))
                taken[name] += times if turn else []
    return taken


def one_client(port, numbers):
    """How many of its calls were answered rightly."""
    headers = {
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
        "MCP-Protocol-Version": VERSION,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "add",
    }
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    right = 0
    for number in numbers:
        connection.request("POST", "/mcp", request(number).encode(), headers)
        right += is_right(connection.getresponse().read(), number)
    connection.close()
    return right


class Crowd:
    """Many clients on one HTTP server."""

    def __init__(self, command, folder, stack):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        server = stack.enter_context(started([*command, str(self.port)], folder))
        self.process = psutil.Process(server.pid)
        while not any(opened.status == "LISTEN" for opened in self.process.net_connections()):
            assert server.poll() is None, f"{command} did not start"
            time.sleep(0.2)
        one_client(self.port, range(20))
        self.right, self.seconds, self.cpu, self.megabytes = 0, 0, 0, []

    def call(self, numbers):
        shares = [numbers[client::CLIENTS] for client in range(CLIENTS)]
        start, cpu = time.perf_counter(), sum(self.process.cpu_times()[:2])
        with ThreadPoolExecutor(CLIENTS) as pool:
            self.right += sum(pool.map(one_client, [self.port] * CLIENTS, shares))
        self.seconds += time.perf_counter() - start
        self.cpu += sum(self.process.cpu_times()[:2]) - cpu
        self.megabytes.append(self.process.memory_info().rss / 2**20)


def over_http(commands, folder):
    """The servers take turns, so that other load on the machine falls on both."""
    with ExitStack() as stack:
        crowds = {name: Crowd(command, folder, stack) for name, command in commands.items()}
        for turn in range(ROUNDS):
            for crowd in crowds.values():
                crowd.call(range(turn * CALLS // ROUNDS, (turn + 1) * CALLS // ROUNDS))
    return crowds


def main(folder):
    peer = str(python_peer("fastmcp", "fastmcp==4.2.10") / "python")
    for name, text in FILES.items():
        Path(folder, name).write_text(text)
    ours, theirs = [*TOOLHONE, "serve", "ours.py:tools"], [peer, "theirs.py"]
    upstream = [sys.executable, "upstream.py"]
    commands = {
        "toolhone": ours,
        "fastmcp": theirs,
        "upstream alone": upstream,
        "toolhone's proxy": [*TOOLHONE, "serve", "--", *upstream],
        "fastmcp's proxy": [peer, "their_proxy.py", *upstream],
    }
    taken = over_stdio(commands, folder)
    rate = {name: len(times) / sum(times) for name, times in taken.items()}
    median = {name: statistics.median(times) * 1000 for name, times in taken.items()}
    for name in commands:
        print(f"stdio  {name:<17} {rate[name]:6.0f} calls/s  median {median[name]:.2f} ms")
    crowds = over_http({"toolhone": [*ours, "--http"], "fastmcp": theirs}, folder)
    for name, crowd in crowds.items():
        print(
            f"http   {name:<17} {CALLS / crowd.seconds:6.0f} calls/s  "
            f"CPU {crowd.cpu / CALLS * 1000:.2f} ms a call  {crowd.right:,} right  MB:",
            *(f"{size:.1f}" for size in crowd.megabytes),
        )

    added = {name: time - median["upstream alone"] for name, time in median.items()}
    right, sizes = crowds["toolhone"].right, crowds["toolhone"].megabytes
    speedup = crowds["fastmcp"].seconds / crowds["toolhone"].seconds
    return [
        verdict(
            "stdio calls a second, to fastmcp's", rate["toolhone"] / rate["fastmcp"], at_least=1
        ),
        verdict("HTTP calls a second, to fastmcp's", speedup, at_least=1),
        verdict(
            "latency that the proxy adds, to fastmcp's",
            added["toolhone's proxy"] / added["fastmcp's proxy"],
            at_most=0.5,
        ),
        verdict(f"calls lost of {CALLS:,} from {CLIENTS} clients", CALLS - right, at_most=0),
        verdict("memory at the end, to that after a fifth", sizes[-1] / sizes[0], at_most=1.05),
    ]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not all(main(scratch)))
