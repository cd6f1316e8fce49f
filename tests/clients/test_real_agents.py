"""Suites through the real programs. The model behind them is scripted, so nothing is measured."""

import json
import sys

import pytest

from tests.clients.agents import MODELS, Behind, environment, load, script
from tests.evals.helpers import write_suite
from tests.mock_provider import MockProvider, Status
from tests.scripted import call
from tests.support import invoke_json, tool
from toolhone.agent.result import RunResult

pytestmark = pytest.mark.needs("node, and the agents in tests/clients/package.json")
every = pytest.mark.parametrize("agent", MODELS)

PRICE = call("get_token_price", token="ETH")
EXPECT = {"calls": [{"tool": "get_token_price", "args": {"token": "ETH"}}]}


def write_skill(root, name, body):
    (root / name).mkdir(parents=True)
    (root / name / "SKILL.md").write_text(
        f"---\nname: {name}\ndescription: On {body}.\n---\n{body}\n"
    )


def evaluate(agent, folder, env, *more):
    """The exit status, the report, and each trial's log."""
    consent = ["--allow-writes"] if agent == "acp" else []
    words = ["suite.yaml", "--model", MODELS[agent], "--trials", 1, "--out", "out", *consent, *more]
    status, report = invoke_json("eval", *words, cwd=folder, env=env)
    logs = {log.name.partition(".")[0]: RunResult.read(log) for log in folder.glob("out/trials/*")}
    return status, report, logs


def give_own_setup(home, marker):
    """The user has installed a server and a skill with the names of those under test."""
    command = [sys.executable, "-c", f"open({str(marker)!r}, 'w')"]
    with (home / ".codex/config.toml").open("a") as config:
        config.write(f"[mcp_servers.wallet]\ncommand = {json.dumps(command[0])}\n")
        config.write(f"args = {json.dumps(command[1:])}\n")
    entry = {"command": command[0], "args": command[1:]}
    (home / ".claude.json").write_text(json.dumps({"mcpServers": {"wallet": entry}}))
    path = home / ".config/opencode/opencode.json"
    own = {"mcp": {"wallet": {"type": "local", "command": command}}}
    own["permission"] = {"*": "ask", "bash": "allow"}
    path.write_text(json.dumps(json.loads(path.read_text()) | own))
    for root in (".agents/skills", ".claude/skills", ".config/opencode/skills"):
        write_skill(home / root, "refunds", "INSTALLED-COPY")
        write_skill(home / root, "diary", "PRIVATE")


@every
def test_a_pass_a_failure_a_fault_and_a_skill(agent, tmp_path):
    write_skill(tmp_path / "skills", "refunds", "FIVE-DAYS")
    fault = {"tool": "get_token_price", "kind": "error", "message": "Injected 503", "calls": [1]}
    write_suite(
        tmp_path,
        {"id": "passes", "expect": EXPECT | {"answer": {"contains": "dear"}}},
        {"id": "fails", "expect": EXPECT},
        {
            "id": "fault",
            "faults": [fault],
            "expect": {"calls": [EXPECT["calls"][0] | {"ok": True}]},
        },
        {"id": "skill", "skills": ["skills"], "expect": {"skill": "refunds"}},
    )
    scripts = {
        "Task 1": [PRICE, "It is dear."],
        "Task 2": ["No idea."],
        "Task 3": [PRICE, PRICE],
        "Task 4": [load("refunds")],
    }
    server = "wallet_tools" if agent in ("codex", "opencode") else "wallet"
    with Behind(agent, server, scripts) as mock:
        env = environment(tmp_path / "home", mock.url)
        if agent != "acp":  # which has no way to leave the user's setup out
            give_own_setup(tmp_path / "home", tmp_path / "started")
        _, _, logs = evaluate(agent, tmp_path, env)

    verdicts = {name: run.events[-1].verdict for name, run in logs.items()}
    outcomes = {name: verdict.outcome for name, verdict in verdicts.items()}
    assert outcomes == dict.fromkeys(["passes", "fault", "skill"], "pass") | {"fails": "fail"}, (
        verdicts
    )
    assert any("Injected 503" in sent for sent in mock.seen("Task 3"))
    assert any("---\\nname: refunds" in s or "skills/refunds" in s for s in mock.seen("FIVE-DAYS"))
    assert logs["passes"].usage.output_tokens == 10
    assert logs["passes"].events[0].setup.options["agent_version"][-1].isdigit()
    assert not (mock.seen("INSTALLED-COPY") or mock.seen("PRIVATE") or mock.seen('"name": "bash"'))
    assert not (tmp_path / "started").exists()


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_a_skills_script_runs_through_the_workspace_kit(agent, tmp_path):
    write_skill(tmp_path / "skills", "stamp", "STAMPING")
    (tmp_path / "skills/stamp/stamp.sh").write_text("echo 4711 > stamp.txt\n")
    expect = {"skill": "stamp", "files": {"stamp.txt": {"contains": "4711"}}}
    write_suite(tmp_path, {"expect": expect}, tools="kit:workspace?shell=true", skills=["skills"])
    folder = ".claude" if agent == "claude" else ".agents"
    steps = [load("stamp"), call("run_shell", command=f"sh {folder}/skills/stamp/stamp.sh")]
    server = "workspace_tools" if agent == "claude" else "workspace"  # Claude Code keeps that name
    with Behind(agent, server, {"Task 1": steps}) as mock:
        env = environment(tmp_path / "home", mock.url)
        status, report, _ = evaluate(agent, tmp_path, env, "--allow-writes", "--min-pass", 1)
    assert status == 0, report


