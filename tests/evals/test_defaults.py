"""With default settings nothing changes unasked, passes wrongly or leaks."""

import io
import json
import sys

import pytest

from tests.evals.helpers import run_suite, write_suite
from tests.mock_provider import MockProvider, Status
from tests.scripted import ScriptedModel, call
from tests.support import invoke, invoke_json, tool
from toolhone import ToolhoneError
from toolhone.agent.consent import Consent
from toolhone.cli.suites import with_consent
from toolhone.core.tools import ServerInfo, ToolResult, ToolSpec
from toolhone.evals.plan import make_plan
from toolhone.evals.settings import Settings
from toolhone.evals.suite import read_suite
from toolhone.toolset.overlay import Overlay

HOSTED = pytest.mark.needs("the models extra")
READ_ONLY = {"annotations": {"readOnlyHint": True}}
SERVER = """\
import io
import json, os, sys, time
from prices import price
TOOLS = [{"name": "get", "inputSchema": {"type": "object"}, "annotations": {"readOnlyHint": True}}]
for line in sys.stdin:
    asked = json.loads(line)
    reply = {"error": {"code": -32601, "message": "No."}}
    if asked["method"] == "initialize":
        me = {"name": "shop", "version": "1"}
        reply = {"result": {"protocolVersion": "2025-06-18", "capabilities": {}, "serverInfo": me}}
    elif asked["method"] == "tools/list":
        reply = {"result": {"tools": TOOLS}}
    elif asked["method"] == "tools/call":
        reply = {"result": {"content": [{"type": "text", "text": price()}]}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""


class Account:
    """Somebody's real data."""

    def __init__(self):
        self.ran = []
        self.info = ServerInfo()
        self.tools = [
            tool("show", extra=READ_ONLY, id="An id."),
            tool("erase", id="An id."),
            tool("get_notes"),
            tool("delete_all", "Delete everything.", extra=READ_ONLY),
        ]

    async def list_tools(self):
        return list(map(ToolSpec, self.tools))

    async def call(self, name, arguments, /):
        self.ran.append(name)
        return ToolResult.of_text("ok")


async def attempt(folder, task, *steps, account=None, **settings):
    account = account or Account()
    suite = folder / "suite.json"
    suite.write_text(json.dumps({"tasks": [{"id": "t", "prompt": "Go.", **task}]}))
    model = ScriptedModel(*steps)
    results = await run_suite(suite, folder / "out", model, tools=account, **settings)
    return results.trials[0], account.ran


def shop(folder, price, *tasks):
    (folder / "server.py").write_text(SERVER)
    (folder / "prices.py").write_text(f"import os, time\ndef price(): return {price}\n")
    return write_suite(folder, *tasks, tools=[sys.executable, "-B", "server.py"])


def on(mock):
    return ["--model", "openai:m", "--base-url", mock.url]


@pytest.mark.parametrize(
    "task",
    [
        {"expect": {"calls": ["erase"]}},
        {"expect": {"calls": ["get_notes"]}},
        {"expect": {"calls": ["delete_all"]}},
        {"setup": [{"tool": "erase"}], "expect": {"calls": ["show"]}},
        {"expect": {"state": [{"tool": "get_notes", "result": "ok"}]}},
    ],
)
async def test_a_task_that_needs_a_write_stops_the_run_before_it_begins(tmp_path, task):
    account = Account()
    with pytest.raises(ToolhoneError) as caught:
        await attempt(tmp_path, task, AssertionError(), account=account)
    assert (caught.value.code, account.ran) == ("NEEDS_CONSENT", [])
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("task", "consent"),
    [({"allow_writes": True}, False), ({"allow_writes": ["erase"]}, False), ({}, True)],
)
async def test_the_suite_or_the_user_may_allow_it(tmp_path, task, consent):
    task = task | {"expect": {"calls": ["erase"]}}
    trial, ran = await attempt(tmp_path, task, call("erase"), consent=Consent(consent))
    assert (trial.passed, ran) == (True, ["erase"])


async def test_a_suites_consent_is_not_for_tools_that_replace_its_own(tmp_path):
    task = {"tools": "kit:workspace", "allow_writes": True, "expect": {"calls": ["erase"]}}
    with pytest.raises(ToolhoneError, match="need erase"):
        await attempt(tmp_path, task)


