"""`check` on GitHub's 117 tools beside agent-friend, and its growth from 1,000 to 10,000 tools."""

import json
import random
import sys
import tempfile
from pathlib import Path

from harness import TOOLHONE, data, python_peer, race, verdict


def many_tools(count):
    """Real tools, drawn again and again. Each draw has its own name and description."""
    files = sorted(data("servers").glob("*.json"))
    real = [tool for file in files for tool in json.loads(file.read_bytes())["tools"]]
    random.Random(0).shuffle(real)
    tools = []
    for index in range(count):
        tool, copy = real[index % len(real)], index // len(real)
        system = "".join(random.Random(copy).choices("bcdfgklmnprstvz", k=5))
        description = f"{tool.get('description') or ''} Works on {system}."
        tools.append(tool | {"name": f"{system}_{tool['name']}", "description": description})
    return tools


def main():
    peer = python_peer("agent-friend", "agent-friend==0.209.0") / "agent-friend"
    lists = (json.loads(file.read_bytes())["tools"] for file in data("servers").glob("*github*"))
    inputs = {"github": max(lists, key=len), 1_000: many_tools(1_000), 10_000: many_tools(10_000)}
    with tempfile.TemporaryDirectory() as folder:
        for name, tools in inputs.items():
            Path(folder, f"{name}.json").write_text(json.dumps(tools, indent=1))
        commands = {
            "toolhone": [*TOOLHONE, "check", "github.json"],
            "agent-friend": [peer, "validate", "github.json"],
        }
        small = race(commands, rounds=15, cwd=folder)
        commands = {size: [*TOOLHONE, "check", f"{size}.json"] for size in (1_000, 10_000)}
        large = race(commands, rounds=3, cwd=folder)
    for name, cost in (small | large).items():
        print(f"{name}: {cost.wall:.3f} s, {cost.cpu:.3f} s of CPU, {cost.megabytes:.0f} MB")
    ratio = small["toolhone"].wall / small["agent-friend"].wall
    held = [
        verdict(f"{len(inputs['github'])} tools, time over agent-friend's", ratio, at_most=0.8),
        verdict("10,000 tools over 1,000", large[10_000].wall / large[1_000].wall, at_most=12),
        verdict("MB at 10,000 tools", large[10_000].megabytes, at_most=500),
    ]
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
