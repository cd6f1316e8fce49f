import json

import pytest

from tests.checks.rules.tools.verdicts import typed, verdict
from tests.support import shared, tool
from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.checks.overlap import neighbours
from toolhone.core.tools import ToolSpec


def overlaps(definitions):
    return audit(Corpus(list(map(ToolSpec, definitions))), lambda rule: rule.category == "overlap")


def pair(first, second):
    rows = (text.split("|") for text in (first, second))
    return [tool(name, text, **dict.fromkeys(takes.split(), "")) for name, text, takes in rows]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("get_bed|Get a bed.|id", "fetch_bed|Get a bed.|id", ["same-job fact"]),
        ("get_items|Get the to-dos.|", "list_entries|List the to-dos.|", ["same-job lead"]),
        ("search_beds|按名称搜索花床。|text", "find_beds|根据名称查找花床。|q", ["same-job lead"]),
        (
            "update_bed|Change a bed.|id soil size",
            "set_bed_soil|Set a bed's soil.|id soil",
            ["contained-tool lead"],
        ),
        ("get_bed|Get a bed.|id", "fetch_bed|Unlike get_bed, it is live.|id", []),
        ("get_bed|Get a bed.|id", "get_bed_details|Get its details.|id", ["same-job lead"]),
        ("get_beds|Get beds.|id", "get_bed_details|Get a bed.|id", []),
        ("create_plot|Create a plot.|id", "add_to_plot|Add to a plot.|id", []),
        ("get_bed|Get a bed.|id", "delete_bed|Delete a bed.|id", []),
        ("list_beds|List the beds.|plot", "list_sheds|List the sheds.|plot", []),
        ("convert_to_ph|Convert to pH.|n", "convert_from_ph|Convert from pH.|n", []),
    ],
)
def test_tools_that_seem_to_do_one_job(first, second, expected):
    assert [f"{found.rule} {found.basis}" for found in overlaps(pair(first, second))] == expected


def test_many_copies_give_one_finding():
    [found] = overlaps([tool(f"send_mail_v{n}", "Send an email.") for n in range(99)])
    assert len(found.related) == 98


def test_most_shared_duplicates_are_found_and_few_siblings_flagged():
    rows = list(map(json.loads, shared("cases/pairs.jsonl").read_text("utf-8").splitlines()))
    same, different = (
        [bool(overlaps(r["tools"])) for r in rows if r["same_job"] is s] for s in (True, False)
    )
    assert sum(same) >= 0.7 * len(same)
    assert sum(different) <= 0.1 * len(different)


def test_neighbours_are_the_tools_that_are_worded_alike():
    tools = [*pair("get_tide|Get the tide.|port", "get_tide_chart|Get the tide chart.|port")]
    tools.append(tool("book_berth", "Book a berth."))
    found = neighbours(Corpus(list(map(ToolSpec, tools))))
    assert found == {"get_tide": ["get_tide_chart"], "get_tide_chart": ["get_tide"]}


def test_the_shorter_of_two_close_names_should_say_when_to_use_it():
    bare, other = pair(
        "get_tide|Get the tide at a port.|port", "get_tide_chart|Get the tide chart at a port.|port"
    )
    assert verdict("no-usage-guidance", bare, other) == "lead"
    guided = bare | {"description": bare["description"] + " Use it for one day."}
    assert verdict("no-usage-guidance", guided, other) is None


@pytest.mark.parametrize(
    ("names", "takes", "expected"),
    [
        ("http_get http_post http_put http_delete", "url", "warning"),
        ("list_beds_full list_beds_brief list_bed_ids", "a b c d e f", "lead"),
        ("get_bed get_bed_soil get_bed_notes", "id", "lead"),
        ("get_bed get_shed get_pot", "id", None),
    ],
)
def test_tools_that_differ_in_one_value_are_a_family(names, takes, expected):
    tools = [tool(name, **dict.fromkeys(takes.split(), "")) for name in names.split()]
    assert verdict("tool-family", *tools) == expected


def test_endpoints_wrapped_one_to_one_are_a_lead():
    tools = [tool(f"{verb}_tag", f"{verb} a tag.") for verb in ("create", "update", "delete")]
    assert verdict("wrapped-endpoints", *tools) == "lead"
    assert verdict("wrapped-endpoints", *tools[:2]) is None


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"action": typed("string", enum=["list", "create", "delete"])}, "lead"),
        ({"action": "One of: list, create or delete."}, "lead"),
        ({"action": "What to do.", "params": typed("object")}, "lead"),
        ({"action": typed("string", enum=["create", "delete"])}, None),
        ({"method": typed("string", enum=["GET", "DELETE"])}, None),
    ],
)
def test_one_tool_that_hides_many_jobs_is_a_lead(parameters, expected):
    assert verdict("do-everything", tool("manage_beds", **parameters)) == expected
