"""Faults that structure or literal text shows, each beside a near miss that is no fault."""

import pytest

from tests.checks.rules.tools.verdicts import fixed, hinted, taking, typed, verdict
from tests.support import findings_of, tool


@pytest.mark.parametrize(
    ("name", "schema", "enum"),
    [
        (
            "soil",
            typed("string", "Soil to use ('peat', 'loam', 'sand')"),
            '["peat", "loam", "sand"]',
        ),
        (
            "soil",
            typed("string", "Soil (peat, loam, sand)", default="loam"),
            '["peat", "loam", "sand"]',
        ),
        ("soil", typed("string", '土壤，可以是 "peat" 或 "loam"'), '["peat", "loam"]'),
        (
            "soil",
            typed("string", "可选土壤：[peat(泥炭), loam(壤土)]", default=""),
            '["", "peat", "loam"]',
        ),
        ("soil", typed("string", "土壤类型：0-泥炭、1-壤土"), '["0", "1"]'),
        ("soil", typed("integer", "The soil (1: peat, 2: loam)"), "[1, 2]"),
        ("soil", typed("string", "Options: a, b, c/d, e, f, g, h, i"), '"c/d"'),
        ("state", typed("string", 'Which pots - "wet" or "any".'), '["wet", "any"]'),
        ("family", typed("string", "One of: peat1.4, peat1.5, loam2.x"), None),
        ("city", typed("string", "The city ('Oslo', 'Lima', 'Pune')"), None),
        ("currency", typed("string", "Currency (usd, eur, nok)", default="usd"), None),
        ("depth", typed("integer", "1 for shallow, 5 for deep, up to 9"), None),
    ],
)
def test_choices_are_read_in_many_layouts(name, schema, enum):
    fixes = [
        f.fix for f in findings_of("choices-in-prose", taking(name, schema)) if f.basis != "lead"
    ]
    assert [enum in fix for fix in fixes] == ([True] if enum else [])


def test_a_siblings_enum_completes_the_examples_but_gives_no_edit():
    sibling = tool("set_bench", state=typed("string", enum=["dry", "wet", "idle"]))
    listing = tool("list_benches", state="Filter, e.g. 'dry' or 'wet'.")
    [found] = findings_of("choices-in-prose", listing, sibling)
    assert '["dry", "wet", "idle"]' in found.fix
    assert found.edit is None


CONFIG = typed("object", "The bench configuration")
NESTED = typed("object", properties={"bench": typed("string")})
FEATURES = "".join(f"- Waters bench {n} with the greatest of care\n" for n in range(9))
TOLD = {f"bench_{n}": f"How much water bench number {n} gets on each dry day" for n in range(6)}
ARGS = "".join(f"{name}: {text}\n" for name, text in TOLD.items())
ACTION = typed("string", enum=["plant", "delete"])