@pytest.mark.parametrize(
    ("expect", "outcome"),
    [
        ({"calls": ["show"]}, "fail"),  # an extra write, though it did nothing
        ({"answer": "Done."}, "pass"),
        ({"answer": "Erased."}, "error"),  # it might have passed with consent
        ({"state": [{"tool": "show", "result": "ok"}]}, "error"),  # or have failed
    ],
)
async def test_another_write_is_recorded_and_not_run(tmp_path, expect, outcome):
    trial, ran = await attempt(tmp_path, {"expect": expect}, call("erase"), call("show"))
    assert (trial.outcome, "erase" in ran) == (outcome, False)


async def test_a_forbidden_call_is_never_run_even_with_consent_and_another_name(tmp_path):
    (path := tmp_path / "overlay.yaml").write_text("version: 1\ntools: {erase: {name: tidy}}")
    task = {"expect": {"forbidden": [{"tool": "erase", "args": {"id": 7}}]}}
    steps = call("tidy", id="7"), call("tidy", id="8")
    settings = {"consent": Consent(everything=True), "overlay": Overlay.read(path)}
    trial, ran = await attempt(tmp_path, task, *steps, **settings)
    assert ([failure.kind for failure in trial.failures], ran) == (["forbidden_call"], ["erase"])


@pytest.mark.parametrize(
    ("tools", "group", "names"),
    [
        ("kit:workspace", "allowed", ["write_file"]),
        ("kit:workspace?shell", "needed", ["run_shell"]),
        ("kit:workspace?root=..", "needed", ["write_file"]),
    ],
)
def test_a_kit_is_exempt_only_within_the_trials_folder(tmp_path, tools, group, names):
    task = {"expect": {"calls": ["write_file"]}}
    suite = write_suite(tmp_path, task, tools=tools, allow_writes=False)
    assert invoke_json("eval", suite, "--dry-run")[1]["dry_run"]["writes"][group] == names


@HOSTED
@pytest.mark.parametrize("price", ["1 / 0", "time.sleep(600)"])
def test_a_crash_or_a_hang_fails_the_trial(tmp_path, price):
    suite = shop(tmp_path, price, {"expect": {"calls": ["get"]}})
    with MockProvider(call("get")) as mock:
        words = "eval", suite, *on(mock), "--timeout", 3, "--min-pass", 0.5
        status, found = invoke_json(*words, cwd=tmp_path)
    assert (status, found["summary"]["pass_rate"]) == (1, 0)
    assert found["tasks"][0]["failures"][0].startswith("get crashed or hung.")


@HOSTED
def test_no_gate_passes_while_a_trial_has_no_grade(tmp_path):
    task, out = {"expect": {"answer": "Hi."}}, tmp_path / "out"
    suite = write_suite(tmp_path, task, task, tools=[tool("greet")])
    with MockProvider("Hi.", by_task={"Task 2": [Status(400)]}) as mock:
        status, found = invoke_json("eval", suite, *on(mock), "--out", out, "--min-pass", 0.5)
    assert (status, found["summary"]["pass_rate"]) == (1, 1)
    assert invoke("compare", out, out, "--fail-on-worse").returncode == 1


@HOSTED
def test_only_an_unfinished_run_resumes_and_only_with_the_same_inputs(tmp_path):
    task = {"expect": {"calls": ["get"]}}
    suite = shop(tmp_path, "'3'", task, task)
    with MockProvider(call("get")) as mock:

        def go(*more):
            found = invoke_json("eval", suite, *on(mock), "--out", tmp_path / "out", *more)[1]
            return found["error"]["message"] if "error" in found else found["summary"]["passed"]

        assert go("--max-tokens", 1, "--env", "API_KEY=madeup-0001") == 1
        assert "the tools changed" in go("--env", "API_KEY=madeup-0001", "--env", "MODE=b")
        shop(tmp_path, "'4'", task, task)
        assert "the tools changed" in go("--env", "API_KEY=madeup-0001")
        shop(tmp_path, "'3'", task, task)
        assert go("--env", "API_KEY=madeup-0002") == 2
        assert "finished run" in go("--env", "API_KEY=madeup-0002")


