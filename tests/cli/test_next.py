"""Each report ends with a command that works when it is pasted."""

import json
import os

import pytest

from tests.cli.onward import next_command
from tests.evals.helpers import run_task, write_suite
from tests.mcp.servers import raw
from tests.scripted import call
from tests.support import EXAMPLES, TOOLHONE, tool, toolhone, toolhone_json


def test_the_lines_lead_from_a_check_to_an_eval_and_hold_no_secret(tmp_path):
    (tmp_path / "suite.yaml").write_text("mine")
    env = os.environ | {"SHOP_KEY": "hunter2hunter2"}
    source = EXAMPLES / "planner/v1.py"
    served = ["--env", "SHOP_KEY=hunter2hunter2", "--", *TOOLHONE, "serve", f"{source}:toolset"]
    words, commands = ["check", *served], []
    for _ in range(5):
        if words[0] == "review":  # a brief is for an agent, and leads on once it is answered
            (tmp_path / "replies.json").write_text('{"findings": []}')
            words = [word.replace("--brief", "--replies=replies.json") for word in words]
            toolhone(*words, cwd=tmp_path, env=env)
            words = ["probe", *served]
        done = toolhone(*words, cwd=tmp_path, env=env)
        assert done.returncode == 0, done.stderr
        assert "hunter2" not in done.stdout + done.stderr
        words = next_command(done.stderr if words[0] == "draft" else done.stdout)
        assert "--env=SHOP_KEY" in words
        commands.append(words[0])
    assert commands == ["probe", "review", "draft", "eval", "eval"]
    assert words[:3] == ["eval", "suite-2.yaml", "--env=SHOP_KEY"]


def test_a_check_of_files_leads_to_its_worst_finding(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps([tool("get_tea", it={"type": "text"})]))
    done = toolhone("check", cwd=tmp_path)
    assert next_command(done.stdout) == ["explain", "invalid-schema"]
    assert "Next:" not in toolhone("check", "--format", "markdown", cwd=tmp_path).stdout


def test_a_dry_run_leads_to_the_same_run(tmp_path):
    words = ["probe", "--allow", "rep*", "--only", "reply", "--", *raw()]
    assert next_command(toolhone(*words[:1], "--dry-run", *words[1:]).stdout) == words
    suite = write_suite(tmp_path, {"expect": {"calls": []}})
    model = ["--model", "openai:m", "--base-url", "http://me:hunter2@127.0.0.1:1/v1?key=k"]
    words = next_command(toolhone("eval", suite, "--dry-run", *model).stdout)
    assert words == ["eval", str(suite), *model[:3], "http://127.0.0.1:1/v1"]


def test_with_no_tool_marked_the_ones_that_seem_to_read_are_offered(tmp_path):
    names = ["list_notes", "delete_notes", "get_note"]
    (tmp_path / "t.json").write_text(json.dumps([tool(name) for name in names]))
    _, found = toolhone_json("probe", "t.json", "--dry-run", cwd=tmp_path)
    line = "toolhone probe t.json --allow list_notes,get_note --dry-run"
    assert found["error"]["fix"].splitlines()[-1] == line
    assert toolhone(*line.split()[1:], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    "words", [["check", "git status"], ["probe", "git"], ["draft", "git -C ."], ["serve", "git"]]
)
def test_a_command_with_no_dashes_before_it_is_told_so(words, tmp_path):
    assert "end the line with `-- git ...`" in toolhone(*words, cwd=tmp_path).stderr


def test_a_file_that_is_not_there_is_not_said_to_be_only_read(tmp_path):
    assert toolhone_json("probe", "gone.json", cwd=tmp_path)[1]["error"]["code"] == "NOT_FOUND"


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("probe git status", "If `git` starts a server, put `--` before it."),
        ("check --target openai git --bare", "If `git` starts a server"),
        ("trace results", "goes on with stats, blame, show or view"),
        ("eval planner.json", "To write a first one: toolhone draft planner.json"),
        ("eval tune/skills", "To write a first one: toolhone draft tune/skills"),
    ],
)
def test_a_newcomers_slip_is_given_the_right_form(words, said):
    assert said in toolhone(*words.split(), cwd=EXAMPLES).stderr


async def test_the_lines_lead_from_a_failed_run_to_a_task_of_its_own(tmp_path):
    wrong = call("get_token_price", token="ETH")
    await run_task(tmp_path, {"expect": {"calls": ["get_wallet_balance"]}}, wrong)
    words, outputs = ["trace", "blame", "out"], []
    for _ in range(4):
        done = toolhone(*words, cwd=tmp_path)
        words = next_command(done.stderr or done.stdout)
        outputs.append(" ".join(done.stdout.split()))
    assert 'get_token_price. get_wallet_balance says: "' in outputs[0]
    assert words == ["eval", "again.yaml"]