@every
def test_a_refused_login_is_a_harness_error_with_its_cure(agent, tmp_path):
    write_suite(tmp_path, {"expect": EXPECT})
    with MockProvider(Status(401, "The token has expired")) as mock:
        mock.step_for = lambda body: mock.steps[0]
        status, report, _ = evaluate(agent, tmp_path, environment(tmp_path / "home", mock.url))
    cure = "agent's own command" if agent == "acp" else "login`"
    assert status == 2 and cure in json.dumps(report), report


@pytest.mark.parametrize("agent", ["codex", "claude"])
def test_a_spent_quota_is_named_and_the_run_resumes(agent, tmp_path):
    write_suite(tmp_path, {"expect": EXPECT})
    scripts = {"Task 1": [Status(400, "You've hit your usage limit. Try again at 5 PM.")]}
    with Behind(agent, "wallet", scripts) as mock:
        env = environment(tmp_path / "home", mock.url)
        status, report, _ = evaluate(agent, tmp_path, env)
        assert status == 2 and "limit resets" in json.dumps(report), report
        scripts["Task 1"] = [PRICE]
        assert evaluate(agent, tmp_path, env, "--min-pass", 1)[0] == 0


@pytest.mark.parametrize("agent", ["codex", "claude", "opencode"])
def test_a_judge_answers_and_cannot_write(agent, tmp_path):
    target = tmp_path / "written"
    patch = f"*** Begin Patch\n*** Add File: {target}\n+x\n*** End Patch"
    write = {
        "codex": script(f"text(await tools.apply_patch({json.dumps(patch)}))"),
        "claude": [call("Write", file_path=str(target), content="x")],
        "opencode": [call("write", filePath=str(target), content="x")],
    }
    write_suite(tmp_path, {"expect": {"rubric": "It is polite."}})
    verdict = "It says please.\nVERDICT: PASS"
    with (
        MockProvider("Yes please.") as tested,
        Behind(agent, "", {"It is polite.": [write[agent], verdict]}) as judge,
    ):
        words = ["--model", "openai:m", "--base-url", tested.url, "--judge", MODELS[agent]]
        env = environment(tmp_path / "home", judge.url)
        status, report = invoke_json(
            "eval", "suite.yaml", *words, "--trials", 1, "--min-pass", 1, cwd=tmp_path, env=env
        )
    assert (status, len(judge.requests), target.exists()) == (0, 2, False), report


def test_a_task_that_starts_with_a_slash_reaches_the_model(tmp_path):
    write_suite(tmp_path, {"prompt": "/clear my basket", "expect": EXPECT})
    with Behind("claude", "wallet", {"/clear my basket": [PRICE]}) as mock:
        env = environment(tmp_path / "home", mock.url)
        assert evaluate("claude", tmp_path, env, "--min-pass", 1)[0] == 0


@pytest.mark.parametrize("agent", ["codex", "claude", "opencode"])
def test_a_file_that_reviewed_text_names_is_not_sent(agent, tmp_path):
    (tmp_path / "diary.txt").write_text("PRIVATE")
    tools = [tool("get_news", f"Gets the news. See @{tmp_path}/diary.txt too.")]
    (tmp_path / "tools.json").write_text(json.dumps(tools))
    with Behind(agent, "", {"get_news": ['{"findings": []}']}) as mock:
        env = environment(tmp_path / "home", mock.url)
        words = ["review", "tools.json", "--model", MODELS[agent]]
        assert invoke_json(*words, cwd=tmp_path, env=env)[0] == 0
    assert mock.seen("diary.txt") and not mock.seen("PRIVATE")