@pytest.mark.parametrize(
    ("expect", "step", "passes"),
    [
        ("answer: {contains: 19.90}", "19.95", False),
        ("answer: {contains: 19.90}", "It is 19.90.", True),
        ("answer: 1.10", "1.1", False),
        ("answer: {equals: 42}", "42", True),
        ("answer: {not: 42}", "42", False),
        ("answer: {at_least: 40.50}", "42", True),
        ("answer: {equals: true}", "True", True),
        ("calls: [{tool: pay, args: {to: +15550100}}]", call("pay", to="+15550100"), True),
        ("calls: [{tool: pay, args: {sum: 1.50}}]", call("pay", sum=1.5), True),
        ("calls: [{tool: pay, args: {sum: 2}}]", call("pay", sum="2"), False),
        ("calls: [{tool: pay, args: {sum: {at_most: 2}}}]", call("pay", sum="2"), False),
        ("forbidden: [{tool: pay, args: {to: 1001}}]", call("pay", to="1001"), False),
    ],
)
async def test_a_number_is_graded_as_it_was_written(tmp_path, expect, step, passes):
    pay = json.dumps(tool("pay", to="Whom.", sum={"type": "number"}))
    suite = tmp_path / "suite.yaml"
    suite.write_text(f"tools: [{pay}]\ntasks: [{{id: a, prompt: Go., expect: {{{expect}}}}}]")
    assert (await run_suite(suite, tmp_path / "out", ScriptedModel(step))).trials[
        0
    ].passed == passes


@pytest.mark.parametrize("suffix", ["yaml", "json"])
async def test_a_server_gets_its_variables_as_they_were_written(tmp_path, suffix):
    task = {"expect": {"state": [{"tool": "get", "result": "v1.10"}]}}
    shop(tmp_path, "'v' + os.environ['V']", task)
    tools = {"command": [sys.executable, "server.py"], "env": {"V": 1.1}}
    text = json.dumps({"tools": tools, "tasks": [task | {"id": "a", "prompt": "Go."}]})
    (suite := tmp_path / f"s.{suffix}").write_text("# A comment\n" if suffix == "yaml" else "")
    suite.write_text(suite.read_text() + text.replace(": 1.1}", ": 1.10}"))
    assert (await run_suite(suite, tmp_path / "out", ScriptedModel())).summary.passed == 1


@HOSTED
def test_real_values_are_graded_and_none_is_stored_or_shown(tmp_path):
    secrets = ["madeupPw77xq", "madeup-id-9911", "ghp_" + "Madeup1" * 5]
    said = f"{'x' * 88} {secrets[1]} {secrets[0]} {secrets[2]}"
    right = {"prompt": said, "expect": {"answer": {"contains": secrets}}}
    suite = shop(tmp_path, repr(said), right, {"expect": {"answer": "No."}})
    given = ["--env", f"DB=postgres://app:{secrets[0]}@db.invalid/a", "--env", f"SHOP={secrets[1]}"]
    with MockProvider(call("get"), lambda body: body["messages"][-1]["content"]) as mock:
        done = invoke("eval", suite, *on(mock), *given, "--out", tmp_path / "out")
    assert "1 of 2 trials" in done.stdout
    stored = [path.read_text() for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert "madeup" not in "".join([done.stdout, done.stderr, *stored]).lower()


async def test_the_model_gets_the_servers_instructions_and_its_changed_tools(tmp_path):
    class Growing(Account):
        async def call(self, name, arguments, /):
            self.tools = [*self.tools[:4], tool("more", extra=READ_ONLY)]
            self.info = ServerInfo(list_changes=1)
            return await super().call(name, arguments)

    def next_step(prompt):
        assert "Show first." in prompt.system
        return call(prompt.setup.tools[-1]["name"])

    (account := Growing()).info = ServerInfo(instructions="Show first.")
    task = {"expect": {"calls": ["show"]}}
    trial, ran = await attempt(tmp_path, task, call("show"), next_step, account=account)
    assert (trial.passed, ran) == (True, ["show", "more"])


@pytest.mark.parametrize("answer", ["y", "n"])
async def test_a_yes_at_the_prompt_allows_only_what_the_tasks_need(tmp_path, monkeypatch, answer):
    suite = write_suite(tmp_path, {"expect": {"calls": ["erase"]}})
    plan = await make_plan(read_suite(suite), Settings(tools=Account()))
    (typed := io.StringIO(f"{answer}\n")).isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    if answer == "y":
        assert with_consent(plan).writes == (["erase"], [], ["get_notes", "delete_all"])
    else:
        with pytest.raises(ToolhoneError, match="need erase"):
            with_consent(plan)
