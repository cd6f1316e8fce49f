import pytest

from tests.checks.rules.tools.verdicts import verdict
from tests.support import findings_of, tool
from toolhone.core.tools import Origin, ToolSpec


@pytest.mark.parametrize(
    "name",
    ["tool_2", "doStuff", "my_function", "process_data", "f", "run1", "do_it", "test", "helper_b"],
)
def test_a_name_that_fits_any_tool_is_reported(name):
    assert verdict("meaningless-name", tool(name)) == "warning"


@pytest.mark.parametrize(
    "name", ["get_process", "run_tests", "sha256", "call_tool", "ls", "查天气", "new_action"]
)
def test_a_short_but_honest_name_is_left_alone(name):
    assert verdict("meaningless-name", tool(name)) is None


def test_a_bare_verb_wants_a_namespace():
    assert verdict("unqualified-name", tool("search"), tool("edit_page")) == "hint"
    assert verdict("unqualified-name", tool("search"), tool("fetch")) is None
    assert verdict("unqualified-name", tool("search")) is None
    assert verdict("unqualified-name", tool("wiki_search")) is None


def test_names_that_break_the_lists_convention_are_reported():
    names = [
        "mill_start",
        "mill_stop",
        "mill_oil",
        "mill_sweep",
        "mill_lock",
        "millGrind",
        "get_flour",
    ]
    found = findings_of("mixed-naming", *map(tool, names))
    assert [finding.subject for finding in found] == ["millGrind", "get_flour"]


def test_a_group_of_tools_may_have_a_prefix_of_its_own():
    names = [*(f"mill_turn_{n}" for n in range(12)), "sack_fill", "sack_tie", "sack_weigh"]
    assert findings_of("mixed-naming", *map(tool, names)) == []


def test_a_name_on_two_servers_collides():
    tools = [ToolSpec(tool("search"), Origin(label)) for label in ("wiki", "shop", "shop")]
    [found] = findings_of("name-collision", *tools)
    assert (found.location.path, found.message) == ("shop", "wiki also has a tool called `search`.")


def test_names_that_differ_only_in_spelling_collide():
    assert verdict("name-collision", tool("get_mill"), tool("getMill")) is None
    assert len(findings_of("name-collision", tool("get_mill"), tool("getMill"))) == 1
