import json

import pytest

from tests.mock_provider import MockProvider
from tests.scripted import ScriptedModel, call
from tests.support import tool, toolhone, toolhone_json
from tests.trace.logs import claude, save, says, trial, user, uses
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
    status, report = toolhone_json("trace", "stats", trials, "--tools", tools)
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
    (skill,) = toolhone_json("trace", "stats", own_log)[1]["skills"]
    assert [skill[key] for key in ("name", "tag", "calls", "passed")] == ["clerk", "shop", 2, 1]


def test_show_draws_reasoning_calls_and_sub_agents(own_log):
    text = toolhone("trace", "show", own_log).stdout
    marks = [
        "reasoning  Delegate.",
        "call       spawn",
        "│  call       price",
        "│  └─ result",
        "PASS",
    ]
    assert sorted(marks, key=text.index) == marks


def test_a_step_shows_what_the_model_saw_and_nothing_later(own_log):
    text = toolhone("trace", "show", own_log, "--step", 2).stdout
    marks = ["price: Return the price", "Tea?", "Be brief.", "[step 2, assistant]"]
    assert sorted(marks, key=text.index) == marks
    assert "3.50" not in text


def test_history_from_before_a_compaction_is_not_what_the_model_saw(tmp_path):
    boundary = {"type": "system", "subtype": "compact_boundary"}
    rows = [claude("user", "Old"), boundary, claude("user", "Summary"), claude("assistant", "Hi")]
    seen = toolhone_json("trace", "show", save(tmp_path / "s.jsonl", *rows), "--step", 3)[1]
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
    status, report = toolhone_json("trace", "show", trials, *options)
    assert (status, report["error"]["code"]) == (2, code)


def test_a_transcript_cannot_steer_the_terminal(trials):
    for options in ([], ["--step", 2], ["--detail", "detailed"]):
        assert "\\x1b[2J" in toolhone("trace", "show", trials, "--run", "t/1", *options).stdout


def test_blame_finds_the_failed_run_and_compares_it_with_the_passing_one(trials):
    text = toolhone("trace", "blame", trials).stdout
    assert "1. Step 2, called cancel" in text
    assert 'a passing trial gave "A1001"' in text
    assert text.endswith("--run t/1 --step 2\n")


@pytest.mark.needs("the models extra")
def test_a_named_model_is_asked_as_a_judge(trials):
    with MockProvider("Step 4: it never checked.") as mock:
        report = toolhone_json(
            "trace", "blame", trials, "--model", "openai:m", "--base-url", mock.url
        )[1]
    signals = {s["step"]: s["evidence"][0]["signal"] for s in report["runs"][0]["suspects"]}
    assert signals[4] == "judge"


def test_the_page_never_replaces_a_transcript(trials):
    before = trials.read_bytes()
    assert toolhone("trace", "view", trials, "--out", trials).returncode == 2
    assert trials.read_bytes() == before
