import json

from hypothesis import given
from hypothesis import strategies as st

from tests.support import shared, tool
from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.checks.meaning import pairs
from toolhone.checks.meaning.vocabulary import vocabulary
from toolhone.core.tools import ToolSpec


def corpus_of(definitions):
    return Corpus([ToolSpec(definition) for definition in definitions])


def findings(definitions):
    return audit(corpus_of(definitions), lambda rule: rule.category in ("overlap", "granularity"))


def invented(count):
    """Tools that all share a noun, and that differ in a made-up word."""
    words = ["q" + "".join(chr(97 + int(digit)) for digit in f"{n:04}") + "x" for n in range(count)]
    return [tool(f"get_{word}_report", f"Get the {word} report.") for word in words]


def test_listing_and_searching_one_thing_are_neighbours_and_not_overlap():
    tools = [
        tool("list_orders", "List orders.", ["shop"], shop="The shop."),
        tool("search_orders", "Search orders.", ["query"], query="Words."),
        tool("delete_order", "Delete an order.", ["order_id"], order_id="The order."),
    ]
    expected = {"list_orders": ["search_orders"], "search_orders": ["list_orders"]}
    assert pairs.neighbours(corpus_of(tools)) == expected
    assert findings(tools) == []


def test_the_number_of_comparisons_grows_in_step_with_the_list(monkeypatch):
    compared = []
    monkeypatch.setattr(pairs, "same_job", lambda a, b, **_: compared.append(a))
    pairs.overlaps(corpus_of(invented(400)))
    assert 400 < len(compared) < 400 * 10


def test_a_duplicate_is_found_at_the_far_end_of_a_long_list():
    first, last = tool("list_bikes", "List bikes."), tool("get_bicycles", "Get all bicycles.")
    found = [f for f in findings([first, *invented(200), last]) if f.category == "overlap"]
    assert [(f.subject, f.related) for f in found] == [("list_bikes", ("get_bicycles",))]


def test_many_copies_give_one_finding():
    (found,) = findings([tool(f"send_mail_v{n}", "Send an email.") for n in range(300)])
    assert len(found.related) == 299
    assert len(found.message) < 300


def test_the_shared_pairs_are_told_apart():
    lines = shared("cases/pairs.jsonl").read_text(encoding="utf-8").splitlines()
    rows = [json.loads(line) for line in lines]
    assert [bool(findings(row["tools"])) for row in rows] == [row["same_job"] for row in rows]


WORDS = st.sampled_from(["get", "list", "by", "with", "item", "order", "删除", "2", "", "update"])
PHRASES = st.lists(WORDS | st.sampled_from(sorted(vocabulary().known)), max_size=4).map("_".join)
SCHEMAS = st.dictionaries(
    PHRASES | st.just("action"), st.sampled_from([{}, 7, {"enum": [1, "delete"]}]), max_size=3
)


@given(st.lists(st.tuples(PHRASES, PHRASES | st.text(), SCHEMAS), max_size=16))
def test_findings_name_only_tools_that_exist_whatever_the_definitions(rows):
    tools = [
        {"name": name, "description": text, "inputSchema": {"properties": p, "required": [*p]}}
        for name, text, p in rows
    ]
    names = {name for name, _, _ in rows} | {"(no name)"}
    assert all({found.subject, *found.related} <= names for found in findings(tools))
