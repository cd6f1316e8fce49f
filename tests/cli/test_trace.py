import json
import re

import pytest

from tests.mock_provider import MockProvider
from tests.scripted import ScriptedModel, call
from tests.support import invoke, invoke_json, tool, toolhone, toolhone_json
from tests.trace.logs import (
    claude,
    claude_call,
    codex_call,
    opencode_session,
    save,
    says,
    tool_part,
    trial,
    user,
    uses,
)
from toolhone.agent.log import EventLog
from toolhone.agent.loop import run_agent
from toolhone.agent.options import RunOptions
from toolhone.core.events import Event, Thinking, Verdict, encode_event
from toolhone.toolset.toolset import Toolset


@pytest.fixture
def trials(tmp_path):
    ask = user("Cancel order A1001 \x1b[2J")
    good = trial(ask, uses("cancel", order="A1001"), says("Done."), reward=1)
    bad = trial(ask, uses("cancel", order="B2002"), says("Done."), number=1)
    return save(tmp_path / "trials.json", [good, bad])


@pytest.fixture
async def own_log(tmp_path):
    """A real run, with a skill and a sub-agent."""
    shop = Toolset("shop")

    @shop.tool(effect="read")
    def price(item: str) -> str:
        """Return the price of an item."""
        return "3.50"

    (skill := tmp_path / "SKILL.md").write_text(
        "---\nname: clerk\ndescription: Sell.\n---\nBe brief."
    )
    scripts = {
        "Tea?": [[Thinking("Delegate."), call("spawn", task="Ask")]],
        "Ask": [call("price", item="tea")],
    }
    options = RunOptions(skills=[skill], spawn_depth=1, task_id="tea", trial=1, tags=["shop"])
    path = tmp_path / "run.jsonl"
    result = await run_agent("Tea?", ScriptedModel(by_task=scripts), shop, options, EventLog(path))
    end = Event(
        version=1, id="v", kind="verdict", agent_id=result.events[0].id, verdict=Verdict("pass")
    )
    path.write_bytes(path.read_bytes() + encode_event(end))
    return path


def test_stats_gives_counts_rates_and_unused_tools(trials, tmp_path):
    tools = save(tmp_path / "tools.json", [tool("cancel"), tool("idle")])
    status, report = invoke_json("trace", "stats", trials, "--tools", tools)
    assert (status, report["runs"], report["tool_calls"]) == (0, 2, 2)
    assert report["pass_hat_k"] == {"1": 0.5, "2": 0}
    assert [(f["rule"], f["subject"]) for f in report["findings"]] == [("never-used", "idle")]


def test_stats_reads_a_pipe_and_reports_what_it_skipped():
    done = toolhone(
        "trace", "stats", "/dev/stdin", input=json.dumps(claude("user", "Hi")) + "\n{torn"
    )
    assert "1 run in 1 file (Claude Code)" in done.stdout
    assert "Skipped 1 torn or unknown line" in done.stdout


def test_stats_breaks_skills_down_by_tag(own_log):
    (skill,) = invoke_json("trace", "stats", own_log)[1]["skills"]
    assert [skill[key] for key in ("name", "tag", "calls", "passed")] == ["clerk", "shop", 2, 1]


def test_show_draws_reasoning_calls_and_sub_agents(own_log):
    text = invoke("trace", "show", own_log).stdout
    marks = [
        "reasoning  Delegate.",
        "call       spawn",
        "│  call       price",
        "│  └─ result",
        "PASS",
    ]
    assert sorted(marks, key=text.index) == marks


def test_a_step_shows_what_the_model_saw_and_nothing_later(own_log):
    text = invoke("trace", "show", own_log, "--step", 2).stdout
    marks = ["price: Return the price", "Tea?", "Be brief.", "[step 2, assistant]"]
    assert sorted(marks, key=text.index) == marks
    assert "3.50" not in text


def test_history_from_before_a_compaction_is_not_what_the_model_saw(tmp_path):
    boundary = {"type": "system", "subtype": "compact_boundary"}
    rows = [claude("user", "Old"), boundary, claude("user", "Summary"), claude("assistant", "Hi")]
    seen = invoke_json("trace", "show", save(tmp_path / "s.jsonl", *rows), "--step", 3)[1]
    assert [event["content_blocks"][0]["text"] for event in seen["history"]] == ["Summary"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ([], "MANY_RUNS"),
        (["--run", "t/7"], "NO_SUCH_RUN"),
        (["--run", "t/1", "--step", 9], "NO_SUCH_STEP"),
    ],
)
def test_a_run_or_step_that_is_not_there_is_an_error(trials, options, code):
    status, report = invoke_json("trace", "show", trials, *options)
    assert (status, report["error"]["code"]) == (2, code)


