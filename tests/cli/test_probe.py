import shlex

import pytest

from tests.mcp.servers import GIT, SHOP, raw
from tests.support import NODE_BIN, invoke, invoke_json, toolhone_json
from toolhone.api.probe import _folders
from toolhone.core.errors import ToolhoneError
from toolhone.sources.parsing import parse_source


def subjects(document, rule):
    return [finding["subject"] for finding in document["findings"] if finding["rule"] == rule]


def test_the_git_servers_path_only_error_is_found_and_can_be_reproduced(tmp_path):
    status, document = invoke_json("probe", "--", GIT, cwd=tmp_path)
    assert status == 0
    assert "git_status" in subjects(document, "bare-error")
    assert "git_status" in [tool["name"] for tool in document["never_succeeded"]]
    assert {"name": "git_commit", "reason": "not marked read-only"} in document["skipped"]
    evidence = document["findings"][0]["evidence"]
    again = invoke(*shlex.split(evidence["reproduce"])[1:], cwd=tmp_path)
    assert again.stdout.startswith(evidence["answer"])


@pytest.mark.needs("Node")
def test_the_file_servers_uncut_read_is_found(tmp_path):
    (tmp_path / "big.txt").write_text("tea " * 40_000)
    _, document = invoke_json("probe", "--", NODE_BIN / "mcp-server-filesystem", tmp_path)
    assert "read_text_file" in subjects(document, "result-over-budget")
    assert {f["rule"] for f in document["findings"] if f["severity"] != "hint"} == {
        "result-over-budget",
        "error-as-success",  # read_multiple_files
        "error-without-next-step",  # a missing file gets only ENOENT
    }
    assert [path.name for path in tmp_path.iterdir()] == ["big.txt"]


@pytest.mark.needs("Node")
def test_the_memory_servers_success_on_a_missing_entity_is_found_only_when_allowed(tmp_path):
    server = [
        f"--env=MEMORY_FILE_PATH={tmp_path / 'm.jsonl'}",
        "--",
        NODE_BIN / "mcp-server-memory",
    ]
    assert invoke_json("probe", *server)[1]["findings"] == []
    _, document = invoke_json("probe", "--allow", "delete_entities", *server)
    assert subjects(document, "success-on-missing") == ["delete_entities"]


def test_a_toolset_is_clean_and_its_prints_stay_out_of_the_json():
    status, document = invoke_json("probe", SHOP, "--fail-on", "hint")
    assert (status, document["findings"], document["never_succeeded"]) == (0, [], [])


def test_the_run_goes_on_after_a_crash_and_a_hang(tmp_path):
    options = ["--allow=append_and_die,block,reply", "--only=append_and_die,block,about,reply"]
    done = invoke("probe", *options, "--timeout=2", "--", *raw(), cwd=tmp_path)
    assert done.returncode == 1
    assert "append_and_die: Called with {}, it stopped the server" in done.stdout
    assert "block: Called with {}, it did not answer in time" in done.stdout
    assert "$ toolhone call block -- " in done.stdout


def test_a_python_source_may_end_or_block_its_process(tmp_path):
    (tmp_path / "s.py").write_text(
        "import os, time, toolhone\ntools = toolhone.Toolset('s')\n"
        "async def block(): time.sleep(600)\n"
        "for name, f in dict(end=lambda: os._exit(3), block=block, fine=lambda: 'Tea').items():\n"
        "    tools.tool(f, name=name, description='Go.', effect='read')\n"
    )
    status, document = toolhone_json("probe", "s.py:tools", "--timeout=2", cwd=tmp_path)
    assert (status, subjects(document, "call-crashes")) == (1, ["end"])
    assert subjects(document, "call-hangs") == ["block"]
    assert [tool["name"] for tool in document["never_succeeded"]] == ["end", "block"]
    assert "fine" not in [tool["name"] for tool in document["skipped"]]


def test_a_dry_run_lists_the_calls_and_makes_none(tmp_path):
    samples = tmp_path / "samples.json"
    samples.write_text('{"tools": {"append_and_die": {"path": "log"}}}')
    options = ["--dry-run", "--allow=append_and_die", f"--samples={samples}"]
    done = invoke("probe", *options, "--", *raw(), cwd=tmp_path)
    assert '{"path":"log"}' in done.stdout
    assert list(tmp_path.iterdir()) == [samples]


@pytest.mark.parametrize(
    ("option", "code"),
    [("--only=add_to_basket", "NOTHING_TO_PROBE"), ("--allow=blok", "UNKNOWN_TOOL")],
)
def test_probing_nothing_exits_2(option, code):
    status, document = invoke_json("probe", option, SHOP)
    assert (status, document["error"]["code"]) == (2, code)


def test_a_finding_can_be_suppressed(tmp_path):
    (tmp_path / "toolhone.toml").write_text(
        '[[suppress]]\nrule = "call-crashes"\nreason = "Known."'
    )
    status, document = invoke_json("probe", "--only=echo", "--", *raw(), cwd=tmp_path)
    assert (status, document["suppressed"]) == (0, 1)


@pytest.mark.parametrize(
    ("command", "folders"),
    [
        ("python -m code", []),
        ("python3.12 -u -m code --root=data", ["data"]),
        ("uv --directory code run python -m code data", ["data"]),
        ("node code data", ["data"]),
        ("npx -y files data", ["data"]),
        ("files --directory data", ["data"]),
    ],
)
def test_the_folder_of_a_servers_code_is_not_taken_for_its_data(tmp_path, command, folders):
    for name in ("code", "data"):
        (tmp_path / name).mkdir()
    assert [path.name for path in _folders(parse_source(command.split(), base=tmp_path))] == folders


def test_the_next_step_is_a_review_until_there_is_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    words = shlex.split(invoke("probe", SHOP).stdout.rpartition("Next: ")[2])
    assert words[1] == "review"
    assert "Review these tools" in invoke(*words[1:]).stdout
    (tmp_path / "toolhone-review.json").write_text('{"version": 1, "sources": {}}')
    assert "Next: toolhone draft" in invoke("probe", SHOP).stdout


@pytest.mark.parametrize("code", ["SERVER_REFUSED", "SERVER_BUSY"])
def test_a_refusal_or_a_busy_server_is_no_crash_and_no_pass(code, monkeypatch):
    async def refuse(*_):
        raise ToolhoneError(code, "It said no.", "Wait.")

    monkeypatch.setattr("toolhone.mcp.connection.Connection.call", refuse)
    done = invoke("probe", "--", GIT)
    assert (done.returncode, done.stderr.splitlines()[-2:]) == (2, ["error: It said no.", "Wait."])
