import json
from importlib.metadata import entry_points

import pytest

from tests.support import EXAMPLES, invoke, invoke_json

SAMPLES = {
    "workspace?shell=true": {"read_file": {"path": "a.md"}, "run_shell": {"command": "ls"}},
    "convert": {"convert_to_markdown": {"sources": ["a.md"]}},
    "deck": {
        "import_sources": {"project": "talk", "sources": ["a.md"]},
        **{name: {"project": "talk"} for name in ("validate", "check_svg", "query_report")},
    },
    "toolhone": {"check_files": {"paths": ["tools.json"]}, "trace_stats": {"paths": ["log.json"]}},
}


def test_the_kits_are_listed():
    names = [kit["name"] for kit in invoke_json("kit")[1]["kits"]]
    assert names == sorted(entry_points(group="toolhone.kits").names)
    assert sorted(kit.partition("?")[0] for kit in SAMPLES) == names


def test_an_only_tool_need_not_be_named(tmp_path):
    (tmp_path / "a.md").write_text("# Tea")
    short = invoke("kit", "--root", tmp_path, "convert", "a.md")
    assert "a.md -> converted/a.md" in short.stdout
    full = invoke("kit", "convert", "convert-to-markdown", "a.md", cwd=tmp_path)
    assert full.stdout == short.stdout


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        (["workspace", "read-file", "a.md"], 1, "No a.md in"),
        (["workspace", "read-file"], 2, "`path`"),
        (["workspace", "run-shell", "ls"], 2, "run-shell"),
        (["workspace?shell=true", "run-shell", "echo tea"], 0, "tea"),
        (["dek"], 2, "Did you mean `deck`?"),
        (["deck", "--help"], 0, "check-svg"),
    ],
)
def test_the_exit_status_says_how_it_went(tmp_path, words, status, said):
    done = invoke("kit", *words, cwd=tmp_path)
    assert done.returncode == status
    assert said in done.stdout + done.stderr


@pytest.mark.parametrize("kit", SAMPLES)
def test_a_kit_passes_check_and_probe(tmp_path, kit):
    (tmp_path / "a.md").write_text("# Tea")
    (tmp_path / "tools.json").write_bytes((EXAMPLES / "planner.json").read_bytes())
    talk = [{"role": "user", "content": "Tea?"}, {"role": "assistant", "content": "Yes."}]
    (tmp_path / "log.json").write_text(json.dumps(talk))
    (tmp_path / "samples.json").write_text(json.dumps({"version": 1, "tools": SAMPLES[kit]}))
    if kit == "deck":
        invoke("kit", "deck", "init", "talk", cwd=tmp_path)
        page = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1280 720"/>'
        (tmp_path / "talk/slides/01-a.svg").write_text(page)
        invoke("kit", "deck", "check-svg", "talk", cwd=tmp_path)
    for command in (["check"], ["probe", "--allow", "*", "--samples", "samples.json"]):
        done = invoke(*command, f"kit:{kit}", "--fail-on", "warning", cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
        assert "No successful call" not in done.stdout