@pytest.mark.parametrize(
    ("rule", "faulty", "sound"),
    [
        (
            "contradicts-schema",
            taking("bench", typed("string", "If omitted, the first bench.")),
            taking("bench", typed("string", "If not given, ask the user.")),
        ),
        (
            "dead-tool-reference",
            tool("get-bench", "Take the id from the get-benches tool."),
            tool("get-bench", "A read-only tool."),
        ),
        (
            "deprecated-tool",
            tool("water", "Water it. Superseded by `irrigate`."),
            tool("water", "Old water is replaced by new."),
        ),
        (
            "free-form-object",
            tool("create_bench", "Create a bench.", ["config"], config=CONFIG),
            tool("create_bench", "Create it.", ["doc"], doc=typed("object", "The note to store")),
        ),
        (
            "limit-without-paging",
            tool("get_pots", per_page=typed("integer", "Pots per page")),
            tool("get_pots", per_page=typed("integer", "Pots per page"), page=typed("integer")),
        ),
        (
            "missing-unit",
            tool("near", "Find farms.", location="Where.", radius="Search radius"),
            tool("near", "Find farms.", location="Where.", radius="Search radius in metres"),
        ),
        (
            "padded-description",
            tool("water", f"Water.\nKey features:\n{FEATURES}"),
            tool("water", f"Water.\nUse cases:\n{FEATURES}"),
        ),
        (
            "padded-description",
            tool("water", f"Water.\nArgs:\n{ARGS}", **TOLD),
            tool("water", f"Water.\nArgs:\n{ARGS}", **dict.fromkeys(TOLD, typed("string"))),
        ),
        (
            "padded-description",
            tool("rain", "Rain by day.\n" + "2031-03-09  10.5  11.5  12.5  13.5\n" * 10),
            taking("litres", typed("integer", "Codes:\n" + "- 1: a very small can\n" * 50)),
        ),
        (
            "padded-description",
            taking("litres", typed("integer", "The pump rounds it. " * 50)),
            taking("query", typed("string", "The syntax has words. " * 50)),
        ),
        (
            "unbounded-results",
            tool("get_tree", "Get a recursive view of the beds."),
            tool("get_settings", "Get the entire configuration."),
        ),
        (
            "unbounded-results",
            tool("list_pots", limit=typed("integer", "The most records to return")),
            tool("list_pots", limit=typed("integer", "The most records to return", default=20)),
        ),
        (
            "undescribed-parameter",
            taking("target", typed("string")),
            tool(
                "join", **dict.fromkeys(["user", "title", "page", "email", "age"], typed("string"))
            ),
        ),
        (
            "unmarked-writes",
            tool("pots", "Work with pots.", action=ACTION),
            tool("pots", "Work with pots.", action=typed("string", enum=["plant", "count"])),
        ),
        (
            "unknown-keyword",
            taking("litres", typed("integer", max=9)),
            taking("max", typed("object", properties={"optional": typed("boolean")})),
        ),
        (
            "wrapper-object",
            tool("plant", "Plant.", ["nested"], bed="A bed.", nested=NESTED),
            tool("plant", "Plant.", ["place"], bed="A bed.", place=NESTED),
        ),
        (
            "contradictory-hints",
            hinted("check_pots", "Check pots. Updates each pot's date.", readOnly=True),
            hinted("check_pots", "Check pots. Updates are listed first.", readOnly=True),
        ),
        (
            "contradictory-hints",
            hinted("bed", "Beds.", {"action": typed("string", enum=["get", "set"])}, readOnly=True),
            hinted("bed", "Beds.", {"action": typed("string", enum=["settings"])}, readOnly=True),
        ),
        (
            "contradicts-schema",
            tool("pots", action=ACTION, pot="The pot (required for plant, delete)"),
            tool("pots", action=ACTION, pot="The pot (required for delete)"),
        ),
        (
            "contradicts-schema",
            taking("pots", typed("string", "The pots (optional)")),
            taking("pots", typed("string", "JSON array of pots:\n- size (optional): Litres")),
        ),
        (
            "dead-parameter-reference",
            tool("find", "Use soil_type to narrow it.", soil_types="Soils."),
            tool("find", "Each result has a soil_type.", soil_types="Soils."),
        ),
        (
            "dead-parameter-reference",
            tool("find", count="Combine it with `offset`."),
            tool("find", count="Combine it with `offset`.", page_offset="Where to start."),
        ),
        (
            "dead-tool-reference",
            tool("query_pots", "Use 'query_beds' for the rest."),
            tool("query_pots", "Use the 'query_params' returned in the response."),
        ),
        (
            "missing-bound",
            taking("serial", typed("integer", "The serial (0-999)")),
            taking("serial", typed("integer", "The serial (0-4294967295)")),
        ),
        (
            "padded-description",
            taking("plan", typed("string", FEATURES), f"Water them.\n{FEATURES}"),
            taking("plan", typed("string", FEATURES), f"Water them.\n{ARGS}"),
        ),
        (
            "too-much-required",
            taking("drain", typed("boolean", default=False)),
            taking("confirm", typed("boolean", default=False)),
        ),
        (
            "unbounded-results",
            tool("list_pots", limit=typed("integer", "How many (default: all)"), offset="Start."),
            tool("list_pots", limit=typed("integer", "How many (default: 20)"), offset="Start."),
        ),
        (
            "unlisted-choices",
            taking("pot_type", typed("string", default="clay")),
            taking("pot_style", typed("string", default="Medium9")),
        ),
        (
            "untyped-parameter",
            taking("clause", typed("array", "The clause.", items={})),
            taking("clause", typed("array", "As [field, operator, 3].", items={})),
        ),
    ],
)
def test_a_fault_warns_and_its_near_miss_does_not(rule, faulty, sound):
    assert verdict(rule, faulty) == "warning"
    assert verdict(rule, sound) != "warning"


