import json
import sys

import pytest

from tests.mcp.servers import HERE, about
from tests.support import tool
from toolhone import ToolhoneError
from toolhone.core.tools import server_info
from toolhone.sources import open_source, parse_source
from toolhone.sources.opening import outside_data

COUNTER = '''
from toolhone import Toolset
import counter_state

tools = Toolset("counter")

@tools.tool
def count() -> str:
    """Count."""
    counter_state.seen.append(1)
    return str(len(counter_state.seen))

def build(workdir):
    return Toolset(workdir.name)
'''


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "counter_tools.py").write_text(COUNTER)
    (tmp_path / "counter_state.py").write_text("seen = []")
    (tmp_path / "broken.py").write_text("print('hello')\n1 / 0\n")
    (tmp_path / "work").mkdir()
    return tmp_path


async def test_a_file_is_listed_but_not_called(tmp_path):
    (tmp_path / "tools.json").write_text(json.dumps([tool("greet")]))
    async with open_source(tmp_path / "tools.json") as tools:
        assert [spec.name for spec in await tools.list_tools()] == ["greet"]
        with pytest.raises(ToolhoneError, match="nothing to call"):
            await tools.call("greet", {})


@pytest.mark.parametrize("target", ["counter_tools.py:tools", "counter_tools:tools"])
async def test_python_starts_afresh_in_a_workdir_with_its_own_modules(target, project):
    for _ in range(2):
        async with open_source(
            parse_source(target, base=project), workdir=project / "work"
        ) as tools:
            assert [(await tools.call("count", {})).text for _ in range(2)] == ["1", "2"]


async def test_a_function_is_given_the_workdir(project):
    async with open_source(f"{project}/counter_tools.py:build", workdir=project / "work") as tools:
        assert server_info(tools).name == "work"


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("counter_tools.py:tols", "Write counter_tools.py:tools"),
        ("counter_state.py:seen", "is a list"),
        ("broken.py:tools", "broken.py:2: ZeroDivisionError"),
        ("counter_tool.py:tools", "counter_tools.py"),
        ("counter_tools.py", "is a program"),
        ("kit:workspac", "Did you mean `workspace`"),
        ("kit:workspace?shel=true", "Did you mean `shell`"),
        ("kit:workspace?shell=maybe", "valid boolean"),
    ],
)
async def test_what_cannot_be_loaded_is_explained(target, said, project, capsys):
    with pytest.raises(ToolhoneError, match=said):
        await open_source(parse_source(target, base=project)).__aenter__()
    assert capsys.readouterr().out == ""


async def test_a_kit_takes_its_options(project):
    counts = []
    for query in ("root=work", "root=work&shell=true"):
        async with open_source(
            parse_source(f"kit:workspace?{query}", base=project), served=True
        ) as kit:
            counts.append(len(await kit.list_tools()))
    assert counts[0] < counts[1]


@pytest.mark.parametrize("script", [["raw_server.py"], ["-m", "raw_server"]])
async def test_a_command_runs_in_the_workdir_and_still_finds_its_files(script, tmp_path):
    source = parse_source([sys.executable, *script, ".", "--file=shop.py"], base=HERE)
    async with open_source(source, workdir=tmp_path) as tools:
        seen = await about(tools)
    assert (seen["cwd"], seen["argv"][1:]) == (str(tmp_path), [".", f"--file={HERE / 'shop.py'}"])


@pytest.mark.parametrize(
    ("command", "shared"),
    [
        ("server --db shop.db", ["shop.db"]),
        ("server --root=data ./data", ["data", "./data"]),
        ("server --db new.db .", []),
        ("server --db own.db", []),
        ("uv run --directory data server.py --config shop.db", []),
    ],
)
def test_what_a_command_keeps_outside_its_work_folder_is_known(command, shared, tmp_path):
    (tmp_path / "data").mkdir()
    for name in ("shop.db", "own.db", "server.py"):
        (tmp_path / name).touch()
    assert outside_data(parse_source(command.split(), base=tmp_path), ["own.db"]) == shared
