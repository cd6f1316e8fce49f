"""What toolhone adds to the time of a coding agent's own command, for one trial.

python benchmarks/agent_overhead.py [codex|claude|opencode...]

Both sides run the same command line against the same scripted model, which answers at once: two
requests, and one call over HTTP. Both use one server that is running already. The figure is
the worst case, as a real model takes seconds for each request. A trial's time is the difference
between an eval of several trials and an eval of one, which leaves out toolhone's own start.
"""

import asyncio
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ENV, ROOT, TOOLHONE, measure, verdict

sys.path.insert(0, str(ROOT))

from tests.clients.agents import Behind, environment
from tests.scripted import call
from toolhone.clients.base import TOKEN_VARIABLE, AgentJob, ServedTools, client_of

TRIALS, ROUNDS = 8, 3
PROMPT = "What does ETH cost?"
WALLET = f"{ROOT / 'examples/suites/wallet.py'}:tools"
TASK = {"id": "price", "prompt": PROMPT, "expect": {"calls": ["get_token_price"]}}


def ours(agent, folder, trials):
    command = [*TOOLHONE, "eval", "suite.json", "--model", f"agent:{agent}", "--min-pass", "1"]
    command += ["--trials", str(trials), "--concurrency", "1"]
    return measure(command, ok=(0,), cwd=folder)


def bare(client, server):
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as scratch:
        job = AgentJob(prompt=PROMPT, folder=Path(empty), server=server)
        words, variables = client.command(job, Path(scratch))
        env = variables | {TOKEN_VARIABLE: server.token, "PWD": empty}
        (prompt := Path(scratch, "prompt")).write_text(PROMPT)
        with prompt.open() as stdin:
            cost = measure([client.path(), *words], ok=(0,), env=env, cwd=empty, stdin=stdin)
        assert "3120.5" in cost.output, cost.output
        return cost


def compare(agent, folder, server):
    with Behind(agent, "wallet", {PROMPT: [call("get_token_price", token="ETH")]}) as mock:
        for variables in (os.environ, ENV):
            variables.clear()
            variables.update(environment(folder / agent, mock.url))
        asyncio.run((client := client_of(f"agent:{agent}")).inspect())
        ours(agent, folder, 1)
        costs, added = [], []
        for _ in range(ROUNDS):
            costs += [bare(client, server) for _ in range(TRIALS)]
            added.append((ours(agent, folder, TRIALS + 1), ours(agent, folder, 1)))
    for kind in ("cpu", "wall"):
        alone = statistics.mean(getattr(cost, kind) for cost in costs)
        through = statistics.mean(getattr(a, kind) - getattr(b, kind) for a, b in added) / TRIALS
        print(f"{agent} {client.version}, {kind}: {alone:.2f} s alone, {through:.2f} s in toolhone")
    return verdict(f"Time of a trial against {agent} alone", through / alone, at_most=1.2)


def main(*agents):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = ServedTools("wallet", f"http://127.0.0.1:{port}/mcp", "unused", ["get_token_price"])
    command = [*TOOLHONE, "serve", WALLET, "--http", str(port)]
    with (
        tempfile.TemporaryDirectory() as name,
        subprocess.Popen(command, stderr=subprocess.PIPE) as serving,
    ):
        try:
            next(line for line in serving.stderr if b"Listening" in line)
            Path(name, "suite.json").write_text(json.dumps({"tools": server.url, "tasks": [TASK]}))
            chosen = agents or ("codex", "claude", "opencode")
            holds = [compare(agent, Path(name), server) for agent in chosen]
        finally:
            serving.terminate()
    return not all(holds)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
