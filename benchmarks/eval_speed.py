"""The CPU time and memory of `toolhone eval` and of Inspect AI, on one mock endpoint.

python benchmarks/eval_speed.py [TRIALS]

Each trial is two requests and one call of a Python tool, and is graded on its call and its answer.
The mock runs in this process, so neither side pays for it.
"""

import collections
import json
import sys
import tempfile
from pathlib import Path

from harness import ROOT, TOOLHONE, measure, python_peer, verdict

sys.path.insert(0, str(ROOT))

from tests.mock_provider import MockProvider, Raw, chunk

TASKS = 100
CONCURRENCY = 16
FUNCTION = {"name": "get_balance", "arguments": '{"address": "0xA"}'}
CALL = {"index": 0, "id": "call_1", "type": "function", "function": FUNCTION}
TOOLS = '''
from toolhone import Toolset

tools = Toolset("wallet")

@tools.tool(effect="read")
def get_balance(address: str) -> str:
    """Get the ETH that a wallet holds.

    Args:
        address: The wallet's address.
    """
    return "1.5 ETH"
'''
PEER = '''
import json, sys
from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.scorer import Score, accuracy, scorer
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import tool

@tool
def get_balance():
    async def execute(address: str) -> str:
        """Get the ETH that a wallet holds.

        Args:
            address: The wallet's address.
        """
        return "1.5 ETH"
    return execute

@scorer(metrics=[accuracy()])
def called_and_answered():
    async def score(state, target):
        calls = [c for m in state.messages for c in getattr(m, "tool_calls", None) or []]
        called = [(c.function, c.arguments) for c in calls] == [("get_balance", {"address": "0xA"})]
        return Score(value=called and "1.5" in state.output.completion)
    return score

url, epochs, concurrency = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
samples = [Sample(task["prompt"], id=task["id"]) for task in json.load(open("suite.json"))["tasks"]]
task = Task(samples, solver=[use_tools(get_balance()), generate()], scorer=called_and_answered())
(log,) = eval(
    task, model="openai-api/mock/m", model_base_url=url, model_args={"stream": True},
    epochs=epochs, max_connections=concurrency, display="none",
)
assert log.status == "success", log.error
assert log.results.scores[0].metrics["accuracy"].value == 1
print(log.results.completed_samples)
'''


def reply(finish_reason, **delta):
    usage = {"prompt_tokens": 60, "completion_tokens": 10, "total_tokens": 70}
    parts = [
        chunk(role="assistant", **delta),
        chunk(finish_reason),
        {"choices": [], "usage": usage},
    ]
    envelope = {"id": "1", "object": "chat.completion.chunk", "created": 0, "model": "m"}
    return Raw([*(envelope | part for part in parts), "[DONE]"])


def write_files(folder):
    expect = {
        "calls": [{"tool": "get_balance", "args": {"address": "0xA"}}],
        "answer": {"contains": "1.5"},
    }
    tasks = [
        {"id": f"t{n}", "prompt": f"Request {n}: how much ETH does 0xA hold?", "expect": expect}
        for n in range(TASKS)
    ]
    (folder / "suite.json").write_text(json.dumps({"tools": "tools.py:tools", "tasks": tasks}))
    (folder / "tools.py").write_text(TOOLS)
    (folder / "peer.py").write_text(PEER)


def ours(url, trials, folder):
    command = [*TOOLHONE, "eval", "suite.json", "--model", "openai:m", "--base-url", url]
    command += ["--trials", str(trials // TASKS), "--concurrency", str(CONCURRENCY)]
    cost = measure([*command, "--format", "json"], ok=(0,), cwd=folder)
    assert json.loads(cost.output)["summary"]["passed"] == trials
    return cost


def theirs(url, trials, folder):
    python = python_peer("inspect-ai", "inspect-ai==0.3.298", "openai==3.76.1") / "python"
    command = [python, "peer.py", url, str(trials // TASKS), str(CONCURRENCY)]
    env = {"MOCK_API_KEY": "unused", "XDG_DATA_HOME": str(folder), "XDG_CACHE_HOME": str(folder)}
    cost = measure(command, ok=(0,), cwd=folder, env=env)
    assert int(cost.output) == trials
    return cost


def main(trials="1000"):
    trials = int(trials)
    with (
        tempfile.TemporaryDirectory() as name,
        MockProvider(
            reply("tool_calls", tool_calls=[CALL]), reply("stop", content="1.5 ETH")
        ) as mock,
    ):
        # A child's peak memory starts at this process's, so the mock must keep nothing.
        mock.requests = mock.headers = mock.paths = collections.deque(maxlen=1)
        write_files(folder := Path(name))
        for warm_up in (ours, theirs):
            warm_up(mock.url, TASKS, folder)
        peer, small = theirs(mock.url, trials, folder), ours(mock.url, trials, folder)
        large = ours(mock.url, 10 * trials, folder)
    runs = (
        ("Inspect AI", trials, peer),
        ("toolhone", trials, small),
        ("toolhone", 10 * trials, large),
    )
    for label, count, cost in runs:
        print(f"{label:10} {count:6,} trials {cost.cpu:7.1f} s of CPU {cost.megabytes:5.0f} MB")
    holds = [
        verdict("CPU time against Inspect AI", small.cpu / peer.cpu, at_most=0.25),
        verdict("CPU time at ten times the trials", large.cpu / small.cpu, at_most=12),
        verdict("Memory at ten times the trials", large.megabytes / small.megabytes, at_most=1.25),
    ]
    return not all(holds)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
