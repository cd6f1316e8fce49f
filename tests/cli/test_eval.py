import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from xml.etree import ElementTree

import pytest

import toolhone as library
from tests.evals.helpers import SUITES, write_suite
from tests.mock_provider import MockProvider, Status
from tests.scripted import call
from tests.support import TOOLHONE, invoke, invoke_json, toolhone, toolhone_json

PRICE = call("get_token_price", token="ETH")
TASK = {"expect": {"calls": ["get_token_price"]}}
HOSTED = pytest.mark.needs("the models extra")
DESIGN = """\
version: 1
tools: {command: [python, server.py]}
tasks:
  - id: balance
    prompt: How much ETH does 0xABC hold?
    expect:
      calls: [{tool: get_wallet_balance, args: {address: "0xABC"}}]
      answer: {contains: "1.5"}
"""


def on(mock):
    return ["--model", "openai:m", "--base-url", mock.url]


def stored(folder):
    index = folder / "trials.jsonl"
    lines = index.read_text().splitlines() if index.exists() else []
    return Counter((trial["task"], trial["trial"]) for trial in map(json.loads, lines))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_dry_run_estimates_tokens_and_gives_no_rate(tmp_path):
    done = invoke("eval", SUITES / "assistant.yaml", "--dry-run", "--tag", "faults", cwd=tmp_path)
    assert done.returncode == 0
    assert done.stdout.startswith("Would run 6 tasks on local, 1 trial each: about ")
    assert "%" not in done.stdout
    assert not list(tmp_path.iterdir())


def test_a_dry_run_names_the_real_data_that_trials_would_change(tmp_path):
    (tmp_path / "shop.db").touch()
    tools = {"command": [sys.executable, str(SUITES / "wallet.py"), "--db", "shop.db"]}
    done = invoke("eval", write_suite(tmp_path, TASK, tools=tools), "--dry-run")
    assert "warning: Trials share shop.db: " in done.stdout


def test_a_hosted_model_with_no_key_is_a_dry_run_that_names_the_variable(tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "OPENAI_API_KEY"}
    done = invoke("eval", write_suite(tmp_path, TASK), "--model", "openai:m", env=env)
    assert done.returncode == 2
    assert "Would run 1 task on openai:m" in done.stdout
    assert "OPENAI_API_KEY" in done.stderr


@HOSTED
def test_a_suite_runs_against_a_real_server_from_another_folder(tmp_path):
    (tmp_path / "é").mkdir()
    (tmp_path / "é/suite.yaml").write_text(DESIGN)
    (tmp_path / "é/server.py").write_text((SUITES / "wallet.py").read_text())
    env = os.environ | {"PATH": os.pathsep.join([os.path.dirname(sys.executable), os.defpath])}  # noqa: PTH120
    with MockProvider(call("get_wallet_balance", address="0xABC"), "1.5 ETH.") as mock:
        status, found = toolhone_json(
            "eval", "é/suite.yaml", *on(mock), "--trials", 2, "--out", "out", cwd=tmp_path, env=env
        )
    summary = found["summary"]
    assert (status, summary["pass_hat_k"], summary["harness_errors"]) == (0, {"1": 1, "2": 1}, 0)
    assert summary["usage"]["cache_read_tokens"] == 16
    _, stats = invoke_json("trace", "stats", tmp_path / "out")
    assert (stats["runs"], stats["tool_calls"], stats["pass_hat_k"]) == (2, 2, {"1": 1, "2": 1})


@HOSTED
def test_failures_come_first_and_a_gate_sets_the_exit_status(tmp_path):
    suite, out = write_suite(tmp_path, TASK, TASK, TASK), tmp_path / "out"
    with MockProvider(PRICE, by_task={"Task 2": ["No \x1b[2J"], "Task 3": [Status(400)]}) as mock:
        done = invoke("eval", suite, *on(mock), "--out", out, "--min-pass", 0.6)
    assert done.returncode == 1
    assert done.stdout.splitlines()[:2] == [
        "FAIL  t2  Task 2",
        "      Never called get_token_price.",
    ]
    assert "Pass rate 50.0%" in done.stdout
    assert "1 harness error" in done.stdout
    cases = ElementTree.parse(out / "junit.xml").iter("testcase")
    assert [[child.tag for child in case] for case in cases] == [[], ["failure"], ["error"]]


@HOSTED
def test_with_no_trial_graded_there_is_a_summary_and_exit_2(tmp_path):
    suite, env = write_suite(tmp_path, TASK, TASK), os.environ | {"TOOLHONE_RETRIES": "0"}
    with MockProvider(Status(503)) as mock:
        status, found = invoke_json("eval", suite, *on(mock), cwd=tmp_path, env=env)
    assert (status, found["error"]["code"]) == (2, "NOTHING_GRADED")
    assert (found["summary"]["harness_errors"], found["summary"]["pass_hat_k"]) == (2, {})


