"""Tasks that start from a folder, skills with scripts, and runs side by side."""

import json
import re
import subprocess
import sys
import time

import pytest

from tests.agent.shop import write_skill
from tests.evals.helpers import run_suite, write_suite
from tests.mock_provider import MockProvider
from tests.scripted import ScriptedModel, call
from tests.support import invoke, invoke_json, tool
from toolhone import ToolhoneError
from toolhone.cli import output

HOSTED = pytest.mark.needs("the models extra")
SHELL = "kit:workspace?shell"


def weigher(folder):
    skill = write_skill(folder, "weigh", "Run scripts/weigh.py.").parent
    (skill / "scripts").mkdir()
    (skill / "scripts/weigh.py").write_text("from grams import TEA\nprint(TEA)")
    (skill / "scripts/grams.py").write_text("TEA = 417")
    return skill


def follows_the_skill(body):
    """Runs the script if it is told where that is, and then repeats the output."""
    said = json.dumps(body["messages"])
    if results := [m["content"] for m in body["messages"] if m["role"] == "tool"]:
        return results[-1]
    place = re.search(r"folder is (\S+)\. ", said)
    command = f"{sys.executable} {place[1] if place else '.'}/scripts/weigh.py"
    return call("run_shell", command=command)


@HOSTED
def test_a_skill_with_a_script_passes_and_the_arm_without_it_fails(tmp_path):
    weigher(tmp_path)
    task = {"expect": {"answer": {"contains": 417}}}
    suite = write_suite(tmp_path, *[task] * 6, tools=SHELL, skills="weigh")
    with MockProvider(follows_the_skill, follows_the_skill) as mock:
        words = "eval", suite, "--model", "openai:m", "--base-url", mock.url, "--without-skills"
        status, found = invoke_json(*words, "--min-pass", 1, "--out", tmp_path / "out")
        assert "finished run" in invoke(*words, "--out", tmp_path / "out").stderr
    assert (status, [run["summary"]["passed"] for run in found["runs"]]) == (0, [6, 0])
    (gain,) = found["differences"]
    assert (gain["name"], gain["verdict"], gain["difference"]) == ("openai:m", "better", 1)


@HOSTED
def test_models_are_shown_side_by_side_and_each_is_held_to_the_gate(tmp_path):
    suite = write_suite(tmp_path, {"expect": {"answer": "a"}}, tools=[tool("greet")])
    with MockProvider(lambda body: body["model"]) as mock:
        models = "--model", "openai:a", "--model", "openai:b", "--base-url", mock.url
        done = invoke("eval", suite, *models, "--min-pass", 1, cwd=tmp_path)
    assert re.search(r"t1 +1 of 1 +0 of 1", done.stdout)
    assert "openai:b against openai:a: inconclusive: -100.0 points" in done.stdout
    assert (done.returncode, done.stderr[:10]) == (1, "openai:b: ")


async def test_a_trial_starts_from_a_copy_with_its_history_and_can_name_it(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "logo.bin").write_bytes(b"\0\xff\x80")
    (tmp_path / "real.txt").write_text("real")
    (project / "out").symlink_to(tmp_path / "real.txt")
    (project / "in").symlink_to(project / "logo.bin")
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@a commit -qm First"
    subprocess.run(git, shell=True, cwd=project, check=True)

    def change(prompt):
        where = prompt.history[0].text.removeprefix("Work in ")
        command = f"cd {where} && git log --format=%s > log && echo x > out && echo x > in && pwd"
        return call("run_shell", command=command)

    expect = {
        "files": {"log": "First", "logo.bin": "x"},
        "calls": [{"tool": "run_shell", "args": {"command": {"matches": "^cd {workdir} "}}}],
    }
    task = {"prompt": "Work in {workdir}", "expect": expect}
    suite = write_suite(tmp_path, task, task, tools=SHELL, folder="project")
    assert (await run_suite(suite, tmp_path / "out", ScriptedModel(change))).summary.passed == 2
    assert (project / "logo.bin").read_bytes() == b"\0\xff\x80"
    assert (tmp_path / "real.txt").read_text() == "real"


async def test_a_folder_whose_copy_would_reach_the_original_is_refused(tmp_path):
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree/.git").write_text(f"gitdir: {tmp_path}/real/.git")
    suite = write_suite(tmp_path, {"expect": {"answer": "x"}}, tools=SHELL, folder="tree")
    with pytest.raises(ToolhoneError, match="history elsewhere"):
        await run_suite(suite, tmp_path / "out", ScriptedModel())


