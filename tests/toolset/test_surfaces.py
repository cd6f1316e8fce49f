import json
import subprocess
import sys
from pathlib import Path
from typing import Literal

import pytest
from click.testing import CliRunner

from toolhone import ToolError, ToolhoneError, Toolset
from toolhone.core.documents import parse_documents
from toolhone.core.toolfiles import tools_of
from toolhone.toolset.commandline import command_group

tools = Toolset("shop", max_tokens=600)
tools.error("SOLD_OUT", "No {item} is left.", fix="Pick another.")


@tools.tool(effect="write")
def copy_files(
    sources: list[str],
    to: str,
    mode: Literal["fast", "safe"] = "safe",
    dry_run: bool = False,
    times: int = 1,
    tags: dict[str, int] | None = None,
) -> dict:
    """Copy files.

    Args:
        to: A folder, as in a|b or <dir>.
    """
    print("working")
    if to == "full":
        raise ToolError("The disk is full.", fix="Free some space.", code="FULL")
    return {"got": [sources, to * times, mode, dry_run, tags]}


def run(*args):
    return CliRunner().invoke(command_group(tools.info, tools._pipeline), args)


@pytest.mark.parametrize("surface", ["mcp", "openai", "anthropic", "gemini"])
def test_each_providers_list_holds_the_same_tools(surface):
    read = tools_of(parse_documents(json.dumps({"tools": tools.export(surface)}), "tools.json"))
    assert {spec.origin.shape for spec in read} == {surface}
    assert [(s.name, s.description, s.input_schema) for s in read] == [
        (s.name, s.description, s.input_schema) for s in tools.specs
    ]


def test_the_reference_has_parameters_and_declared_errors_as_text():
    page = tools.export("markdown")
    assert "| `to` | string | yes | A folder, as in a\\|b or &lt;dir>. |" in page
    assert "| `SOLD_OUT` | No {item} is left. | Pick another. | error | no |" in page


def test_an_unknown_surface_is_refused():
    with pytest.raises(ToolhoneError, match="openai"):
        tools.export("open-ai")


@pytest.mark.parametrize(
    "args",
    [
        ("copy-files", "007", "b", "out"),
        ("copy_files", "--sources", "007", "--sources", "b", "out"),
        ("copy-files", "--sources", '["007", "b"]', "--to", "out"),
    ],
)
def test_required_values_come_bare_or_by_name_and_text_stays_text(args):
    done = run(*args, "--dry-run", "--tags", '{"a": 1}')
    assert json.loads(done.stdout) == {"got": [["007", "b"], "out", "safe", True, {"a": 1}]}
    assert (done.exit_code, done.stderr) == (0, "working\n")


def test_a_failure_exits_1_and_a_wrong_call_exits_2_with_every_problem():
    failed = run("copy-files", "a", "full", "--format", "json")
    assert (failed.exit_code, json.loads(failed.stdout)["error"]["code"]) == (1, "FULL")
    wrong = run("copy-files", "a", "--mode", "fats", "--times", "two")
    assert (wrong.exit_code, wrong.stdout) == (2, "")
    for said in ("`to` is required", 'Did you mean "fast"?', "must be an integer"):
        assert said in wrong.stderr


def test_output_is_whole_since_no_handle_would_outlive_the_process():
    assert "x y " * 2000 in run("copy-files", "a", "x y ", "--times", "2000").stdout
    assert "read-result" not in run("--help").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_gives_the_command_line_no_traceback():
    script = "import toolhone; t = toolhone.Toolset('t'); t.tool(lambda: 1, name='one'); t.main()"
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-c", script, "one"]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert done.returncode == 1
    assert done.stderr.startswith("Error: The tool ran") and done.stderr.count("\n") == 1
