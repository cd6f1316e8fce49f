import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
from functools import partial

import pytest

import toolhone as api
from tests.mock_provider import MockProvider, Raw, Status, chunk
from tests.scripted import call
from tests.support import EXAMPLES, TOOLHONE, invoke, invoke_json, tool, toolhone, toolhone_json

hosted = pytest.mark.needs("the models extra")

SERVER = '''
import os, toolhone
tools = toolhone.Toolset("desk")

@tools.tool(effect="destructive")
def shred() -> str:
    """Shred the papers."""
    print("Shredding")
    return "Shredded \\x1b[2J" + os.environ.get("DESK_TOKEN", "")

if __name__ == "__main__":
    toolhone.serve(tools)
'''


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "desk.py").write_text(SERVER)


def on(mock):
    return "run", "Tidy up.", "--model", "openai:m", "--base-url", mock.url


@hosted
def test_steps_go_to_stderr_and_the_answer_to_stdout(tmp_path):
    server = "--env", "DESK_TOKEN=s3cret-value", "--", sys.executable, "desk.py"
    with MockProvider(call("shred"), "All tidy.") as mock:
        done = toolhone(*on(mock), "--yes", "--log", "my log.jsonl", *server)
    assert (done.returncode, done.stdout) == (0, "All tidy.\n")
    assert "calls   shred {}" in done.stderr and "Shredded \\x1b[2J[redacted]" in done.stderr
    assert "toolhone trace show 'my log.jsonl'" in done.stderr
    assert "s3cret" not in (tmp_path / "my log.jsonl").read_text()


@hosted
def test_with_no_terminal_nothing_waits_and_a_run_that_stops_short_exits_1():
    with MockProvider(call("ask_user", question="May I?"), *[call("shred")] * 9) as mock:
        status, report = toolhone_json(*on(mock), "--ask-user", "--tools", "desk.py:tools")
    assert (status, report["stop_reason"], report["tool_errors"]) == (1, "repeated_failure", 4)
    assert api.RunResult.read(report["log"]).to_json().items() <= report.items()


@hosted
def test_a_person_at_a_terminal_is_asked():
    import pty

    ours, theirs = pty.openpty()
    with MockProvider(call("shred"), lambda body: body["messages"][-1]["content"][:8]) as mock:
        command = [*TOOLHONE, *on(mock), "--tools", "desk.py:tools"]
        with subprocess.Popen(
            command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE
        ) as child:
            os.close(theirs)
            shown = b""
            while b"[y/N]" not in shown:
                shown += os.read(ours, 4096)
            os.write(ours, b"y\n")
            assert child.stdout.read() == b"Shredded\n"
    os.close(ours)


@hosted
def test_ctrl_c_is_a_stated_reason():
    asked, over = threading.Event(), threading.Event()
    with MockProvider(["Well", asked.set, over.wait]) as mock:
        command = [*TOOLHONE, *on(mock), "--format", "json"]
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        assert asked.wait(120)
        child.send_signal(signal.SIGINT)
        out, err = child.communicate()
        over.set()
    assert (child.returncode, json.loads(out)["stop_reason"]) == (130, "interrupted")
    assert "Traceback" not in err


@hosted
def test_a_failure_of_the_provider_raises():
    with MockProvider(Status(401)) as mock, pytest.raises(api.ToolhoneError, match="401"):
        api.run("Go.", model="anthropic:m", base_url=mock.url)


@hosted
def test_a_file_of_definitions_shows_the_first_step(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps([tool("look", "Look.")]))
    with MockProvider(call("look")) as mock:
        result = api.run("Go.", "tools.json", model="openai:m", base_url=mock.url)
    assert (result.stop_reason, result.calls[0].name) == ("first_step", "look")


@hosted
def test_a_tool_that_the_provider_would_refuse_is_named_before_any_request(tmp_path, monkeypatch):
    (tmp_path / "tools.json").write_text(json.dumps([tool("get.price", "Get a price.")]))
    with MockProvider() as mock:
        monkeypatch.setenv("OPENAI_API_KEY", "unused")
        monkeypatch.setenv("OPENAI_BASE_URL", mock.url)
        with pytest.raises(api.ToolhoneError, match=r"get\.price") as raised:
            api.run("Go.", "tools.json", model="openai:m")
    assert (raised.value.code, mock.paths) == ("TOOLS_REFUSED", [])


