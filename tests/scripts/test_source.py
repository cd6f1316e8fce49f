import json
import os
import sys
from pathlib import Path

import pytest

import toolhone
from tests.scripts.samples import COMMON, WAYS, write
from toolhone.core.errors import ToolhoneError
from toolhone.scripts.source import ScriptFolder

LISTS = """
import argparse, json
p = argparse.ArgumentParser(fromfile_prefix_chars="@")
p.add_argument("first", nargs="?")
p.add_argument("rest", nargs="*")
p.add_argument("--tags", nargs="+")
p.add_argument("-n", dest="note", action="append")
p.add_argument("-v", dest="loud", action="count", default=0)
print(json.dumps(vars(p.parse_args())))
"""


@pytest.fixture(autouse=True)
def _our_python(monkeypatch):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")


def folder(root, files, **options):
    return ScriptFolder(write(root, files), **options)


def test_each_subcommand_and_each_runnable_script_is_a_tool(tmp_path):
    files = {
        "loft.py": WAYS["argparse"],
        "common.py": COMMON,
        "weigh_in.py": "from loft import main\nmain()",
        "test_loft.py": "import sys; sys.argv",
        "sweep.sh": "#!/bin/sh\n# Sweep the loft.\n. ./lib.sh\n",
        "lib.sh": "#!/bin/sh\n",
    }
    weigh, ring, sweep = folder(tmp_path, files).tools
    assert [tool.name for tool in (weigh, ring, sweep)] == ["loft_weigh", "loft_ring", "sweep"]
    assert (weigh.description, sweep.description) == ("Weigh a bird.", "Sweep the loft.")
    assert weigh.input_schema["required"] == ["bird"]
    times = {"type": "integer", "default": 3, "description": "Readings (default: 3)."}
    assert weigh.input_schema["properties"]["times"] == times
    assert weigh.effect == "destructive"
    assert weigh.locate(("inputSchema", "properties", "unit")).path.endswith("common.py")


@pytest.mark.parametrize("way", ["argparse", "click"])
@pytest.mark.parametrize("text", ["--help", "-u", "a; touch x $(id) 'b'", ""])
async def test_a_value_arrives_as_it_is_and_never_as_a_flag(tmp_path, way, text):
    source = folder(tmp_path, {"loft.py": WAYS[way], "common.py": COMMON})
    result = await source.call("loft_weigh", {"bird": text, "times": 2.0, "round": False})
    assert {"bird": text, "times": 2, "round": False}.items() <= json.loads(result.text).items()
    assert json.loads((await source.call("loft_ring", {"id": text})).text)["id"] == text


@pytest.mark.parametrize(
    "code",
    [
        "import argparse\np = argparse.ArgumentParser()\np.parse_args()\np.error('no bird')",
        "import click\n@click.command()\ndef a(): raise click.UsageError('no bird')\na()",
    ],
)
async def test_a_failed_call_opens_with_its_error_and_not_the_usage(tmp_path, code):
    result = await folder(tmp_path, {"a.py": code}).call("a", {})
    assert result.text.split("\n")[0].endswith("rror: no bird")


async def test_lists_and_counts_are_passed(tmp_path):
    given = {"first": "a", "rest": ["-b"], "tags": ["c", "-1"], "note": ["-d", "=e"], "loud": 2}
    result = await folder(tmp_path, {"a.py": LISTS}).call("a", given)
    assert json.loads(result.text) == given


@pytest.mark.parametrize(
    "given",
    [
        {"tags": ["-v"]},
        {"first": "@list"},
        {"rest": ["a"]},
        {"first": "\0"},
        {"x": 1},
        {"first": 1},
    ],
)
async def test_what_the_script_would_misread_is_refused(tmp_path, given):
    result = await folder(tmp_path, {"a.py": LISTS}).call("a", given)
    assert (result.code, "was not run" in result.text) == ("INVALID_PARAMS", True)


async def test_a_call_is_bounded_and_has_no_input(tmp_path):
    files = {
        "hang.sh": "#!/bin/sh\necho begun; sleep 60",
        "flood.sh": "#!/bin/sh\nyes | head -c 5000000",
        "ask.py": "import sys\nprint(sys.argv[1:])\ninput()",
    }
    hung = await folder(tmp_path, files, timeout=0.5).call("hang", {})
    assert (hung.code, "stopped after 0.5 seconds" in hung.text) == ("TIMEOUT", True)
    source = folder(tmp_path, files)
    flood = await source.call("flood", {})
    assert (len(flood.text) < 300_000, "bytes left out" in flood.text) == (True, True)
    asked = await source.call("ask", {"arguments": ["a b"]})
    assert (asked.is_error, "['a b']" in asked.text, "EOFError" in asked.text) == (True,) * 3
    assert (await source.call("flod", {})).code == "UNKNOWN_TOOL"


def test_check_asks_for_no_annotation_or_bound_that_a_script_cannot_have(tmp_path):
    code = """import argparse
p = argparse.ArgumentParser(description="Delete the birds that are too old.")
p.add_argument("--limit", type=int, help="How many birds (max 50).")
p.add_argument("--unit", choices=["g", "oz"], help="Grams or ounces.")
p.parse_args()
"""
    [tool] = folder(tmp_path, {"delete_birds.py": code}).tools
    (tmp_path / "tools.json").write_text(json.dumps([tool.definition]))
    as_file, as_script = (
        {each.rule for each in toolhone.check(source).findings}
        for source in (tmp_path / "tools.json", f"scripts:{tmp_path}")
    )
    assert as_file - as_script == {"unmarked-writes", "missing-bound", "contradicts-schema"}


def test_a_folder_with_no_script_is_an_error(tmp_path):
    with pytest.raises(ToolhoneError, match="holds no script"):
        folder(tmp_path, {"common.py": COMMON}).tools  # noqa: B018
