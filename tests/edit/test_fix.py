"""The command, on real servers and files."""

import json
import signal
import subprocess
import sys
import time

import pytest

from tests.support import TOOLHONE, invoke, invoke_json, tool
from toolhone.core.documents import read_document
from toolhone.core.findings import Basis
from toolhone.core.skills import read_skill
from toolhone.core.tools import ToolSpec
from toolhone.edit.changes import changes_of, combined
from toolhone.edit.plan import Plan
from toolhone.edit.policy import screen
from toolhone.edit.skills import plan_skill, skill_changes

ODD = 'Say "it\'s" {x} ${y} \\n `z` """ 中\n\n  and: more #'
QUIET = ("--select", "missing-description")
SDK = '''from mcp.server.mcpserver import MCPServer

mcp = MCPServer("notes")


@mcp.tool()
def find(state: str, limit: int = 5) -> str:
    """Find notes whose `state` is open or done."""
    return state


mcp.run()
'''
# It starts in a moment, which the SDK does not.
PLAIN = """import json, sys
ANY = {"type": "object"}
TOOLS = [
    {"name": "find", "description": "Find the notes that match.", "inputSchema": ANY},
    {"name": "count", "description": "Count the notes there are.", "inputSchema": ANY},
]
MORE
for line in sys.stdin:
    asked = json.loads(line)
    hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}}
    hello["serverInfo"] = {"name": "notes", "version": "1"}
    result = {"initialize": hello, "tools/list": {"tools": TOOLS}}.get(asked["method"])
    reply = {"result": result} if result else {"error": {"code": -32601, "message": "No."}}
    if "id" in asked:
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **reply}), flush=True)
"""
BOTH = {"find": {"description": "New find."}, "count": {"description": "New count."}}


@pytest.fixture
def fix(tmp_path):
    def run(edits, *words):
        (tmp_path / "overlay.json").write_text(json.dumps({"version": 1, "tools": edits}))
        return invoke_json("fix", *QUIET, "--overlay", "overlay.json", *words, cwd=tmp_path)

    return run


def server(folder, text, name="server.py"):
    (folder / name).write_text(text)
    return ("--", sys.executable, name)


def statuses(report):
    return {(c["parameter"] or c["subject"], c["key"]): c["status"] for c in report["changes"]}


def test_the_sdks_server_lists_what_was_written_and_a_second_run_changes_nothing(fix, tmp_path):
    command = server(tmp_path, SDK)
    entries = {"state": {"description": ODD, "enum": ["open", "done"]}, "limit": {"maximum": 9}}
    edits = {"find": {"name": "search", "description": ODD, "parameters": entries}}
    status, report = fix(edits, "--apply", *command)
    assert status == 0
    assert statuses(report) == {
        ("find", "description"): "written",
        ("state", "description"): "written",
        ("state", "enum"): "written",
        ("limit", "maximum"): "held",
        ("find", "name"): "left",
    }
    assert 'Literal["open", "done"]' in (tmp_path / "server.py").read_text()
    assert fix(edits, "--apply", *command)[1]["patch"] == ""


def test_a_toolset_is_loaded_afresh_for_the_proof(fix, tmp_path):
    text = SDK.replace("mcp.server.mcpserver", "toolhone").replace("MCPServer", "Toolset")
    (tmp_path / "notes.py").write_text(text.replace("mcp.run()", ""))
    same_size = "Seek notes whose `state` is open or done."  # as stale bytecode would miss
    edits = {"find": {"description": same_size, "effect": "read"}}
    status, report = fix(edits, "--apply", "notes.py:mcp")
    assert (status, set(statuses(report).values())) == (0, {"written"})
    assert same_size in (tmp_path / "notes.py").read_text()


def test_without_apply_the_output_is_a_patch_that_git_takes(fix, tmp_path):
    command = server(tmp_path, text := PLAIN.replace("MORE", ""), "my server.py")
    fix(BOTH | {"find": {"name": "other"}}, *command)
    done = invoke("fix", *QUIET, "--overlay", "overlay.json", *command, cwd=tmp_path)
    assert (tmp_path / "my server.py").read_text() == text
    assert "Rename `find` to `other`." in done.stdout
    subprocess.run(["git", "apply"], input=done.stdout, text=True, cwd=tmp_path, check=True)
    assert "New count." in (tmp_path / "my server.py").read_text()