@HOSTED
def test_a_server_that_dies_fails_that_trial(tmp_path):
    dying = (
        'import os\nPRICES = type("P", (), {"__getitem__": lambda *_: os._exit(3)})()\nif __name__'
    )
    (tmp_path / "server.py").write_text(
        (SUITES / "wallet.py").read_text().replace("if __name__", dying)
    )
    suite = write_suite(tmp_path, TASK, TASK, tools=[sys.executable, "server.py"])
    with MockProvider(PRICE, by_task={"Task 2": ["No."]}) as mock:
        results = library.evaluate(suite, model="openai:m", base_url=mock.url, out=tmp_path / "out")
    assert [trial.outcome for trial in results.trials] == ["fail", "fail"]
    assert results.trials[0].failures[0].kind == "crash"


@HOSTED
def test_a_server_that_dies_at_start_is_a_harness_error_with_a_summary(tmp_path):
    (tmp_path / "server.py").write_text("import no_such_module")
    suite = write_suite(tmp_path, TASK, TASK, tools=[sys.executable, "server.py"])
    with MockProvider(PRICE) as mock:
        status, found = invoke_json("eval", suite, *on(mock), "--trials", 2, cwd=tmp_path)
    assert (status, found["summary"]["harness_errors"], mock.requests) == (2, 4, [])
    assert "no_such_module" in found["error"]["message"]


def test_a_dry_run_does_not_pass_tasks_whose_server_is_dead(tmp_path):
    suite = write_suite(tmp_path, TASK, TASK | {"tools": [sys.executable, "-c", "1/0"]})
    status, found = invoke_json("eval", suite, "--dry-run")
    assert (status, found["error"]["code"]) == (2, "SERVER_EXITED")


@HOSTED
def test_paths_that_the_locale_cannot_decode_lose_no_results(tmp_path):
    (folder := tmp_path / "é").mkdir()
    suite = write_suite(folder, TASK).rename(folder / "é.yaml")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    with MockProvider(PRICE) as mock:
        done = toolhone("eval", suite, *on(mock), "--out", folder / "out", env=env)
    assert done.returncode == 0, done.stderr
    assert library.compare(folder / "out", folder / "out").pass_rate.after == 1


@HOSTED
@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM])
def test_a_killed_run_resumes_with_every_trial_once(tmp_path, how):
    suite, out, release = write_suite(tmp_path, *[TASK] * 6), tmp_path / "out", threading.Event()
    with MockProvider(
        PRICE, by_task={"Task 5": [lambda body: release.wait(120) and PRICE]}
    ) as mock:
        args = ["eval", suite, *on(mock), "--trials", "3", "--out", out]
        with subprocess.Popen([*TOOLHONE, *args], stderr=subprocess.PIPE, text=True) as run:
            wait_until(lambda: len(stored(out)) == 15)
            run.send_signal(how)
            assert ("To resume" in run.stderr.read()) == (how == signal.SIGTERM)
        if how == signal.SIGTERM:
            assert "3 trials not run" in (out / "report.html").read_text()
            assert "3 trials not run" in (out / "junit.xml").read_text()
        asked = len(mock.requests)
        release.set()
        _, found = toolhone_json(*args)
        assert len(mock.requests) - asked == 3 * 2
    assert found["summary"]["passed"] == len(list((out / "trials").iterdir())) == 18
    assert (list(stored(out).values()), found["summary"]["resumed"]) == ([1] * 18, 15)


@pytest.mark.needs("the cluster extra")
def test_a_killed_dask_worker_loses_no_trial(tmp_path):
    from distributed import Client, LocalCluster

    suite, out, release = write_suite(tmp_path, *[TASK] * 4), tmp_path / "out", threading.Event()
    quiet = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path)}
    with (
        MockProvider(lambda body: release.wait(120) and PRICE) as mock,
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=0, **quiet) as cluster,
        Client(cluster) as client,
    ):
        workers = list(client.run(os.getpid).values())
        args = ["eval", suite, *on(mock), "--trials", "3"]
        command = [*TOOLHONE, *args, "--out", out, "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
            wait_until(lambda: len(mock.requests) == 2)  # each worker is in the middle of a trial
            os.kill(workers[0], signal.SIGKILL)
            release.set()
        assert (run.returncode, len(mock.requests)) == (0, 12 * 2 + 1)
        toolhone(*args, "--out", tmp_path / "local")
    assert list(stored(out).values()) == [1] * 12
    far, near = (json.loads((f / "results.json").read_text()) for f in (out, tmp_path / "local"))
    assert far["summary"] | {"seconds": 0} == near["summary"] | {"seconds": 0}
    assert far["fingerprints"] == near["fingerprints"]


@pytest.mark.needs("the local model")
def test_the_local_model_is_measured_with_no_key(tmp_path):
    _, found = toolhone_json("eval", SUITES / "assistant.yaml", "--task", "balance", cwd=tmp_path)
    assert (found["model"], found["summary"]["pass_rate"]) == ("local", 1)
    assert [tool["name"] for tool in found["tools"]] == ["get_wallet_balance"]
