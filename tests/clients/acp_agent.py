"""A small ACP agent. Its prompt is a JSON list of things to do, and it answers with what it got."""

import json
import os
import subprocess
import sys
import time


def send(to=sys.stdout, **message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=to, flush=True)


def ask(method, params, to=sys.stdout, back=sys.stdin):
    send(to, id="a", method=method, params=params)
    answer = json.loads(back.readline())
    return answer.get("result") or answer["error"]


def connect(entry):
    env = os.environ | {pair["name"]: pair["value"] for pair in entry["env"]}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    server = subprocess.Popen([entry["command"], *entry["args"]], env=env, **pipes)
    about = {"protocolVersion": "2025-06-18", "capabilities": {}}
    about["clientInfo"] = {"name": "small", "version": "1"}
    ask("initialize", about, server.stdin, server.stdout)
    send(server.stdin, method="notifications/initialized")
    return lambda method, params: ask(method, params, server.stdin, server.stdout)


def act(steps, servers):
    mcp = None
    for kind, value in steps:
        if kind == "list":
            mcp = connect(servers[0])
            yield [tool["name"] for tool in mcp("tools/list", {})["tools"]]
        elif kind == "call":
            yield mcp("tools/call", value)
        elif kind == "permit":
            kinds = ("allow_always", "allow_once", "reject_once")
            options = [{"kind": kind, "optionId": kind} for kind in kinds]
            asked = {"toolCall": {"toolCallId": os.urandom(4).hex()} | value, "options": options}
            yield ask("session/request_permission", asked)["outcome"]["optionId"]
        elif kind == "ask":
            yield ask(value, {})["code"]
        elif kind == "files":
            yield sorted(f"{root}/{n}" for root, _, names in os.walk(".") for n in names)
        elif kind == "hang":
            time.sleep(600)
        else:
            sys.exit(value)


print("Starting up...", flush=True)
while line := sys.stdin.readline():
    request = json.loads(line)
    result, params = {}, request["params"]
    if request["method"] == "initialize":
        result = {"protocolVersion": 1, "agentInfo": {"name": "small", "version": "7"}}
    elif request["method"] == "session/new":
        servers, result = params["mcpServers"], {"sessionId": "s"}
    elif request["method"] == "session/prompt":
        said = json.dumps(
            list(act(json.loads(params["prompt"][0]["text"].splitlines()[-1]), servers))
        )
        for half in (said[:3], said[3:]):
            update = {"sessionUpdate": "agent_message_chunk", "content": {"text": half}}
            send(method="session/update", params={"update": update})
        result = {"stopReason": "end_turn", "usage": {"inputTokens": 9, "outputTokens": 2}}
    send(id=request["id"], result=result)
