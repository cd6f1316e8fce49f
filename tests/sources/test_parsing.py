import pickle
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolhone import ToolhoneError
from toolhone.sources import parse_source


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("tools.json", "file"),
        ("python server.py", "file"),
        ("server.py", "file"),
        (Path("app:tools"), "file"),
        ("HTTPS://example.invalid/mcp", "url"),
        ({"url": "http://localhost/mcp"}, "url"),
        ("src/shop.py:tools", "python"),
        ("shop.server:app.tools", "python"),
        ("kit:workspace?shell=true", "kit"),
        (["python", Path("server.py")], "command"),
    ],
)
def test_only_a_list_or_a_command_key_is_a_command(value, kind):
    assert parse_source(value).kind == kind


@pytest.mark.parametrize(
    "command",
    [
        {"command": ["run", "a b", 8]},
        {"command": "run 'a b' 8"},
        {"command": "run", "args": ["a b", 8]},
    ],
)
def test_a_mapping_gives_its_command_in_any_usual_form(command):
    source = parse_source(command | {"env": {"A": True, "B": 1}}, env={"B": "2"})
    assert (source.target, source.env) == (("run", "a b", "8"), {"A": "true", "B": "2"})
    assert pickle.loads(pickle.dumps(source)) == source


@pytest.mark.parametrize(
    ("value", "said"),
    [
        ({"comand": ["a"]}, "Did you mean `command`?"),
        ({"command": ["a"], "url": "http://a"}, "either"),
        ({"command": ["a"], "env": ["KEY=swordfish"]}, "`env`"),
        ("localhost:8000/mcp", "does not start with http"),
        ("", "empty"),
    ],
)
def test_a_bad_source_says_why_and_shows_no_value(value, said):
    with pytest.raises(ToolhoneError) as caught:
        parse_source(value)
    assert said in caught.value.message
    assert "swordfish" not in caught.value.message


@given(st.text() | st.dictionaries(st.sampled_from(["command", "url", "env", "args"]), st.text()))
def test_any_text_is_a_source_or_a_clear_error(value):
    with suppress(ToolhoneError):
        assert parse_source(value).kind in repr(parse_source(value))


def test_importing_sources_imports_no_sdk():
    code = "import sys, toolhone.sources; sys.exit(bool({'mcp', 'pydantic'} & set(sys.modules)))"
    subprocess.run([sys.executable, "-c", code], check=True)
