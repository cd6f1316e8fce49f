import json

import pytest

from tests.support import tool
from toolhone.core.tools import Origin, ToolSpec
from toolhone.edit.locate import located

ABOUT = "Find the notes that match."
WHAT = "What to look for."
FIND = tool("find_notes", ABOUT, query=WHAT)
QUERY = ("inputSchema", "properties", "query")
PYTHON = f'''@mcp.tool()
def find_notes(
    query: str,
):
    """{ABOUT}"""
'''


@pytest.fixture
def places(tmp_path, monkeypatch):
    """Of the tool, and of its parameter."""
    monkeypatch.chdir(tmp_path)

    def run(files, command="server", definition=FIND):
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        (found,) = located([ToolSpec(definition, Origin(command))], tmp_path)
        return str(found.locate()), str(found.locate(QUERY))

    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.py", PYTHON),
        ("s.ts", f"t.tool(\n'find_notes', {{description: '{ABOUT}', inputSchema: {{\nquery}}}})"),
        (
            "s.js",
            f"const all = {{\nfind_notes: {{description: '{ABOUT}', parameters: {{\nquery}}}}}}",
        ),
        ("s.go", f'// find_notes\nT("find_notes", D("{ABOUT}"),\n S("query", "{WHAT}"))'),
        ("S.cs", f'[Description("{ABOUT}")]\nstring FindNotes(\n [D("{WHAT}")] string query)'),
        ("s.rs", f"/// {ABOUT}\nfn find_notes(\n  /* What to look for. */ query: String)"),
    ],
)
def test_a_tool_is_found_in_any_language(places, name, text):
    assert places({name: text}) == (f"{name}:2", f"{name}:3")


def test_the_source_is_preferred_to_copies_of_it(places):
    copies = ["build/lib/s.py", "tests/s.py", "ignored/s.py", "README.md", ".venv/s.py"]
    files = dict.fromkeys([*copies, "src/build/s.py"], PYTHON) | {".gitignore": "ignored/"}
    assert places(files | {"tools.json": json.dumps([FIND])})[0] == "src/build/s.py:2"


def test_of_two_equal_definitions_only_the_command_can_pick(places):
    files = {"old.py": PYTHON, "new.py": PYTHON}
    assert places(files) == ("server", "server")
    assert places(files, "python new.py")[0] == "new.py:2"


def test_another_servers_tool_of_the_same_name_has_no_line(places):
    assert places({"s.py": PYTHON.replace(ABOUT, "Open the old diary.")})[0] == "server"


def test_a_prefix_that_the_server_adds_is_allowed_for(places):
    assert places({"s.py": PYTHON}, definition=FIND | {"name": "diary_find_notes"})[0] == "s.py:2"


def test_a_data_file_counts_only_if_the_code_reads_it(places):
    files = {"defs.json": json.dumps([FIND], indent=1)}
    assert places(files)[0] == "server"
    assert places(files | {"s.py": "load('defs.json')"}) == ("defs.json:3", "defs.json:8")


def test_the_same_server_in_another_language_is_passed_over(places):
    files = {"a.py": PYTHON, "b.js": f"t.tool('find_notes', '{ABOUT}', {{query}}, run)"}
    assert places(files, "node dist/index.js")[0] == "b.js:1"
    assert places(files, "uv run notes")[0] == "a.py:2"
