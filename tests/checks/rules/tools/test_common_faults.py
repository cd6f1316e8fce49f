"""The faults that most servers have, each beside a near miss."""

import pytest

from tests.checks.rules.tools.verdicts import fixed, hinted, taking, typed, verdict
from tests.support import findings_of, tool

TEXT, NUMBER = typed("string"), typed("integer")


@pytest.mark.parametrize(
    ("definition", "warns"),
    [
        (tool("list_orders", "List all orders."), True),
        (tool("list_orders", "List the 20 latest orders."), False),
        (tool("list_orders", "List all orders.", count=NUMBER), False),
        (tool("list_colours", "List all colours."), False),
        (tool("get_notes", "Get a bed's notes.", required=["bed"], bed=TEXT), False),
        (tool("get_bed_tree", "Get the beds."), True),
        (tool("get_bed_tree", "Get the beds.", depth=NUMBER), False),
    ],
)
def test_records_that_pile_up_need_a_limit(definition, warns):
    assert (verdict("unbounded-results", definition) == "warning") is warns


def test_a_tool_named_in_another_case_or_without_its_prefix_is_respelt():
    for told, real in (("listBeds", "list_beds"), ("list_beds", "farm_list_beds")):
        naming = tool("farm_water", f"Water a bed. Use {told} to find it.")
        assert f"Use {real} to" in fixed("dead-tool-reference", naming, tool(real)).description


def test_a_parameter_of_another_tool_is_respelt():
    naming = tool("get_job", "Gets what `sow_bed` began if `dry_run` was off.")
    after = fixed("dead-parameter-reference", naming, tool("sow_bed", dryRun=typed("boolean")))
    assert "`dryRun`" in after.description


def test_a_read_is_warned_on_only_beside_marked_reads():
    marked = hinted("get_ram", "Get a ram.", readOnly=True)
    assert verdict("unmarked-reads", tool("get_ewe"), marked) == "warning"
    assert verdict("unmarked-reads", tool("get_ewe"), tool("get_ram")) is None


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (tool("remove_bed", "Remove a bed.", id=TEXT), "warning"),
        (tool("remove_tag_from_bed", "Remove a tag.", required=["id"], id=TEXT), None),
        (taking("query", typed("string", "The SQL"), "Execute a query."), "warning"),
        (taking("query", typed("string", "The SQL"), "Execute a read-only query."), None),
    ],
)
def test_unmarked_dangers(definition, expected):
    assert verdict("unmarked-writes", definition) == expected


def test_a_tool_that_is_another_with_one_flag():
    wide = tool("create_post", "Create a post.", title=TEXT, draft=typed("boolean"))
    narrow = tool("create_draft_post", "Create a draft post.", title=TEXT)
    assert verdict("contained-tool", wide, narrow) == "warning"


@pytest.mark.parametrize(
    ("odd", "usual"), [("idBed", "bedId"), ("bed_gid", "bed_id"), ("nextCursor", "cursor")]
)
def test_one_thing_under_two_names(odd, usual):
    others = [tool(name, **{usual: TEXT}) for name in ("sow", "weed")]
    assert verdict("mixed-parameter-names", tool("water", **{odd: TEXT}), *others) == "warning"


def test_an_action_that_requires_nothing():
    other = taking("bench", TEXT)
    assert verdict("nothing-required", tool("delete_bed", bed_id=TEXT), other) == "warning"
    assert verdict("nothing-required", tool("delete_bed", bed_id=TEXT, bed_key=TEXT), other) is None
    wrapper = typed("object", properties={"bed": TEXT}, required=["bed"])
    assert verdict("nothing-required", tool("water", params=wrapper)) == "warning"


@pytest.mark.parametrize(
    ("rule_id", "schema", "expected"),
    [
        ("needless-parameter", typed("string", "The soil (unused)."), "warning"),
        ("needless-parameter", typed("string", "The soil. Ignored if it is a pot."), None),
        ("needless-parameter", typed("string", "Weeds are (ignored, pulled or cut)"), None),
        ("repeated-choice", typed("string", enum=["peat", "loam", "peat"]), "warning"),
        ("repeated-choice", typed("string", enum=["peat", "Peat"]), None),
        ("untyped-parameter", typed("object", properties={"depth": {}}), "warning"),
        ("untyped-parameter", typed("object", properties={"value": {}}), None),
        ("choices-in-prose", typed("string", "Can be: peat, loam, sand"), "warning"),
        ("choices-in-prose", typed("string", "One of: name, depth, age"), "warning"),
        ("choices-in-prose", typed("string", "Can be: name, id, url"), None),
        ("contradicts-schema", typed("string", "An optional soil."), "warning"),
    ],
)
def test_one_parameter(rule_id, schema, expected):
    assert verdict(rule_id, taking("soil", schema)) == expected


def test_a_search_marked_destructive():
    marked = hinted("find_beds", "Retrieves beds.", destructive=True)
    assert len(findings_of("contradictory-hints", marked)) == 1


def test_a_description_does_not_type_the_items():
    rows = typed("array", "The rows.", items={})
    assert verdict("untyped-parameter", taking("rows", rows)) == "warning"


@pytest.mark.parametrize(
    ("text", "low"), [("Level (1-9)", 1), ("Level (1-9), or 0 for none", None)]
)
def test_a_stated_range_gives_both_bounds(text, low):
    schema = fixed("missing-bound", taking("level", typed("integer", text))).parameters()[0].schema
    assert (schema.get("minimum"), schema["maximum"]) == (low, 9)
