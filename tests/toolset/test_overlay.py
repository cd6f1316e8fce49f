import pickle
import subprocess
import sys

import pytest

from tests.support import tool
from tests.toolset.fakes import Echo
from toolhone.core.errors import ToolhoneError
from toolhone.core.tools import ToolResult, ToolSpec
from toolhone.toolset.overlay import Overlay

READ = {"annotations": {"readOnlyHint": True}}
LIMIT = {"type": "integer", "maximum": 100, "default": 50}
TAGS = {"type": "array", "items": {"type": "string"}}


@pytest.fixture
def source():
    return Echo(
        tool("get_items", "Gets items.", extra=READ, f="filter", limit=LIMIT, tags=TAGS),
        tool("add_item", "Adds an item.", ["t", "team"], t="title", team="The team."),
        tool("old_search", "Searches."),
        {"name": "odd name!", "inputSchema": {"type": "object", "required": True}},
    )


def overlay(tools=None, **more):
    return Overlay.from_data({"version": 1, "tools": tools or {}, **more})


STATUS = {
    "get_items": {"name": "todo_list", "parameters": {"f": {"name": "status", "enum": ["a"]}}}
}
TODOS = {"todos": {"actions": {"list": "get_items", "add": "add_item"}}}


async def test_a_renamed_tool_is_called_by_its_original_names(source):
    tools = await overlay(STATUS).wrap(source)
    shown = (await tools.list_tools())[0]
    assert shown.name == "todo_list"
    assert list(shown.input_schema["properties"]) == ["status", "limit", "tags"]
    await tools.call("todo_list", {"status": "a", "limit": 3})
    assert source.calls == [("get_items", {"f": "a", "limit": 3})]
    assert "f" in source.specs[0].input_schema["properties"]


@pytest.mark.parametrize("arguments", [{"status": "b"}, {"f": "b"}])
async def test_narrowing_is_enforced_under_the_new_name_and_the_old(source, arguments):
    result = await (await overlay(STATUS).wrap(source)).call("todo_list", arguments)
    assert result.code == "INVALID_PARAMS"
    assert "status" in result.text
    assert not source.calls


async def test_hidden_and_old_tool_names_cannot_be_called_and_are_not_suggested(source):
    tools = await overlay({**STATUS, "old_search": {"hide": True}}).wrap(source)
    for name in ("old_search", "get_items"):
        assert (await tools.call(name, {})).code == "UNKNOWN_TOOL"
    assert "old_search" not in (await tools.call("old_searc", {})).text
    assert not source.calls


async def test_what_is_not_mentioned_passes_through_valid_or_not(source):
    tools = await overlay(STATUS).wrap(source)
    assert (await tools.list_tools())[3] is source.specs[3]
    await tools.call("odd name!", {"x": 1})
    assert source.calls == [("odd name!", {"x": 1})]


async def test_a_fixed_value_is_always_sent_and_cannot_be_overridden(source):
    tools = await overlay({"add_item": {"parameters": {"team": {"value": "web"}}}}).wrap(source)
    assert (await tools.list_tools())[1].input_schema["required"] == ["t"]
    assert (await tools.call("add_item", {"t": "x", "team": "ops"})).is_error
    await tools.call("add_item", {"t": "x"})
    assert source.calls == [("add_item", {"t": "x", "team": "web"})]


async def test_a_default_makes_a_parameter_optional_and_is_sent(source):
    tools = await overlay({"add_item": {"parameters": {"team": {"default": "web"}}}}).wrap(source)
    await tools.call("add_item", {"t": "x"})
    assert source.calls == [("add_item", {"team": "web", "t": "x"})]


def test_an_enum_on_a_list_narrows_its_items_and_a_stale_default_goes(source):
    edits = {"tags": {"enum": ["a"]}, "limit": {"maximum": 10}}
    shown = overlay({"get_items": {"parameters": edits}}).rewrite(source.specs)[0]
    assert shown.input_schema["properties"]["tags"]["items"] == {"type": "string", "enum": ["a"]}
    assert shown.input_schema["properties"]["limit"] == {"type": "integer", "maximum": 10}


def test_a_broken_schema_and_a_missing_effect_can_be_repaired(source):
    repair = {"name": "odd", "effect": "read", "schema": {"type": "object", "properties": {}}}
    shown = overlay({"odd name!": repair}).rewrite(source.specs)[3]
    assert (shown.name, shown.effect, shown.input_schema) == ("odd", "read", repair["schema"])


def test_two_names_can_be_swapped(source):
    swap = overlay({"get_items": {"name": "add_item"}, "add_item": {"name": "get_items"}})
    assert [spec.name for spec in swap.rewrite(source.specs)][:2] == ["add_item", "get_items"]
    assert swap.original_call("add_item", {}) == ("get_items", {})


async def test_merged_tools_become_one_with_an_action(source):
    edits = {"add_item": {"parameters": {"t": {"name": "title"}}}}
    tools = await overlay(edits, merge=TODOS).wrap(source)
    todos, *others = await tools.list_tools()
    assert [spec.name for spec in others] == ["old_search", "odd name!"]
    assert todos.input_schema["properties"]["action"]["enum"] == ["list", "add"]
    assert todos.effect == "destructive"  # the gravest of its members
    await tools.call("todos", {"action": "add", "title": "x", "team": "web"})
    assert source.calls == [("add_item", {"t": "x", "team": "web"})]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"action": "ad"}, 'Did you mean "add"?'),
        ({}, "`action` is required"),
        ({"action": "add", "t": "x"}, "`team` is required"),
        ({"action": "list", "team": "x"}, "`team` is not known"),
    ],
)
async def test_each_action_keeps_its_own_contract(source, arguments, said):
    tools = await overlay(merge=TODOS).wrap(source)
    assert said in (await tools.call("todos", arguments)).text
    assert not source.calls


