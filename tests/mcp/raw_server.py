"""A stdio MCP server with no SDK, so that it can break any rule. Its arguments name its faults."""

import json
import os
import signal
import subprocess
import sys
import time

FAULTS = set(sys.argv[1:])
ROOTS = []
ANY = {"type": "object"}
READ = {"readOnlyHint": True}
ECHO = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = [
    {"name": "echo", "inputSchema": ECHO, "annotations": READ},
    {"name": "about", "inputSchema": ANY, "annotations": READ},
    {"name": "reply", "inputSchema": ANY},
    {"name": "append_and_die", "inputSchema": ANY},
    {"name": "block", "inputSchema": ANY},
    {"name": "ignore", "inputSchema": ANY},
]
MALFORMED = [
    {"name": "no schema", "description": None},
    {"name": 7, "inputSchema": {"type": "array"}, "annotations": {"readOnlyHint": "yes"}},
    {"name": "half", "description": "\ud83d", "inputSchema": ANY, "extra": [None]},
]


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def page(cursor):
    if "malformed" in FAULTS:
        return {"tools": [TOOLS[0], *MALFORMED]}
    if "paged" in FAULTS:
        at, following = {None: (0, ""), "": (2, "b"), "b": (4, None)}[cursor]
        return {"tools": TOOLS[at : at + 2], "nextCursor": following}
    if "empty-cursor-ends" in FAULTS:
        return {"tools": TOOLS, "nextCursor": ""}
    if "same-cursor" in FAULTS:
        return {"tools": TOOLS, "nextCursor": "again"}
    if "endless" in FAULTS:
        return {"tools": [], "nextCursor": str(int(cursor or 0) + 1)}
    return {"items": []} if "no-list" in FAULTS else {"tools": TOOLS}


def call(name, arguments, meta):
    if name == "append_and_die":
        with open(arguments["path"], "a") as file:  # noqa: PTH123
            file.write("x")
        sys.exit("Traceback (most recent call last):\nOSError: the disk is on fire")
    if name == "block":
        time.sleep(600)
    if name == "reply":
        return arguments
    if "progressToken" in meta:
        progress = {"progressToken": meta["progressToken"], "progress": 1, "total": 2}
        send(method="notifications/progress", params=progress)
    about = {"pid": os.getpid(), "cwd": os.getcwd(), "env": dict(os.environ), "argv": sys.argv}  # noqa: PTH109
    about["roots"] = ROOTS
    text = json.dumps(about) if name == "about" else arguments["text"]
    return {"result": {"content": [{"type": "text", "text": text}]}}


def answer(method, params):
    if method == "server/discover":
        if "exits-on-discover" in FAULTS:
            sys.exit(1)
        if "ignores-discover" in FAULTS:
            return None
        if "modern" in FAULTS:
            hello = {"supportedVersions": ["2026-07-28"], "capabilities": {"tools": {}}}
            return {
                "result": hello | {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
            }
    if method == "initialize" and "modern" not in FAULTS:
        hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}, "prompts": {}}}
        info = {"serverInfo": {"name": "raw", "version": "1"}, "instructions": "Be brief."}
        return {"result": hello | info}
    if method == "tools/list":
        return {"result": page(params.get("cursor"))}
    if method == "prompts/list":
        return {"result": {"prompts": [{"name": "greet"}]}}
    if method == "tools/call" and params["name"] == "ignore":
        return None
    if method == "tools/call":
        return call(params["name"], params["arguments"], params.get("_meta", {}))
    return {"error": {"code": -32601, "message": "Method not found"}}


if "stubborn" in FAULTS:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
if "PIDS" in os.environ:
    helper = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    with open(os.environ["PIDS"], "a") as pids:  # noqa: PTH123
        print(os.getpid(), helper.pid, file=pids)
if "noisy" in FAULTS:
    print('Starting...\n{"level": "info"}\nReady', end="", flush=True)
if "dies" in FAULTS:
    sys.exit(f"Bad settings: {sys.argv[1:]} {os.environ.get('API_KEY')}")
if "slow" in FAULTS:
    time.sleep(1.3)
if "silent" in FAULTS:
    time.sleep(600)
for line in sys.stdin:
    request = json.loads(line)
    if request.get("method") == "notifications/initialized" and "roots" in FAULTS:
        send(id="roots", method="roots/list")
    elif "method" not in request:
        ROOTS += request.get("result", {}).get("roots", [])
    elif "id" in request and (reply := answer(request["method"], request.get("params", {}))):
        send(id=request["id"], **reply)
if "stubborn" in FAULTS:
    time.sleep(600)
