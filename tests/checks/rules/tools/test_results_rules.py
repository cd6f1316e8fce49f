import pytest

from tests.checks.rules.tools.verdicts import typed, verdict
from tests.support import tool


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        (tool("list_customers", "List the customers."), "warning"),
        (tool("get_readings", "Return the complete history of all gauges."), "warning"),
        (tool("export_sightings", "Dump every sighting ever logged."), "warning"),
        (tool("get_sightings", "一次返回全部观测记录。"), "warning"),
        (tool("get_sightings", "Return all sightings since the club began, unfiltered."), "hint"),
        (tool("get_sightings", "Return every sighting of a bird.", bird="Its name."), "hint"),
        (tool("search_birds", "Search birds.", query="Words."), "hint"),
        (tool("list_customers", "List the customers.", limit=typed("integer")), None),
        (tool("list_customers", "List up to 20 customers."), None),
        (tool("list_sizes", "List all three ring sizes."), None),
        (tool("dump_gauge_log", "Dump the log of a gauge.", gauge_id="Its code."), "hint"),
        (tool("list_units", "List all supported units."), None),
        (tool("get_bird", "Return all fields of one bird.", bird_id="Its ring."), None),
    ],
    ids=lambda value: value["description"] if isinstance(value, dict) else "",
)
def test_a_collection_needs_a_limit(definition, expected):
    assert verdict("unbounded-results", definition) == expected


def test_technical_fields_need_something_readable_beside_them():
    def returning(*names):
        schema = typed("object", properties={name: typed("string") for name in names})
        return tool("find_scan", "Find a scan.", extra={"outputSchema": schema})

    assert verdict("low-signal-results", returning("uuid", "mime_type")) == "hint"
    assert verdict("low-signal-results", returning("uuid", "mime_type", "file_name")) is None
    told = tool("find_scan", "Find a scan. Returns its uuid, mime_type and etag.")
    assert verdict("low-signal-results", told) == "hint"