def test_the_keyword_optional_is_removed():
    after = fixed("unknown-keyword", tool("water", litres=typed("integer", optional=True)))
    assert after.input_schema["properties"]["litres"] == {"type": "integer"}


def test_writers_in_a_list_with_no_hints_share_one_finding():
    writers = tool("update_pot", "Update a pot."), tool("move_pot", "Move a pot.")
    [found] = findings_of("unmarked-writes", *writers, tool("get_pot", "Get a pot."))
    assert (found.subject, found.related, found.edit) == ("update_pot", ("move_pot",), None)
    marked = hinted("get_pot", "Get a pot.", readOnly=True)
    assert findings_of("unmarked-writes", *writers, marked) == []


def test_a_bare_id_takes_the_name_that_a_sibling_gives_it():
    named = tool("get_pot_size", "Size.", ["pot_id"], pot_id="Which one.")
    bare = tool("get_pot_soil", "Soil.", ["id"], id="The pot.")
    [found] = findings_of("mixed-parameter-names", named, bare)
    assert "Rename `id` to `pot_id` in `get_pot_soil`" in found.fix


def test_one_copy_of_an_essay_is_reported():
    essay = "".join(f"Step {n} is to check the bench before the next one. " for n in range(18))
    [found] = findings_of(
        "repeated-text", tool("sow", f"Sow. {essay}"), tool("reap", f"Reap. {essay}")
    )
    assert found.related == ("reap",)


def test_two_ends_with_one_text_are_a_hint():
    same = tool("move", from_bench="Where it stands.", to_bench="Where it stands.")
    both = tool("move", min_age="The min or max age.", max_age="The min or max age.")
    assert [verdict("copied-description", each) for each in (same, both)] == ["hint", None]


def test_a_listed_context_is_one_warning_for_a_list():
    sow, reap = (tool(name, "Do it.\n\nArgs:\n  ctx: The context.") for name in ("sow", "reap"))
    found = findings_of("dead-parameter-reference", sow, reap)
    assert {f.subject: f.severity for f in found} == {"sow": "warning", "reap": "hint"}


def test_a_read_with_other_hints_needs_the_read_only_one():
    assert verdict("unmarked-reads", hinted("get_pot", "Get a pot.", openWorld=True)) == "warning"


def test_a_plain_word_may_be_both_a_choice_and_a_tool():
    explain = tool("explain", operation="The operation (find, count)")
    assert verdict("choices-in-prose", explain, tool("find")) == "warning"


def test_a_tool_that_describes_nothing_stands_out_among_those_that_do():
    bare = tool("move", **dict.fromkeys(["bed", "row", "title", "port"], typed("string")))
    assert verdict("undescribed-parameter", bare, tool("water", **TOLD)) == "warning"
    assert verdict("undescribed-parameter", bare) == "hint"


def test_each_product_may_keep_its_own_parameter_names():
    text = "The index to start from"
    odd = tool("shed_get_pots", start=text)
    assert verdict("mixed-parameter-names", odd, tool("shed_get_beds", start_at=text)) == "warning"
    assert verdict("mixed-parameter-names", odd, tool("barn_get_beds", start_at=text)) is None


def test_a_wrapper_that_tools_share_is_a_hint():
    sow, reap = (tool(name, request=NESTED) for name in ("sow", "reap"))
    assert verdict("wrapper-object", sow, reap) == "hint"


@pytest.mark.parametrize(("count", "expected"), [(4, "hint"), (5, "warning")])
def test_a_few_tools_may_share_a_large_schema(count, expected):
    options = typed(
        "object", properties={k: typed("string", v) for k, v in TOLD.items()}, title=ARGS
    )
    tools = [tool(f"water_{n}", options=options) for n in range(count)]
    assert verdict("repeated-text", *tools) == expected


def test_the_notes_of_one_thing_are_few():
    paged = tool("list_pots", limit=typed("integer", default=20))
    notes = tool("list_pot_notes", "List the notes.", ["pot"], pot="The pot.")
    assert verdict("unbounded-results", notes, paged) is None
    assert verdict("unbounded-results", tool("list_notes", "List the notes."), paged) == "warning"
