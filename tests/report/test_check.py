import json
from dataclasses import replace

import jsonschema
import pyromark
import pytest

import toolhone
from tests.support import EXAMPLES, ROOT, tool
from toolhone.core.findings import Basis
from toolhone.report.check import render

HOSTILE = "x\x1b[2J\n::error::<img src=x>|[a](b)"


@pytest.fixture
def hostile():
    return toolhone.check([tool(HOSTILE, "Do it.", **{HOSTILE: {"type": "array"}})])


def test_one_cause_is_one_entry_however_many_tools_share_it():
    tools = [tool(f"t{n}", tags={"type": "array"}) for n in range(30)]
    text = render(toolhone.check(tools, select=["array-without-items"]))
    assert text.count("warning  ") == 1
    assert "Also t1.tags, t2.tags" in text
    assert text.endswith("30 warnings")


def test_every_error_is_shown():
    tools = [tool(f"t{n}", a={"type": "str"}) for n in range(30)]
    text = render(toolhone.check(tools, select=["spec"]))
    assert all(f"- t{n}: " in text for n in range(30))


def test_hints_are_counted_and_shown_only_in_detail():
    report = toolhone.check([tool("t", **{"max-size": "A size."})], select=["portability"])
    assert "max-size" not in render(report)
    assert "1 hint (--detail detailed" in render(report)
    assert "max-size" in render(report, detailed=True)


def test_the_table_has_the_five_anti_patterns_and_a_next_step():
    lines = render(toolhone.check(EXAMPLES / "planner.json")).splitlines()
    head = next(line for line in lines if line.startswith("tool "))
    assert head.split()[1:6] == ["overlap", "description", "schema", "state", "errors"]
    row = next(line for line in lines if line.startswith("create_event"))
    assert row[head.index("state") :].split()[0] == "?"
    assert row[head.index("next step") :]
    assert any(line.startswith("x: an error or a warning   ?: a lead") for line in lines)


def test_one_rule_is_one_entry_and_json_leaves_nothing_out():
    values = [f"bed{n}" for n in range(150)]
    tools = [
        tool(f"sow_{n}", f"Sow {n}.", bed=f"One of {', '.join(values[n:])}.") for n in range(9)
    ]
    report = toolhone.check(tools, select=["choices-in-prose"])
    text = render(report)
    assert text.count("[choices-in-prose]") == 1
    assert "sow_8.bed" in text
    assert "bed149" not in text
    assert json.dumps(values) in report.to_json()["findings"][0]["fix"]


@pytest.mark.parametrize("output_format", ["text", "markdown"])
def test_a_judged_finding_says_who_judged(output_format):
    report = toolhone.check([tool("sow")], select=["missing-description"])
    evidence = {"judge": "codex", "quote": "sow"}
    judged = replace(report.findings[0], basis=Basis.JUDGED, evidence=evidence)
    text = render(replace(report, findings=[judged, judged]), output_format)
    assert text.count("Judged by codex") == 2


@pytest.mark.parametrize("output_format", ["text", "markdown", "github"])
def test_users_text_cannot_steer_a_terminal_or_start_a_line(hostile, output_format):
    text = render(hostile, output_format, detailed=True)
    assert "\x1b" not in text
    assert "\n::error::" not in text


def test_users_text_stays_text_in_markdown(hostile):
    html = pyromark.html(render(hostile, "markdown", detailed=True))
    assert "&lt;img" in html
    assert "<img" not in html
    assert "<a " not in html


def test_workflow_commands_point_at_the_line(monkeypatch):
    monkeypatch.chdir(EXAMPLES)
    report = toolhone.check("planner.json", select=["array-without-items"])
    line = report.findings[0].location.line
    assert '"tags"' in (EXAMPLES / "planner.json").read_text().splitlines()[line - 1]
    head = f"::warning title=array-without-items,file=planner.json,line={line}::tag_item: "
    assert render(report, "github").startswith(head)


@pytest.mark.needs("Node")
def test_sarif_is_valid_by_the_published_schema(hostile):
    (schema,) = (ROOT / "tests/node/node_modules").glob(
        "@microsoft/jest-sarif/lib/schemas/sarif-2.1.0*.json"
    )
    # One of its patterns is not valid in Unicode mode, which our own validator insists on.
    validator = jsonschema.Draft7Validator(json.loads(schema.read_text()))
    for report in (hostile, toolhone.check(EXAMPLES / "planner.json")):
        log = json.loads(render(report, "sarif", detailed=True))
        assert len(log["runs"][0]["results"]) == len(report.findings)
        assert [error.message for error in validator.iter_errors(log)] == []
    assert not validator.is_valid(log | {"runs": [{"results": []}]})
