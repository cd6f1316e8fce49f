"""The real model, through the embedded server."""

import os
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest

from tests.support import EXAMPLES, toolhone
from toolhone import RunResult, ToolhoneError, Toolset
from toolhone.agent.loop import run_agent
from toolhone.models.base import ask, is_greedy
from toolhone.models.registry import open_model

pytestmark = [pytest.mark.needs("the local model"), pytest.mark.timeout(900)]


def test_with_no_key_the_planner_gets_a_real_row(tmp_path):
    keyless = {name: value for name, value in os.environ.items() if not name.endswith("_API_KEY")}
    tools = f"{EXAMPLES / 'planner/v2.py'}:tools"
    task = ["Add a to-do: buy oat milk", "--tools", tools, "--allow-writes"]
    done = toolhone("run", *task, cwd=tmp_path, env=keyless)
    assert done.returncode == 0, done.stderr
    with closing(sqlite3.connect(tmp_path / "planner.db")) as db:
        assert db.execute(
            "SELECT count(*) FROM todos WHERE title LIKE '%oat milk%'"
        ).fetchone() == (1,)
    assert "add_todo" in done.stderr and "llama" not in done.stderr
    (log,) = (tmp_path / ".toolhone/runs").iterdir()
    assert RunResult.read(log).answer.strip() == done.stdout.strip()


async def test_both_adapters_drive_the_real_model(monkeypatch):
    from toolhone.agent.options import RunOptions
    from toolhone.models.local.server import serve
    from toolhone.models.local.weights import find_weights

    tools, asked = Toolset("weather"), []

    @tools.tool(effect="read")
    def get_temperature(city: str) -> str:
        """Get the temperature in a city."""
        asked.append(city)
        return "17 degrees"

    options = RunOptions(temperature=0, max_output_tokens=80)
    async with serve(find_weights("")) as server:
        for provider in ("openai", "anthropic"):
            monkeypatch.setenv("TOOLHONE_API_KEY", server.key)
            async with open_model(f"{provider}:m", f"{server.url}/v1") as model:
                run = await run_agent("How warm is it in Lisbon?", model, tools, options)
            assert (run.stop_reason, asked) == ("done", ["Lisbon"]), run.error
            asked.clear()
            assert "17" in run.answer
            assert run.usage.output_tokens and run.usage.cache_read_tokens


async def test_it_works_offline_and_says_when_a_prompt_is_too_long(monkeypatch):
    from toolhone.models.local.weights import find_weights

    weights = find_weights("")
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    monkeypatch.setenv("TOOLHONE_CONTEXT", "512")
    assert find_weights("") == weights
    async with open_model(f"local:{weights}") as model:
        assert is_greedy(model, None) and not is_greedy(model, 0.7)
        assert (
            "Paris"
            in (await ask(model, "What is the capital of France?", max_output_tokens=12)).text
        )
        with pytest.raises(ToolhoneError, match="TOOLHONE_CONTEXT") as raised:
            await ask(model, "tea and " * 600)
    assert raised.value.code == "CONTEXT_TOO_LONG"
    assert not [
        child for child in psutil.Process().children() if "child.py" in str(child.cmdline())
    ]


def test_the_server_does_not_outlive_a_killed_parent():
    script = """
import asyncio, time
from toolhone.models.registry import open_model
async def main():
    async with open_model():
        print(flush=True)
        time.sleep(600)
asyncio.run(main())
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        children = {child: child.cmdline() for child in psutil.Process(parent.pid).children()}
        parent.kill()
    (server,) = [child for child, words in children.items() if words[-1].endswith("child.py")]
    for _ in range(600):
        if not server.is_running() or server.status() == psutil.STATUS_ZOMBIE:
            return
        time.sleep(0.1)
    pytest.fail("The server still runs.")


async def test_a_file_that_is_no_model_gets_a_clear_message(tmp_path):
    (tmp_path / "broken.gguf").write_text("Not a model at all.")
    with pytest.raises(ToolhoneError, match=r"could not load.*expected .GGUF") as raised:
        async with open_model(f"local:{tmp_path}/broken.gguf"):
            pass
    assert raised.value.code == "MODEL_NOT_LOADED"
