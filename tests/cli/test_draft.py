import json
import sys

import pytest
import yaml

from tests.cli.onward import next_command
from tests.evals.helpers import SUITES, WALLET, run_suite, run_task
from tests.mock_provider import MockProvider
from tests.scripted import ScriptedModel, call
from tests.support import EXAMPLES, TOOLHONE, invoke, invoke_json, tool, toolhone
from toolhone.agent.consent import Consent
from toolhone.evals.matchers import matches
from toolhone.evals.suite import read_suite

SEND = call("send_tokens", sender="0xABC", recipient="0xDEF", token="ETH", amount=1)
BALANCE = call("get_wallet_balance", address="0xABC")


def test_a_skeleton_is_a_valid_suite_wherever_it_is_saved(tmp_path):
    out = tmp_path / "deep/suite.yaml"
    assert invoke("draft", "wallet.py:tools", "--out", out, cwd=SUITES).returncode == 0
    text = out.read_text()
    assert "#     args: {address: ...}" in text
    assert "6 prompts of the skeleton" in invoke("eval", out, "--dry-run").stdout
    assert invoke_json("draft", WALLET, "--out", out)[1]["error"]["code"] == "FILE_EXISTS"
    assert out.read_text() == text


def test_a_server_that_needs_the_users_folder_gets_it(tmp_path):
    start = "import os, sys; os.stat(sys.argv[1] + '/data'); os.execv(sys.executable, %r)"
    start %= [*TOOLHONE, "serve", WALLET]
    (tmp_path / "data").mkdir()
    invoke("draft", "--out", "suite.yaml", "--", sys.executable, "-c", start, ".", cwd=tmp_path)
    assert invoke("eval", "suite.yaml", "--dry-run", cwd=tmp_path).returncode == 0
    drafted = yaml.safe_load((tmp_path / "suite.yaml").read_text())
    assert (drafted["folder"], drafted["tools"]["command"][-1]) == (".", "{workdir}")
    hidden = start.replace("sys.argv[1]", "'.'")
    failed = invoke("draft", "--", sys.executable, "-c", hidden, cwd=tmp_path)
    assert "starts only in this folder" in failed.stderr


def test_what_the_tools_print_is_no_part_of_the_suite(tmp_path):
    noise = 'import os\nos.system("echo noise")\n'
    (tmp_path / "noisy.py").write_text(noise + (SUITES / "wallet.py").read_text())
    assert toolhone("draft", "noisy.py:tools", cwd=tmp_path).stdout.startswith("# A skeleton")


async def test_only_the_argument_at_fault_is_ruled_out(tmp_path):
    slip = call("send_tokens", sender="0xABC", recipient="0xDEF", token="ether", amount=1)
    task = {"prompt": "Send 1 ETH from 0xABC to 0xDEF.", "expect": {"max_tokens": 1}}
    failed = await run_task(tmp_path, task, slip)
    _, found = invoke_json("draft", "--from-trace", failed.folder, "--step", 2)
    assert found["tasks"][0]["expect"]["forbidden"][0]["args"] == {"token": "ether"}
    assert found["suite"].startswith("# What went wrong")


BOOK = tool(
    "book_room",
    "Reserve a room.",
    required=["room", "day"],
    room="Its name.",
    day={"type": "string", "format": "date"},
    seats={"type": "integer", "default": 2},
    size={"enum": ["small", "large"]},
    note="Any remark.",
)


def drafted(folder, *tasks):
    (folder / "tools.json").write_text(json.dumps([BOOK, tool("list_rooms", "List the rooms.")]))
    args = ["draft", "tools.json", "--replies", "-", "--out", "suite.yaml"]
    return invoke_json(*args, cwd=folder, input=json.dumps({"tasks": tasks}))[1]


def booking(prompt="Get me Oak on 3 May 2031.", tool="book_room", **args):
    return {"prompt": prompt, "calls": [{"tool": tool, "args": args}]}


def test_replies_become_a_suite_that_is_ready_to_run(tmp_path):
    given = {"room": "Oak", "day": "2031-05-03", "seats": 2, "size": "large", "note": "For tea"}
    found = drafted(
        tmp_path,
        booking(**given),
        booking("What is free?", "list_rooms") | {"not": "book_room"},
        {"prompt": "Order lunch.", "calls": []},
        {"prompt": "Take any.", "calls": [{"tool": "list_rooms"}, {"tool": "book_room"}]},
    )
    tags = [task["tags"][0] for task in found["tasks"]]
    assert tags == ["one-tool", "confusable", "no-tool", "several-steps"]
    args = found["tasks"][0]["expect"]["calls"][0]["args"]
    assert matches(args, {"room": "Oak", "day": "2031-05-03", "size": "large", "note": "Other"})
    assert not matches(args, given | {"room": "Elm"})
    assert not matches(args, given | {"seats": 3})
    assert "allow_writes" not in found["suite"]
    assert invoke("eval", "suite.yaml", "--dry-run", cwd=tmp_path).returncode == 0


