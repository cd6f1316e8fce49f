import re
import shutil
from importlib.resources import files

import pytest

from tests.support import EXAMPLES, TOOLHONE, invoke, invoke_json, toolhone
from toolhone.cli.group import cli
from toolhone.selfkit import toolset

SKILL = files("toolhone") / "skill/toolhone/SKILL.md"


@pytest.fixture
def root(tmp_path):
    (tmp_path / "root").mkdir()
    shutil.copy(EXAMPLES / "planner.json", tmp_path)
    shutil.copy(EXAMPLES / "planner.json", tmp_path / "root")
    return tmp_path / "root"


def test_served_it_gives_the_commands_own_report(root):
    (root / "toolhone.toml").write_text('[budget.files]\n"planner.json" = 5')
    serve = ["--", *TOOLHONE, "serve", f"kit:toolhone?root={root}"]
    served = toolhone("call", "check_files", 'paths=["planner.json"]', *serve).stdout
    rules = re.findall(r"\[[a-z-]+\]", invoke("check", "planner.json", cwd=root).stdout)
    assert "[over-budget]" in rules
    assert all(rule in served for rule in rules)


async def test_it_explains_rules_and_counts_transcripts(root):
    shutil.copy(EXAMPLES / "transcripts/shop.jsonl", root)
    tools = toolset(root)
    assert "Fix: " in (await tools.call("explain_rule", {"rule": "off-canvas"})).text
    counted = (await tools.call("trace_stats", {"paths": ["shop.jsonl"]})).text
    expected = invoke_json("trace", "stats", root / "shop.jsonl")[1]
    assert all(tool["name"] in counted for tool in expected["tools"])


async def test_it_starts_nothing_and_imports_nothing(root, monkeypatch):
    monkeypatch.chdir(root)
    (root / "server.py").write_text("open('ran', 'w')")
    (root / ".mcp.json").write_text('{"mcpServers": {"a": {"command": "touch", "args": ["ran"]}}}')
    for path in ("server.py:tools", "server.py", ".mcp.json", "kit:deck", "-"):
        assert (await toolset(root).call("check_files", {"paths": [path]})).is_error
    assert not (root / "ran").exists()


@pytest.mark.parametrize("way", ["path", "link", "budget"])
async def test_it_reports_on_nothing_outside_its_root(root, way):
    if way == "link":
        (root / "other.json").symlink_to("../planner.json")
    if way == "budget":
        (root / "toolhone.toml").write_text('[budget.files]\n"../planner.json" = 5')
    paths = ["../planner.json" if way == "path" else "."]
    text = (await toolset(root).call("check_files", {"paths": paths})).text
    assert "leads outside the root" in " ".join(text.split())
    assert "[over-budget]" not in text


async def test_no_link_shows_what_is_outside_its_root(root, monkeypatch):
    monkeypatch.chdir(root.parent)
    (root.parent / "toolhone.toml").write_text('[check]\nignore = ["broken-link"]')
    (root.parent / "Secret.md").write_text("# Classified")
    (root / "AGENTS.md").write_text("See [a](../secret.md) and [b](../Secret.md#classifed).")
    arguments = {"paths": ["AGENTS.md"], "detailed": True}
    text = (await toolset(root).call("check_files", arguments)).text
    assert "[broken-link]" in text
    assert "the file is" not in text
    assert "classified" not in text.lower()


def test_the_bundled_skill_passes_check(tmp_path):
    status, report = invoke_json("check", SKILL, cwd=tmp_path)
    assert (status, report["findings"]) == (0, [])


def test_the_bundled_skill_names_only_real_commands_and_options():
    lines = re.findall(r"(?m)(?:^|`)toolhone ([^`\n]+)", SKILL.read_text("utf-8"))
    assert len(lines) > 10
    for words in map(str.split, lines):
        command = cli.get_command(None, words[0])
        command = command.commands[words[1]] if hasattr(command, "commands") else command
        known = {flag for parameter in command.params for flag in parameter.opts}
        assert {word for word in words if word.startswith("--")} <= known
