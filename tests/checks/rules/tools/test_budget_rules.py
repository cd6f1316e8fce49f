import pytest

from tests.checks.rules.tools.verdicts import fixed, typed, verdict
from tests.support import findings_of, tool
from toolhone.checks.corpus import Server
from toolhone.core.tools import ToolSpec


def with_values(name, count):
    return tool(name, "Pick.", bed=typed("string", enum=[f"bed-{n}" for n in range(count)]))


def test_text_that_clients_cut_is_reported_with_where():
    long = tool("sow", "x" * 4082 + " Sow in April. Never in frost.")
    servers = [Server("garden", "y" * 4097)]
    found = findings_of("truncated-text", long, tool("dig", "x" * 4096), servers=servers)
    assert sorted(finding.subject for finding in found) == ["garden", "sow"]
    assert any('Sow in April."' in finding.message for finding in found)


@pytest.mark.parametrize(("count", "expected"), [(50, None), (400, "hint"), (1000, "warning")])
def test_a_heavy_tool_is_reported_by_its_cost(count, expected):
    assert verdict("heavy-tool", with_values("sow", count)) == expected


def test_a_long_description_is_one_cause():
    assert verdict("heavy-tool", tool("sow", "Sow in rows. " * 2000)) is None


def test_a_heavy_list_is_one_finding_that_leaves_out_deferred_tools():
    tools = [with_values(f"sow_{n}", 200) for n in range(40)]
    [found] = findings_of("heavy-list", *tools)
    assert found.severity == "warning"
    assert found.evidence["tokens"] == sum(ToolSpec(each).tokens for each in tools)
    assert findings_of("heavy-list", *(each | {"defer_loading": True} for each in tools)) == []


def test_unreached_definitions_are_deleted_with_the_tokens_saved():
    text = typed("string", "What the gardener wrote on the label when the bed was dug. " * 4)
    definition = tool("sow", "Sow.", bed={"$ref": "#/$defs/Bed"})
    definition["inputSchema"]["$defs"] = {
        "Bed": {"properties": {"soil": {"$ref": "#/$defs/Soil"}}},
        "Soil": text,
        "Shed": {"properties": {"shed": {"$ref": "#/$defs/Shed"}, "key": {"$ref": "#/$defs/a~1b"}}},
        "a/b": text,
    }
    [found] = findings_of("unused-definitions", definition)
    after = fixed("unused-definitions", definition)
    assert list(after.input_schema["$defs"]) == ["Bed", "Soil"]
    assert found.evidence["tokens"] == pytest.approx(
        ToolSpec(definition).tokens - after.tokens, abs=2
    )


def test_a_definition_that_an_anchor_may_reach_stays():
    definition = tool("sow", "Sow.", bed={"$ref": "#bed"})
    definition["inputSchema"]["$defs"] = {"Bed": {"$anchor": "bed", "type": "string"}}
    assert verdict("unused-definitions", definition) is None


PASSAGE = " ".join(f"Rule {n} of the greenhouse is to shut the door behind you." for n in range(8))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: tool(f"sow_{n}", f"Sow bed {n}. {PASSAGE}"),
        lambda n: tool(f"sow_{n}", f"Sow bed {n}.", reason=PASSAGE),
        lambda n: with_values(f"sow_{n}", 100),
    ],
)
def test_what_many_tools_repeat_is_one_finding_with_the_tokens_saved(make):
    [found] = findings_of("repeated-text", *map(make, range(6)), tool("dig", "Dig a bed."))
    assert (found.subject, *found.related) == tuple(f"sow_{n}" for n in range(6))
    assert f"{found.evidence['tokens']:,} tokens" in found.fix
    assert found.evidence["tokens"] > 400


def test_each_tool_may_describe_a_shared_parameter():
    tools = [
        tool(f"sow_{n}", f"Sow {n}.", bed="The code of the bed, such as B-7.") for n in range(99)
    ]
    assert findings_of("repeated-text", *tools) == []