async def test_the_servers_command_can_name_the_trials_folder(tmp_path):
    (suite := tmp_path / "suite.yaml").write_text(
        f"tools: [{sys.executable}, -m, toolhone, serve, 'kit:workspace?root={{workdir}}/in']\n"
        "tasks: [{id: a, prompt: Go., files: {in/a: {from: suite.yaml}}, expect: {calls: "
        "[{tool: read_file, ok: true}]}}]"
    )
    model = ScriptedModel(call("read_file", path="a"))
    assert (await run_suite(suite, tmp_path / "out", model)).summary.passed == 1


async def test_skill_creators_evals_run_and_the_judge_sees_what_was_written(tmp_path):
    skill = write_skill(tmp_path, "tidy", "Sort the lines.").parent
    (skill / "evals/files").mkdir(parents=True)
    (skill / "evals/files/in.txt").write_text("b\na")
    case = {"id": 1, "prompt": "Sort it.", "files": ["evals/files/in.txt"]}
    cases = [case | {"expected_output": "Sorted.", "expectations": ["out.txt is sorted"]}]
    (skill / "evals/evals.json").write_text(json.dumps({"skill_name": "tidy", "evals": cases}))
    model = ScriptedModel(call("search_files"), call("write_file", path="out.txt", content="a\nb"))
    judge = ScriptedModel("VERDICT: PASS")
    results = await run_suite(skill, tmp_path / "out", model, judge=judge)
    listed = model.prompts[1].history[-1].results[0].text
    assert (results.summary.passed, "in.txt" in listed, "evals.json" in listed) == (1, True, False)
    assert '"files_written":{"out.txt":"a\\nb"}' in judge.prompts[0].history[0].text
    assert "- out.txt is sorted" in judge.prompts[0].history[0].text


async def test_a_trigger_list_gives_the_rates_of_true_and_false_triggers(tmp_path):
    skill = weigher(tmp_path)
    queries = {"Weigh tea": True, "How heavy?": True, "Weigh my options": False, "Hi": False}
    cases = [{"query": query, "should_trigger": wanted} for query, wanted in queries.items()]
    (path := skill / "triggers.json").write_text(json.dumps(cases))
    load = [call("load_skill", name="weigh")]
    model = ScriptedModel(
        by_task=dict.fromkeys(["Weigh tea", "How heavy?", "Weigh my options"], load)
    )
    (rates,) = (await run_suite(path, tmp_path / "out", model)).triggers
    assert (rates.skill, rates.rate, rates.false_rate) == ("weigh", 1, 0.5)
    moved = path.rename(tmp_path / "triggers.json")
    assert "--skill" in invoke("eval", moved, "--dry-run").stderr
    assert invoke("eval", moved, "--dry-run", "--skill", skill).returncode == 0


def test_a_dry_run_counts_the_agents_runs_and_the_judges(tmp_path):
    tasks = {"expect": {"answer": "a"}}, {"expect": {"rubric": "Kind."}}
    suite = write_suite(tmp_path, *tasks, tools=[tool("greet")])
    words = "eval", suite, "--dry-run", "--trials", 3, "--model", "agent:codex", "--model", "local"
    assert invoke_json(*words)[1]["dry_run"]["agent_runs"] == 2 * 3 + 2 * 3


async def test_results_record_the_agents_version(tmp_path):
    model = ScriptedModel()
    model.defaults = {"agent_version": "1.2.3"}
    suite = write_suite(tmp_path, {"expect": {"answer": "Done."}}, tools=[tool("greet")])
    found = (await run_suite(suite, tmp_path / "out", model)).to_json()
    assert found["agent_version"] == "1.2.3"
    assert "global instructions" in found["warnings"][0]


def test_with_no_terminal_progress_is_a_line_now_and_then(capsys, monkeypatch):
    monkeypatch.setattr(output, "PROGRESS_SECONDS", 0.01)
    with output.progress("Trials") as advance:
        advance(3, 8)
        while "Trials: 3 of 8, after " not in capsys.readouterr().err:
            time.sleep(0.01)
    time.sleep(0.1)
    capsys.readouterr()
    time.sleep(0.1)
    assert not capsys.readouterr().err
