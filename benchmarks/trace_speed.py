"""`trace stats` on Claude Code logs, against claude-code-log, ccusage and bare parsing.

The logs are real sessions, copied with fresh ids so that no reader can drop them as repeats. The
log of many small calls has a real session's rows, each with a short made-up call or result.
Usage: python benchmarks/trace_speed.py [MB for the race] [MB for the memory check]
"""

import gzip
import json
import re
import shutil
import sys
import tempfile
from itertools import count, cycle
from pathlib import Path

from harness import TOOLHONE, data, measure, node_peer, python_peer, race, verdict

ID = re.compile(rb'(?:toolu_|msg_|req_|(?:[uU]uid|sessionId)": ?")(?=\w)')
LOAD = """
import sys, pathlib
from claude_code_log.converter import load_transcript
print(sum(len(load_transcript(p, silent=True)) for p in pathlib.Path(sys.argv[1]).rglob("*.jsonl")))
"""
PARSE = """
import sys, pathlib, msgspec
decode = msgspec.json.Decoder().decode
paths = pathlib.Path(sys.argv[1]).rglob("*.jsonl")
print(sum(bool(decode(line)) for path in paths for line in path.open("rb")))
"""
LOADS = """
import sys, json
print(sum(bool(json.loads(line)) for line in open(sys.argv[1], "rb")))
"""


def write_small_calls(path, calls):
    """A mix of the agent's tools, an MCP server's and a script. One call in twenty fails."""
    sample = data("traces/samples/claude-code/v2.1.17-permission-denials.jsonl")
    rows = [json.loads(line) for line in sample.read_text("utf-8").splitlines()]
    asked, answered = (
        next(r for r in rows if f"'tool_{kind}'" in str(r)) for kind in ("use", "result")
    )
    with path.open("w") as log:
        for n in range(calls):
            name, arguments = [
                ("Read", {"file_path": f"/app/src/part{n}.py"}),
                ("Bash", {"command": f"git log -n {n}" if n % 10 else "python scripts/a.py list"}),
                ("mcp__shop__search", {"query": f"green tea {n}"}),
                ("mcp__shop__get_order", {"order_id": f"A{n}"}),
                ("mcp__shop__get_order", {"order_id": f"B{n}"}),
            ][n % 7 % 5]
            call_id, text = f"toolu_{n:024}", f"Order {n} has shipped."
            call = {"type": "tool_use", "id": call_id, "name": name, "input": arguments}
            result = {"type": "tool_result", "tool_use_id": call_id, "content": text}
            asked["message"] |= {"id": f"msg_{n:024}", "content": [call]}
            answered["message"]["content"] = [result | {"is_error": n % 20 == 0}]
            for row in (asked, answered | {"toolUseResult": text}):
                print(json.dumps(row), file=log)


def write_logs(folder, megabytes):
    """Fill a folder with sessions, and return how many tool calls they hold."""
    expected = json.loads(data("traces/expected.json").read_text())
    sessions = []
    for name, facts in expected.items():
        if facts["format"] == "claude-code" and "/subagents/" not in name:
            raw = data(f"traces/{name}").read_bytes()
            text = gzip.decompress(raw) if name.endswith(".gz") else raw
            sessions.append((text.rstrip() + b"\n", facts["tool_calls"]))
    folder.mkdir(parents=True)
    size = calls = 0
    for number, (text, made) in zip(count(), cycle(sessions)):
        if size >= megabytes * 1e6:
            break
        size += (folder / f"{number}.jsonl").write_bytes(ID.sub(rb"\g<0>%dx" % number, text))
        calls += made
    return calls


def stats(path):
    return [*TOOLHONE, "trace", "stats", path, "--format", "json"]


def counted(cost, calls):
    if (found := json.loads(cost.output)["tool_calls"]) != calls:
        sys.exit(f"trace stats counted {found} calls of {calls}.")
    return cost


def speed(home, megabytes):
    logs = home / "projects/bench"
    calls = write_logs(logs, megabytes)
    commands = {
        "toolhone": stats(logs),
        "claude-code-log": [
            python_peer("claude-code-log", "claude-code-log==1.7.0") / "python", "-c", LOAD, logs
        ],
        "ccusage": [
            node_peer("ccusage", "ccusage@20.0.24") / "ccusage",
            "claude", "daily", "--json", "--offline"
        ],
        "msgspec": [sys.executable, "-c", PARSE, logs],
    }  # fmt: skip
    costs = race(
        commands, rounds=3, ok=(0,), env={"CLAUDE_CONFIG_DIR": str(home), "HOME": str(home)}
    )
    ours = counted(costs["toolhone"], calls)
    print(f"{megabytes} MB, {calls:,} calls")
    for name, cost in costs.items():
        print(
            f"  {name:16} {cost.wall:6.2f} s, {cost.cpu:6.2f} s CPU, {cost.megabytes:4.0f} MB; "
            f"{cost.wall / ours.wall:.2f} times our time, {cost.cpu / ours.cpu:.2f} times our CPU"
        )
    return verdict(
        "Speed against claude-code-log", costs["claude-code-log"].cpu / ours.cpu, at_least=2
    )


def small_calls(home, calls=100_000):
    write_small_calls(log := home / "small.jsonl", calls)
    costs = race({"ours": stats(log), "floor": [sys.executable, "-c", LOADS, log]}, rounds=3)
    ours, floor = counted(costs["ours"], calls).cpu, costs["floor"].cpu
    print(
        f"{calls:,} small calls: {ours:.2f} s of CPU, and {floor:.2f} s for json.loads of each line"
    )
    return verdict("Time against json.loads", ours / floor, at_most=2)


def memory(home, megabytes):
    calls = write_logs(logs := home / "large", megabytes)
    many = counted(measure(stats(logs)), calls)
    with (single := home / "single.jsonl").open("wb") as joined:
        for path in logs.iterdir():
            with path.open("rb") as file:
                shutil.copyfileobj(file, joined)
            path.unlink()
    one = counted(measure(stats(single)), calls)
    print(
        f"{megabytes} MB took {many.cpu:.1f} s of CPU as a folder, and {one.cpu:.1f} s as one file"
    )
    return [
        verdict(f"Peak MB on {label}", cost.megabytes, at_most=300)
        for label, cost in (("the folder", many), ("one file", one))
    ]


def main(raced=200, large=1000):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        return all([speed(home, raced), small_calls(home), *memory(home, large)])


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
