import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import toolhone, toolhone_json
from toolhone.checks.budgets.init import round_ceiling

SKILL = "skills/support-reply/SKILL.md"


@given(st.integers(100, 10**8))
def test_a_ceiling_is_round_with_about_a_tenth_to_spare(tokens):
    ceiling = round_ceiling(tokens)
    assert 1.06 < ceiling / tokens < 1.14
    assert len(str(ceiling).rstrip("0")) <= 3


def test_new_ceilings_pass_and_a_second_run_moves_nothing(desk):
    Path("toolhone.toml").unlink()
    assert "Wrote 6 ceilings" in toolhone("check", "--init-budget").stdout
    written = Path("toolhone.toml").read_text()
    assert set(tomllib.loads(written)["budget"]) == {"total", "always", "files", "tools"}
    assert desk.findings() == []
    desk.edit(SKILL, "The goal is one reply", "Write a reply")
    assert "unchanged" in toolhone("check", "--init-budget").stdout
    assert Path("toolhone.toml").read_text() == written


def test_only_failing_ceilings_move_and_the_rest_of_the_file_is_kept(desk):
    toolhone("check", "--init-budget")
    before = Path("toolhone.toml").read_text()
    assert "# Answering one ticket" in before
    desk.edit("toolhone.toml", "total = 1100", "total = 9000")
    desk.edit("toolhone.toml", 'SKILL.md" = 450', 'SKILL.md" = 100')
    _, report = toolhone_json("check", "--init-budget")
    [change] = report["changes"]
    assert (change["key"], change["old"]) == ("files.skills/*/SKILL.md", 100)
    expected = before.replace("= 1100", "= 9000").replace("= 450", f"= {change['ceiling']}")
    assert Path("toolhone.toml").read_text() == expected


@pytest.mark.parametrize("tail", ["[tool.toolhone]\nversion = 1\n", "[tool.toolhone.budget]\n"])
def test_pyproject_keeps_its_comments_and_line_ends(desk, tail):
    Path("toolhone.toml").unlink()
    head = '[project]\nname = "desk"  # ours\n\n'
    Path("pyproject.toml").write_text(f"{head}{tail}\n[tool.ruff]\nfix = true\n", newline="\r\n")
    toolhone("check", "--init-budget")
    text = Path("pyproject.toml").read_bytes().decode()
    assert text.startswith(head.replace("\n", "\r\n"))
    assert text.count("\n") == text.count("\r\n")
    tools = tomllib.loads(text)["tool"]
    assert (tools["ruff"], SKILL in tools["toolhone"]["budget"]["files"]) == ({"fix": True}, True)