def test_a_change_with_a_side_effect_is_undone_and_the_rest_stays(fix, tmp_path):
    text = PLAIN.replace("MORE", 'TOOLS[1]["title"] = TOOLS[0]["description"]')
    status, report = fix(BOTH, "--apply", *server(tmp_path, text))
    assert status == 1
    assert "`count.title` changed too" in report["changes"][-1]["reason"]
    now = (tmp_path / "server.py").read_text()
    assert now == text.replace("Count the notes there are.", "New count.")


def test_what_differs_at_every_start_is_no_side_effect(fix, tmp_path):
    text = PLAIN.replace("MORE", 'TOOLS[1]["title"] = str(__import__("os").getpid())')
    assert fix(BOTH, "--apply", *server(tmp_path, text))[0] == 0


def test_a_built_copy_needs_its_build(fix, tmp_path):
    (tmp_path / "dist").mkdir()
    server(tmp_path, text := PLAIN.replace("MORE", ""))
    command = server(tmp_path, text, "dist/server.py")
    status, report = fix(BOTH, "--apply", *command)
    assert status == 1
    assert "--build" in report["changes"][0]["reason"]
    assert (tmp_path / "server.py").read_text() == text

    fussy = "cp server.py dist && ! grep New server.py"
    assert fix(BOTH, "--apply", "--build", fussy, *command)[0] == 1
    assert (tmp_path / "dist/server.py").read_text() == text
    assert fix(BOTH, "--apply", "--build", "cp server.py dist", *command)[0] == 0
    assert "New find." in (tmp_path / "server.py").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_during_the_proof_restores_the_file(tmp_path, number):
    stall = 'if "New" in str(TOOLS): open("proving", "w"); __import__("time").sleep(60)'
    command = server(tmp_path, text := PLAIN.replace("MORE", stall))
    (tmp_path / "o.json").write_text(json.dumps({"version": 1, "tools": BOTH}))
    words = [*TOOLHONE, "fix", "--apply", "--overlay", "o.json", *command]
    with subprocess.Popen(words, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        while not (tmp_path / "proving").exists() and process.poll() is None:
            time.sleep(0.05)
        assert (tmp_path / "server.py").read_text() != text
        process.send_signal(number)
    assert (tmp_path / "server.py").read_text() == text


YAML = """# The tools
- name: find  # first
  description: >-
    Find the notes
    that match.
  inputSchema:
    type: object
    properties:
      query: {type: string}
      tags:
        type: array  # of words

    $defs:
      Unused: {}
# The end
"""


@pytest.mark.parametrize("name", ["t.yaml", "t.json", "utf16.json"])
def test_a_file_of_definitions_changes_in_place(fix, tmp_path, name):
    path = tmp_path / "t.yaml"
    path.write_text(YAML)
    if name != "t.yaml":
        text, path = json.dumps(read_document(path).data, indent=4), tmp_path / name
        path.write_bytes(
            text.replace("\n", "\r\n").encode("utf-16" if "16" in name else "utf-8-sig")
        )
    start = path.read_bytes()[:3]
    entries = {
        "query": {"description": ODD, "required": True},
        "tags": {"items": {"type": "string"}},
    }
    entry = {"description": ODD, "effect": "read", "remove": ["/inputSchema/$defs/Unused"]}
    status, report = fix({"find": entry | {"parameters": entries}}, "--apply", "--unsafe", name)
    assert (status, set(statuses(report).values())) == (0, {"written"})
    (found,) = read_document(path).data
    assert found["description"] == found["inputSchema"]["properties"]["query"]["description"] == ODD
    assert found["inputSchema"]["required"] == ["query"]
    assert found["inputSchema"]["$defs"] == {}
    assert path.read_bytes()[:3] == start
    if name == "t.yaml":
        assert all(
            f"# {c}\n" in path.read_text() for c in ("The tools", "first", "of words", "The end")
        )


@pytest.mark.parametrize(
    ("about", "entry", "is_held"),
    [
        ("One of open, done.", {"enum": ["open", "done"]}, False),
        ("Such as open or done.", {"enum": ["open", "done"]}, True),
        ("A state.", {"enum": ["open"], "description": "Only open."}, True),
        ("At most 1,000.", {"maxLength": 1000}, False),
        ("Default is 10.", {"maxLength": 10}, True),
        ("A state.", {"pattern": "^a"}, True),
        ("A state.", {"required": True}, True),
        ("A state.", {"examples": ["open"]}, False),
    ],
)
def test_only_what_the_description_promised_may_narrow(about, entry, is_held):
    spec = ToolSpec(tool("find", state=about))
    edit = changes_of(spec, {"parameters": {"state": entry}}, "overlay")
    assert set(screen(edit, spec, unsafe=False)) == (set(edit) if is_held else set())
    assert not screen(edit, spec, unsafe=True)


@pytest.mark.parametrize("effect", ["read", "write"])
def test_only_an_overlay_may_switch_off_consent(effect):
    spec = ToolSpec(tool("find"))
    guessed = changes_of(spec, {"effect": effect}, "some-rule")
    assert set(screen(guessed, spec, unsafe=True)) == set(guessed)
    assert not screen(changes_of(spec, {"effect": effect}, "overlay"), spec, unsafe=False)


def test_two_rules_may_reword_different_parts_of_one_text():
    spec = ToolSpec(tool("find", "Use get_note, then put_note."))
    texts = ("Use read_note, then put_note.", "Use get_note, then save_note.")
    (change,) = combined([c for t in texts for c in changes_of(spec, {"description": t}, "rule")])
    assert change.new == "Use read_note, then save_note."


def test_what_a_model_proposes_waits_to_be_read(tmp_path, monkeypatch):
    from dataclasses import replace

    from toolhone.api import fix as api

    def reviewed(*given, real=api.run_check):
        report, found = real(*given)
        judged = replace(report.findings[0], basis=Basis.JUDGED, edit={"description": "Find it."})
        return replace(report, findings=[judged]), found

    monkeypatch.setattr(api, "run_check", reviewed)
    (path := tmp_path / "t.json").write_text(json.dumps([tool("find")]))
    assert "Find it." in invoke("fix", "--apply", *QUIET, path).stdout
    assert "Find it." not in path.read_text()
    invoke("fix", "--apply", "--yes", *QUIET, path)
    assert "Find it." in path.read_text()


@pytest.mark.parametrize("about", ["Plain.", "Use when: asked.", "|\n  Two\n  lines."])
def test_a_skills_frontmatter_and_links_change_and_nothing_else(tmp_path, about):
    path = tmp_path / "SKILL.md"
    head = f"---\nname: tea  # short\ndescription: {about}\nhint: [a]\nold: 1\n---\n"
    path.write_bytes(f"{head}See [it](a.md).\n[it](a.md)\n".replace("\n", "\r\n").encode())
    skill, plan = read_skill(path), Plan()
    link = {"file": "SKILL.md", "old": "(a.md)", "new": "(b.md)", "line": head.count("\n") + 2}
    edit = {
        "frontmatter": {"description": ODD, "hint": "[a]", "old": None, "name": "pot", "new": "x"},
        "replace": [link, link | {"file": "../outside.md"}],
    }
    plan_skill(skill, skill_changes(skill, edit, "rule", False), plan)
    assert list(plan.left.values()) == ["the file is outside the skill's folder"]
    path.write_bytes(saved := plan.files[path][1].saved)
    after = read_skill(path)
    assert after.fields == {"name": "pot", "description": ODD, "hint": "[a]", "new": "x"}
    assert after.body == "See [it](a.md).\n[it](b.md)\n"
    assert b"# short\r\n" in saved
    assert saved.count(b"\n") == saved.count(b"\r\n")


def test_sarif_of_a_live_server_always_names_a_file(tmp_path):
    text = PLAIN.replace("MORE", 'TOOLS.append({"name": "ma" "de"[::-1], "inputSchema": {}})')
    done = invoke("check", "--format", "sarif", *server(tmp_path, text), cwd=tmp_path)
    results = json.loads(done.stdout)["runs"][0]["results"]
    files = {r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in results}
    assert files == {"server.py"}