async def test_the_servers_errors_speak_in_the_shown_names(source):
    source.answer = ToolResult.of_error("X", "`f` is stale. Call get_items. See /srv/get_items.")
    result = await (await overlay(STATUS).wrap(source)).call("todo_list", {})
    assert result.text == "`status` is stale. Call todo_list. See /srv/get_items."


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("get_itemz: {hide: true}", "no tool `get_itemz`. Did you mean `get_items`?"),
        ("get_items: {name: add_item}", "share the name `add_item`"),
        ("get_items: {parameters: {limt: {hide: true}}}", "Did you mean `limit`?"),
        ("get_items: {parameters: {f: {name: limit}}}", "share the name `limit`"),
        ("get_items: {parameters: {f: {enum: [1]}}}", "must be a string"),
        ("get_items: {parameters: {f: {pattern: '('}}}", "`get_items.f`"),
        ("get_items: {parameters: {limit: {maximum: 500}}}", "the server's own is 100"),
        ("get_items: {parameters: {limit: {value: 500}}}", "at most 100"),
        ("get_items: {parameters: {limit: {maximum: 5, default: 9}}}", "at most 5"),
        ("add_item: {parameters: {team: {hide: true}}}", "hidden only with a `value`"),
        ("add_item: {descripton: x}", "Did you mean `description`?"),
    ],
)
async def test_an_entry_that_does_not_fit_is_refused_with_its_line(source, tmp_path, entry, said):
    path = tmp_path / "overlay.yaml"
    path.write_text(f"version: 1\ntools:\n  old_search: {{hide: true}}\n  {entry}\n")
    with pytest.raises(ToolhoneError) as refusal:
        await Overlay.read(path).wrap(source)
    assert refusal.value.code == "INVALID_OVERLAY"
    assert refusal.value.message.startswith(f"{path}:4: ")
    assert said in refusal.value.message


def test_a_merge_that_does_not_fit_lists_every_problem(source):
    merge = {"old_search": {"actions": {"a": "gone", "b": "add_item", "c": "add_item"}}}
    with pytest.raises(ToolhoneError) as refusal:
        overlay(merge=merge).rewrite(source.specs)
    for said in ("share its name", "no tool `gone`", "merged twice"):
        assert said in refusal.value.message


def test_a_newer_version_is_refused():
    with pytest.raises(ToolhoneError, match="Upgrade"):
        Overlay.from_data({"version": 2, "rules": []})


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    plain = overlay(STATUS)
    (tmp_path / "o.yaml").write_bytes(plain.text.replace("\n", "\r\n").encode("utf-16"))
    assert pickle.loads(pickle.dumps(Overlay.read(tmp_path / "o.yaml"))).data == plain.data


def test_a_wrong_call_never_maps_to_a_right_one():
    edited = overlay(STATUS)
    assert edited.original_call("get_items", {})[0] != "get_items"
    assert edited.original_call("todo_list", {"f": "a"}) == ("get_items", {})
    assert edited.shown_name("get_items", "f") == ("todo_list", "status")


def test_reading_an_overlay_loads_no_pydantic():
    code = "import sys, toolhone.toolset.overlay; sys.exit('pydantic' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"name": "list todos"}, "no tool named"),
        ({"schema": {"type": "string"}}, 'must be "object"'),
        ({"parameters": {"f": {"type": "integer"}}}, "the server takes string"),
        ({"parameters": {"f": {"maximum": 9}}}, "is for the type number"),
        ({"parameters": {"tags": {"maxLength": 9}}}, "is for the type string"),
        ({"parameters": {"limit": {"minimum": 101}}}, "nothing fits"),
    ],
)
def test_an_entry_that_could_never_work_is_refused(source, entry, said):
    with pytest.raises(ToolhoneError, match=said):
        overlay({"get_items": entry}).rewrite(source.specs)


def test_a_section_that_is_commented_out_changes_nothing(source, tmp_path):
    (tmp_path / "o.yaml").write_text("version: 1\ntools:\n  # old_search: {hide: true}\n")
    assert Overlay.read(tmp_path / "o.yaml").rewrite(source.specs) == source.specs


def test_an_entry_reaches_nested_parameters_single_hints_and_what_to_remove():
    row = {"type": "object", "properties": {"field": {"type": "string"}}}
    schema = {
        "type": "object",
        "properties": {"filters": {"type": "array", "items": {"$ref": "#/$defs/Row"}}},
        "$defs": {"Row": row, "Unused": {}},
    }
    spec = ToolSpec({"name": "find", "inputSchema": schema, "annotations": {"title": "Find"}})
    entry = {
        "annotations": {"openWorldHint": False},
        "remove": ["/inputSchema/$defs/Unused", "/inputSchema/$defs/GoneAlready"],
        "parameters": {"filters[].field": {"enum": ["a", "b"], "required": True}},
    }
    (shown,) = overlay({"find": entry}).rewrite([spec])
    field = {"type": "string", "enum": ["a", "b"]}
    assert shown.input_schema["$defs"] == {
        "Row": {"type": "object", "properties": {"field": field}, "required": ["field"]}
    }
    assert shown.annotations == {"title": "Find", "openWorldHint": False}
    assert "Unused" in schema["$defs"]
    with pytest.raises(ToolhoneError, match="only for a top-level parameter"):
        overlay({"find": {"parameters": {"filters[].field": {"name": "key"}}}}).rewrite([spec])
