import json
import os
import subprocess
import sys

import pytest

from tests.support import (
    EXAMPLES,
    TOOLHONE,
    invoke,
    invoke_json,
    shared,
    tool,
    toolhone,
)

PLANNER = EXAMPLES / "planner.json"
CLEAN = tool(
    "get_price",
    "Return the price of one item in euros. Fails if it is unknown.",
    item_id="Such as I-7.",
)


def test_the_example_has_warnings_which_fail_only_when_asked():
    done = invoke("check", PLANNER)
    assert done.returncode == 0
    assert "get_items ~ list_entries" in done.stdout
    assert "\x1b" not in done.stdout
    assert invoke("check", PLANNER, "--fail-on", "warning").returncode == 1


def test_a_clean_run_from_stdin_is_one_line():
    done = invoke("check", "-", input=json.dumps([CLEAN]))
    assert done.returncode == 0
    assert [line[:14] for line in done.stdout.splitlines()] == ["stdin: 1 tool,"]


def test_a_server_command_follows_two_dashes():
    status, report = invoke_json("check", "--", sys.executable, "-m", "mcp_server_git")
    assert status == 0
    assert "git_log" in [each["name"] for each in report["tools"]]


def test_the_only_server_is_named_once():
    text = invoke("check", "--", sys.executable, "-m", "mcp_server_git").stdout
    assert text.partition("\nNext:")[0].count("mcp_server_git") == 1


@pytest.mark.parametrize(
    ("arguments", "code"),
    [(["gone.json"], "NOT_FOUND"), (["--bogus"], "USAGE"), (["-"], "EMPTY_INPUT")],
)
def test_a_failure_is_one_json_document_with_a_code(arguments, code):
    status, document = invoke_json("check", *arguments)
    assert (status, document["version"], document["error"]["code"]) == (2, 1, code)
    assert document["error"]["fix"]


def test_checking_a_file_imports_no_sdk():
    done = toolhone("check", PLANNER, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint({"mcp", "pydantic", "rich", "asyncio"})


def test_a_locale_that_is_not_utf8_loses_nothing(tmp_path):
    (file := tmp_path / "茶.json").write_text(json.dumps([tool("查询")]))
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = toolhone("check", file, env=os.environ | ascii_only)
    assert r"\u67e5\u8be2" in done.stdout


def test_a_closed_pipe_and_a_full_disk_give_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    sinks = {writer: 141}
    if sys.platform == "linux":
        sinks[os.open("/dev/full", os.O_WRONLY)] = 2
    for sink, status in sinks.items():
        done = subprocess.run([*TOOLHONE, "check", PLANNER], stdout=sink, stderr=subprocess.PIPE)
        os.close(sink)
        assert (done.returncode, b"Traceback" in done.stderr) == (status, False)


@pytest.mark.needs("a minute")
@pytest.mark.parametrize("target", ["cases", "pairs"])
def test_inputs_with_known_answers_reach_their_targets(target):
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])  # noqa: PTH120
    command = [sys.executable, shared("score"), target]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"PATH": path})
    assert done.returncode == 0, done.stdout