def test_a_transcript_cannot_steer_the_terminal(trials):
    for options in ([], ["--step", 2], ["--detail", "detailed"]):
        assert "\\x1b[2J" in invoke("trace", "show", trials, "--run", "t/1", *options).stdout


def test_blame_finds_the_failed_run_and_compares_it_with_the_passing_one(trials):
    text = invoke("trace", "blame", trials).stdout
    assert "Step 2, called cancel (proven)" in text
    assert 'a passing trial has "A1001"' in text
    assert text.endswith("--run t/1 --step 2\n")


def test_offline_blame_names_no_step_that_nothing_proves(tmp_path):
    path = save(tmp_path / "t.json", [trial(user("Pay"), uses("pay", "Error: 503"), says("Sorry"))])
    (run,) = invoke_json("trace", "blame", path)[1]["runs"]
    assert (run["suspects"], [f["signal"] for f in run["facts"]]) == ([], ["failed_call"])


REPLY = {"runs": [{"run": "t/1", "step": 4, "quote": "Done.", "reason": "It never checked."}]}


@pytest.mark.needs("the models extra")
def test_a_named_model_is_asked_as_a_judge(trials):
    with MockProvider(json.dumps(REPLY)) as mock:
        report = toolhone_json(
            "trace", "blame", trials, "--model", "openai:m", "--base-url", mock.url
        )[1]
    assert [(s["step"], s["basis"]) for s in report["runs"][0]["suspects"]] == [(4, "judged")]


def test_an_agent_answers_the_brief_and_a_false_quotation_is_an_error(trials, tmp_path):
    assert "[Step 4, assistant] Done." in invoke("trace", "blame", trials, "--brief").stdout
    done = invoke("trace", "blame", trials, "--replies", save(tmp_path / "r.json", REPLY))
    assert "Step 4, the agent's reply (named by a model)" in done.stdout
    false = save(tmp_path / "f.json", {"runs": [REPLY["runs"][0] | {"quote": "All gone"}]})
    assert (
        invoke_json("trace", "blame", trials, "--replies", false)[1]["error"]["code"] == "BAD_REPLY"
    )


def test_secrets_reach_neither_the_page_nor_a_brief(tmp_path):
    key, out = "ghp_" + "a1" * 18, tmp_path / "page.html"
    login = uses("login", "Error: no s3same", password="s3same", to="ann@example.org")
    path = save(tmp_path / "t.json", [trial(user(f"Use {key} or s3same"), login)])
    invoke("trace", "view", path, "--out", out)
    for text in (out.read_text("utf-8"), invoke("trace", "blame", path, "--brief").stdout):
        assert "ann@example.org" in text
        assert key not in text
        assert "s3same" not in text


def test_the_page_replaces_only_an_earlier_page(trials, tmp_path):
    (other := tmp_path / "index.html").write_text("<!doctype html><title>Mine</title>")
    for path in (trials, other):
        before = path.read_bytes()
        assert invoke("trace", "view", trials, "--out", path).returncode == 2
        assert path.read_bytes() == before
    for _ in range(2):
        assert invoke("trace", "view", trials, "--out", tmp_path / "page.html").returncode == 0


def test_with_no_path_it_reads_this_projects_logs_and_no_others(tmp_path, monkeypatch):
    home, project = tmp_path / "home", tmp_path / "shop"
    (project / ".git").mkdir(parents=True)
    monkeypatch.chdir(project)
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "XDG_DATA_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    assert invoke_json("trace", "stats")[1]["error"]["code"] == "NO_TRANSCRIPT"
    for folder, name in ((project / "src", "mine"), (tmp_path / "shop-old", "other")):
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(folder))
        save(home / f".claude/projects/{slug}/s.jsonl", *claude_call(name, cwd=str(folder)))
        meta = {"type": "session_meta", "payload": {"id": name, "cwd": str(folder)}}
        save(home / f".codex/sessions/1/rollout-{name}.jsonl", meta, *codex_call("1", name, "", 1))
        called = {"id": "1", "type": "gemini", "toolCalls": [{"name": name}]}
        save(home / f".gemini/tmp/{name}/chats/session-1.jsonl", called)
        (home / f".gemini/tmp/{name}/.project_root").write_text(str(folder))
        opencode_session(home / ".local/share/opencode/opencode.db", name, folder, tool_part(name))
    report = invoke_json("trace", "stats")[1]
    assert [(tool["name"], tool["calls"]) for tool in report["tools"]] == [("mine", 4)]
    assert "1 log of Codex" in invoke("trace").stdout
    assert "Choose them" in invoke("trace", "blame", "--model", "openai:m").stderr