@pytest.mark.parametrize(
    ("task", "reason"),
    [
        (booking("Use book_room for Oak."), "gives away"),
        (booking("Reserve a room"), "is the description"),
        (booking("order lunch"), "repeats"),
        (booking(tool="book_rooms"), "Did you mean `book_room`?"),
        (booking(floor=3), "no parameter"),
        (booking(size="huge"), "must be one of"),
        (booking(day="tomorrow"), "valid date"),
    ],
)
def test_a_task_that_does_not_fit_is_dropped(tmp_path, task, reason):
    found = drafted(tmp_path, {"prompt": "Order lunch.", "calls": []}, task)
    assert len(found["tasks"]) == 1
    assert reason in found["dropped"][0]
    assert found["untested"] == ["book_room", "list_rooms"]


def test_no_suite_is_written_where_no_task_fits(tmp_path):
    assert drafted(tmp_path, booking(floor=3))["error"]["code"] == "NO_TASKS"
    assert not (tmp_path / "suite.yaml").exists()


@pytest.mark.needs("the models extra")
def test_a_model_answers_the_same_brief(tmp_path):
    reply = json.dumps({"tasks": [booking("What does 0xABC hold?", "get_wallet_balance")]})
    with MockProvider(reply) as mock:
        model = ["--model", "openai:m", "--base-url", mock.url]
        invoke("draft", WALLET, *model, "--out", tmp_path / "suite.yaml")
    (task,) = read_suite(tmp_path / "suite.yaml").tasks
    assert task.tags == ["one-tool", "model-written"]
    assert mock.requests[0]["messages"][-1]["content"] == invoke("draft", WALLET, "--brief").stdout
    assert invoke_json("draft", WALLET, "--model", "local")[1]["error"]["code"] == "WEAK_MODEL"


def test_tasks_are_written_for_skills_too(tmp_path):
    tasks = [{"prompt": "Our launch is on Monday.", "skill": "campaign"}]
    reply = json.dumps([*tasks, {"prompt": "Fix my bike.", "skill": None}])
    found = invoke_json("draft", EXAMPLES / "studio/skills", "--replies", "-", input=reply)[1]
    assert [task["expect"]["skill"] for task in found["tasks"]] == ["campaign", False]


@pytest.mark.parametrize("source", ["skills", "skills/tea", "skills/tea/SKILL.md"])
def test_skills_get_a_suite_of_their_own(tmp_path, source):
    (tmp_path / "skills/tea").mkdir(parents=True)
    text = "---\nname: tea\ndescription: Use to brew tea.\n---\nBoil water.\n"
    (tmp_path / "skills/tea/SKILL.md").write_text(text)
    done = invoke("draft", source, "--out", "a b/suite.yaml", cwd=tmp_path)
    tasks = read_suite(tmp_path / "a b/suite.yaml").tasks
    assert [task.expect.skill for task in tasks] == ["tea", False]
    assert "Would run 2 tasks" in invoke(*next_command(done.stderr), cwd=tmp_path).stdout


@pytest.mark.parametrize("source", [[], [WALLET]])
async def test_a_failed_run_becomes_a_task_that_starts_at_its_decision_point(tmp_path, source):
    wanted = ["send_tokens", {"tool": "get_wallet_balance", "args": {"address": "0xABC"}}]
    slip = call("get_wallet_balance", address="0xDEF")
    failed = await run_task(tmp_path, {"expect": {"calls": wanted}}, SEND, slip)
    suite = tmp_path / "again.yaml"
    done = invoke("draft", *source, "--from-trace", failed.folder, "--out", suite)
    assert done.returncode == 0, done.stderr

    same, mended = ScriptedModel(slip), ScriptedModel(BALANCE)
    assert (
        not (await run_suite(suite, tmp_path / "same", same, consent=Consent(everything=True)))
        .trials[0]
        .passed
    )
    assert (
        (await run_suite(suite, tmp_path / "mended", mended, consent=Consent(everything=True)))
        .trials[0]
        .passed
    )
    request, step, result = mended.prompts[0].history
    assert (request.text, step.calls[0].arguments) == ("Task 1", SEND.arguments)
    assert '"left":0.5' in result.results[0].text
    if source:  # the earlier write was made again
        assert '"ETH":0.5' in mended.prompts[1].history[-1].results[0].text


def test_a_transcript_with_no_verdict_rules_out_the_same_call_and_keeps_nothing_private(tmp_path):
    given = {"order": "A1", "why": "It came too late", "password": "hunter2", "email": "jo@ko.org"}
    function = {
        "name": "mcp__shop__refund",
        "arguments": json.dumps(given),
    }
    messages = [
        {"role": "user", "content": "Refund B2 to jo@ko.org. My key is sk-abcdefghijklmnop0123."},
        {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "1", "content": "Refunded."},
    ]
    (tmp_path / "chat.json").write_text(json.dumps(messages))
    (tmp_path / "tools.json").write_text(json.dumps([tool("refund", order="")]))
    args = ["draft", "--from-trace", "chat.json", "--step", 2]
    assert invoke_json(*args, cwd=tmp_path)[1]["error"]["code"] == "NO_TOOLS"
    (task,) = invoke_json(*args, "tools.json", cwd=tmp_path)[1]["tasks"]
    args = {"order": "A1", "email": "user1@example.com"}
    assert task["expect"] == {"forbidden": [{"tool": "refund", "args": args}]}
    assert "sk-" not in task["prompt"]
    assert "user1@example.com" in task["prompt"]
