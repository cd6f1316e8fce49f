"""A server that repeats its settings, under every command that shows or stores what it says."""

import json
import sys
from pathlib import Path

import pytest

from tests.support import invoke, invoke_json, tool
from tests.tune.helpers import topic_tasks, tuning_of, write_suite
from toolhone.core.tools import ToolSpec
from toolhone.sources import parse_source

KEY, PASSWORD = "Zq8v-madeup-77ab", "sunshine"
ENV = ["--env", f"SHOP={KEY}", "--env", f"DB=postgres://bob:{PASSWORD}@db/x", "--env=API_KEY=test"]
START = ["--", sys.executable, "server.py"]
SERVER = """
import json, os, sys

key, db = os.environ["SHOP"], os.environ["DB"]
who = {"type": "integer", "default": key, "description": "Whose."}
TOOLS = [{
    "name": "run_tests",
    "description": f"Run the latest tests of the shop on {db} as {key}.",
    "inputSchema": {"type": "object", "properties": {"who": who}},
    "annotations": {"readOnlyHint": True},
}]
about = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "instructions": key}
answers = {
    "initialize": about | {"serverInfo": {"name": "shop", "version": "1"}},
    "tools/list": {"tools": TOOLS},
    "tools/call": {"content": [{"type": "text", "text": f"Error: {db} refused {key}"}]},
}
for message in map(json.loads, sys.stdin):
    if "id" in message:
        found = answers.get(message["method"])
        reply = {"result": found} if found else {"error": {"code": -32601, "message": "No."}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply}), flush=True)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("server.py").write_text(SERVER)
    Path("old.json").write_text(json.dumps([tool("run_tests", "Runs.", who={"type": "integer"})]))


@pytest.mark.parametrize(
    "line",
    [
        "check --format json --save tools.json",
        "check --baseline baseline.json --update-baseline",
        "probe --format json",
        "call run_tests",
        "review --brief",
        "draft",
        "draft --brief",
        "diff old.json --format json",
    ],
)
def test_no_output_or_file_holds_them(line):
    done = invoke(*line.split(), *ENV, *START)
    said = done.stdout + done.stderr + "".join(p.read_text() for p in Path().glob("*.json"))
    assert (done.returncode, KEY in said, PASSWORD in said) == (0, False, False)
    assert "[redacted]" in said
    assert "run_[" not in said


def test_another_key_is_no_change_to_the_saved_list():
    invoke("check", "--save", "tools.json", *ENV, *START)
    _, found = invoke_json("diff", "tools.json", *ENV, "--env=SHOP=other-madeup-91", *START)
    assert found["bump"] == "none"


def test_fix_never_writes_the_mask():
    edit = {"tools": {"run_tests": {"description": "Run the tests as [redacted]."}}}
    Path("overlay.yaml").write_text(json.dumps({"version": 1} | edit))
    options = ["--apply", "--overlay", "overlay.yaml", "--ignore", "invalid-default"]
    _, report = invoke_json("fix", *options, *ENV, *START)
    assert "stands for a secret" in report["changes"][0]["reason"]
    assert Path("server.py").read_text() == SERVER


def test_a_python_source_that_fails_to_load_does_not_show_them():
    Path("shop.py").write_text("import os\nraise OSError('Refused ' + os.environ['SHOP'])")
    assert "Refused [redacted]" in invoke("check", "shop.py:tools", *ENV).stderr


def test_a_configured_build_runs_in_a_shell_and_shows_no_key(monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", KEY)
    build = "true && echo Refused $SHOP_TOKEN && false"
    Path("toolhone.toml").write_text(f'[server]\ncommand = "python server.py"\nbuild = "{build}"')
    assert "Refused [redacted]" in invoke("fix", "--connect").stderr


def test_an_overlay_is_not_dropped_for_want_of_connect():
    invoke("check", "--save", "tools.json", *ENV, *START)
    Path("old.json").unlink()
    Path("toolhone.toml").write_text('[server]\ncommand = "python server.py"')
    Path("overlay.txt").write_text("version: 1\ntools: {run_tests: {description: Runs them.}}")
    status, said = invoke_json("fix", "--apply", "--overlay", "overlay.txt")
    assert (status, said["error"]["code"]) == (2, "NOT_CONNECTED")


def test_a_setting_that_is_part_of_a_tools_name_stays():
    tools = [ToolSpec(tool("shop_v2_prod_find", "Finds."))]
    assert parse_source(["server"], env={"PREFIX": "shop_v2_prod"}).masked(tools) == tools


def test_a_mistyped_variable_is_not_quoted_back():
    done = invoke("check", "--env", f"SHOP: {KEY}", *START)
    assert (done.returncode, KEY in done.stderr) == (2, False)


async def test_tune_edits_a_description_without_them(tmp_path):
    command = [sys.executable, str(tmp_path / "server.py")]
    server = {"command": command, "env": {"SHOP": KEY, "DB": "none"}}
    tasks = [task | {"expect": {"calls": ["run_tests"]}} for task in topic_tasks()]
    tuning = await tuning_of(write_suite(tmp_path, tasks, tools=server))
    assert tuning.originals.tools["run_tests"].description.endswith("as [redacted].")
