import pytest

from tests.checks.rules.tools.verdicts import typed, verdict
from tests.support import findings_of, tool
from toolhone.checks.corpus import Server
from toolhone.core.tools import ToolSpec


def with_values(name, count):
    return tool(name, "Pick.", bed=typed("string", enum=[f"bed-{n}" for n in range(count)]))


def test_text_that_clients_cut_is_reported_with_where():
    long = tool("sow", "x" * 2034 + " Sow in April. Never in frost.")
    servers = [Server("garden", "y" * 2049)]
    found = findings_of("truncated-text", long, tool("dig", "x" * 2048), servers=servers)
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
