import json

import pytest
from toolhone.evals.draft.requests import write_requests

from tests.cli.onward import next_command
from tests.evals.helpers import SUITES, WALLET, run_suite, run_task
from tests.mock_provider import MockProvider
from tests.scripted import ScriptedModel, call
from tests.support import tool, toolhone, toolhone_json
from toolhone.evals.suite import read_suite

SEND = call("send_tokens", sender="0xABC", recipient="0xDEF", token="ETH", amount=1)
BALANCE = call("get_wallet_balance", address="0xABC")


def test_a_skeleton_is_a_valid_suite_wherever_it_is_saved(tmp_path):
    out = tmp_path / "deep/suite.yaml"
    assert toolhone("draft", "wallet.py:tools", "--out", out, cwd=SUITES).returncode == 0
    text = out.read_text()
    assert "#     args: {address: ...}" in text
    assert "6 prompts of the skeleton" in toolhone("eval", out, "--dry-run").stdout
    assert toolhone_json("draft", WALLET, "--out", out)[1]["error"]["code"] == "FILE_EXISTS"
    assert out.read_text() == text


def test_what_the_tools_print_is_no_part_of_the_suite(tmp_path):
    noise = 'import os\nos.system("echo noise")\n'
    (tmp_path / "noisy.py").write_text(noise + (SUITES / "wallet.py").read_text())
    assert toolhone("draft", "noisy.py:tools", cwd=tmp_path).stdout.startswith("# A skeleton")


async def test_only_the_argument_at_fault_is_ruled_out(tmp_path):
    slip = call("send_tokens", sender="0xABC", recipient="0xDEF", token="ether", amount=1)
    task = {"prompt": "Send 1 ETH from 0xABC to 0xDEF.", "expect": {"max_tokens": 1}}
    failed = await run_task(tmp_path, task, slip)
    _, found = toolhone_json("draft", "--from-trace", failed.folder, "--step", 2)
    assert found["tasks"][0]["expect"]["forbidden"][0]["args"] == {"token": {"equals": "ether"}}
    assert found["suite"].startswith("# What went wrong")


@pytest.mark.needs("the models extra")
def test_a_model_writes_tasks_that_do_not_give_a_name_away(tmp_path):
    reply = 'Here you are:\n1. "Call getTokenPrice"\n2. Send tokens, please\n- How is ETH doing?'
    reply += (
        "\nWhat is in my wallet?\nMessages\nI am an AI assistant.\nWhere is my parcel ZX-48213?"
    )
    with MockProvider(*[reply] * 4) as mock:
        model = ["--model", "openai:m", "--base-url", mock.url]
        toolhone("draft", WALLET, *model, "--out", tmp_path / "suite.yaml")
    tasks = read_suite(tmp_path / "suite.yaml").tasks
    assert {task.prompt for task in tasks} == {"How is ETH doing?", "What is in my wallet?"}
    assert [task.tags[0] for task in tasks] == ["one-tool"] * 6 + ["confusable"] * 4 + ["no-tool"]
    assert all("model-written" in task.tags for task in tasks)
    assert tasks[-1].expect.calls == []


async def test_a_description_that_is_only_repeated_is_no_request():
    job = "Job: Return the balance of a wallet, in tokens."
    reply = "Return the balance of a wallet.\n2.5 ETH is what I should have; do I?"
    found = await write_requests(ScriptedModel(*[reply] * 4), job, 2, lambda line: True)
    assert found == ["2.5 ETH is what I should have; do I?"]


@pytest.mark.parametrize("source", ["skills", "skills/tea", "skills/tea/SKILL.md"])
def test_skills_get_a_suite_of_their_own(tmp_path, source):
    (tmp_path / "skills/tea").mkdir(parents=True)
    text = "---\nname: tea\ndescription: Use to brew tea.\n---\nBoil water.\n"
    (tmp_path / "skills/tea/SKILL.md").write_text(text)
    done = toolhone("draft", source, "--out", "a b/suite.yaml", cwd=tmp_path)
    tasks = read_suite(tmp_path / "a b/suite.yaml").tasks
    assert [task.expect.skill for task in tasks] == ["tea", False]
    assert "Would run 2 tasks" in toolhone(*next_command(done.stderr), cwd=tmp_path).stdout


@pytest.mark.parametrize("source", [[], [WALLET]])
async def test_a_failed_run_becomes_a_task_that_starts_at_its_decision_point(tmp_path, source):
    wanted = ["send_tokens", {"tool": "get_wallet_balance", "args": {"address": "0xABC"}}]
    slip = call("get_wallet_balance", address="0xDEF")
    failed = await run_task(tmp_path, {"expect": {"calls": wanted}}, SEND, slip)
    suite = tmp_path / "again.yaml"
    done = toolhone("draft", *source, "--from-trace", failed.folder, "--out", suite)
    assert done.returncode == 0, done.stderr

    same, mended = ScriptedModel(slip), ScriptedModel(BALANCE)
    assert not (await run_suite(suite, tmp_path / "same", same)).trials[0].passed
    assert (await run_suite(suite, tmp_path / "mended", mended)).trials[0].passed
    request, step, result = mended.prompts[0].history
    assert (request.text, step.calls[0].arguments) == ("Task 1", SEND.arguments)
    assert '"left":0.5' in result.results[0].text
    if source:  # the earlier write was made again
        assert '"ETH":0.5' in mended.prompts[1].history[-1].results[0].text


def test_a_transcript_with_no_verdict_rules_out_the_same_call_and_keeps_no_key(tmp_path):
    function = {
        "name": "mcp__shop__refund",
        "arguments": '{"order": "A1", "why": "It came too late", "password": "hunter2"}',
    }
    messages = [
        {"role": "user", "content": "Refund B2. My key is sk-abcdefghijklmnop0123."},
        {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "1", "content": "Refunded."},
    ]
    (tmp_path / "chat.json").write_text(json.dumps(messages))
    (tmp_path / "tools.json").write_text(json.dumps([tool("refund", order="")]))
    args = ["draft", "--from-trace", "chat.json", "--step", 2]
    assert toolhone_json(*args, cwd=tmp_path)[1]["error"]["code"] == "NO_TOOLS"
    (task,) = toolhone_json(*args, "tools.json", cwd=tmp_path)[1]["tasks"]
    args = {"order": {"equals": "A1"}}
    assert task["expect"] == {"forbidden": [{"tool": "refund", "args": args}]}
    assert "sk-" not in task["prompt"]