def test_a_missing_key_exits_2_and_leaves_no_log(tmp_path, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY", raising=False)
    status, report = invoke_json("run", "Go.", "--model", "anthropic:m")
    assert (status, report["error"]["code"]) == (2, "MISSING_KEY")
    assert not (tmp_path / ".toolhone").exists()


@pytest.mark.parametrize(("model", "extra"), [("local", "local"), ("ollama:m", "models")])
def test_a_missing_extra_names_its_install_command(model, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    with pytest.raises(api.ToolhoneError, match=rf'pip install "\.\[{extra}\]"'):
        api.run("Go.", model=model)


def test_the_director_example_passes_check():
    status, report = invoke_json("check", EXAMPLES / "director", "--fail-on", "warning")
    assert status == 0, report["findings"]
    assert {skill["name"] for skill in report["skills"]} == {"director", "writer"}


@hosted
def test_what_a_tool_prints_stays_out_of_the_json():
    with MockProvider(call("shred"), "All tidy.") as mock:
        done = toolhone(*on(mock), "--yes", "--tools", "desk.py:tools", "--format", "json")
    assert json.loads(done.stdout)["answer"] == "All tidy."
    assert "Shredding" in done.stderr


@hosted
def test_a_run_goes_on_when_nobody_reads_its_steps():
    unread, pipe = os.pipe()
    os.close(unread)
    with MockProvider(call("look"), "All tidy.") as mock:
        command = [*TOOLHONE, *on(mock), "--log", "run.jsonl"]
        done = subprocess.run(command, stdout=subprocess.PIPE, stderr=pipe, check=False)
    os.close(pipe)
    assert (done.stdout, api.RunResult.read("run.jsonl").stop_reason) == (b"All tidy.\n", "done")


@hosted
def test_a_server_that_counts_no_tokens_is_not_shown_as_free():
    with MockProvider(Raw([chunk("stop", content="Hi.")])) as mock:
        assert "no tokens reported" in invoke(*on(mock)).stderr


def test_an_overlay_with_no_tools_is_refused():
    with pytest.raises(api.ToolhoneError, match="no tools"):
        api.run("Go.", overlay="overlay.yaml")


@hosted
def test_the_director_example_has_all_that_its_steps_need(tmp_path):
    """The script takes the skill's steps. That shows nothing of whether a model would."""
    shutil.copytree(EXAMPLES / "director", project := tmp_path / "project")
    draft, published = "drafts/green-tea.md", "published/green-tea.md"
    hand_over = partial(call, "spawn", skill="writer", tools=["read_file", "write_file"])
    director = [
        [call("read_file", path="PROJECT.md"), call("read_file", path="TODO.md")],
        call("write_file", path="TODO.md", content="- [ ] Green tea\n  - [ ] Draft\n"),
        hand_over(task="Draft."),
        hand_over(task="Draft again."),
        call("read_file", path=draft),
        call("write_file", path="TODO.md", old_text="[ ] Draft", content="[x] Draft"),
        call("ask_user", question="Publish?"),
        call("write_file", path=published, content="Use water at 80 °C."),
        "Published.",
    ]
    writer = [call("write_file", path=draft, content="Use water at 80 °C."), draft]
    options = "--tools kit:workspace --skill director --skill . --spawn --yes --answer Publish."
    with MockProvider(*director, by_task={"Draft.": [""], "Draft again.": writer}) as mock:
        status, report = toolhone_json(*on(mock), *options.split(), cwd=project)
    assert (status, report["answer"]) == (0, "Published.")
    assert (project / published).read_bytes() == (project / draft).read_bytes()
    assert "[x] Draft" in (project / "TODO.md").read_text()
    events = api.RunResult.read(project / report["log"]).events
    codes = [result.code for event in events for result in event.results if result.is_error]
    assert codes == ["NOT_FOUND", "EMPTY_ANSWER"]
    offered = {}
    for body in mock.requests:
        (role,) = re.findall("# (Director|Writer)", str(body["messages"]))
        offered[role] = {each["function"]["name"] for each in body["tools"]}
    assert offered["Director"] > {"spawn", "ask_user"}
    assert offered["Writer"] == {"read_file", "write_file", "ask_user"}
