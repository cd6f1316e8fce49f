import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import shared, tool
from toolhone import ToolhoneError, ToolSpec
from toolhone.core.toolfiles import read_tools
from toolhone.probe.known import Answers
from toolhone.probe.plan import plan
from toolhone.probe.samples import Samples, read_samples
from toolhone.probe.values import validator_of

READ = {"annotations": {"readOnlyHint": True}}
KEYWORDS = st.sampled_from(
    [
        *(
            "type",
            "enum",
            "items",
            "properties",
            "required",
            "anyOf",
            "$ref",
            "default",
            "examples",
        ),
        *("minimum", "maximum", "minLength", "maxLength", "minItems", "description", "id"),
    ]
)
JUNK = st.recursive(
    st.none()
    | st.integers()
    | st.floats()
    | st.sampled_from(["#", "id", "array", "object", "integer"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS, inner, max_size=4),
)


def calls_of(definition, samples=None, folders=()):
    (calls,) = plan([ToolSpec(definition)], ["*"], samples or Samples(), folders).calls.values()
    return calls


def test_only_reads_and_allowed_tools_are_called():
    names = {"get_note": READ, "delete_note": READ, "list_notes": None, "send_mail": None}
    planned = plan([ToolSpec(tool(n, extra=e)) for n, e in names.items()], ["send_*"], Samples())
    assert [spec.name for spec in planned.calls] == ["get_note", "send_mail"]
    assert list(planned.skipped) == ["delete_note", "list_notes"]


@pytest.mark.parametrize(
    ("description", "extra"),
    [("Permanently deletes old notes.", {}), ("", {"execution": {"taskSupport": "required"}})],
)
def test_a_read_that_deletes_or_needs_a_task_is_skipped(description, extra):
    spec = ToolSpec(tool("tidy", description, [], READ | extra))
    assert list(plan([spec], [], Samples()).skipped) == ["tidy"]


@pytest.mark.parametrize(
    ("description", "required"),
    [("Look up a baker, such as 'ana'.", ["who"]), ("Args:\n  who: e.g. ana", ["who", "day"])],
)
def test_an_example_may_be_in_the_tools_description(description, required):
    definition = tool("get", description, required, READ, who="", day="")
    assert calls_of(definition)[0].arguments["who"] == "ana"


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"type": "string", "examples": ["Oslo"]}, "Oslo"),
        ({"type": "string", "description": "A city, e.g. 'New York' or 'Rome'."}, "New York"),
        ({"type": "string", "description": "城市，例如：北京、上海"}, "北京"),
        ({"type": "string", "description": "The day ('DD/MM/YYYY')."}, "15/01/2024"),
        ({"type": "integer", "default": 0, "minimum": 5}, 5),
        ({"anyOf": [{"type": "null"}, {"enum": ["a"]}]}, "a"),
        ({"type": "array", "items": {"type": "string", "format": "date"}}, ["2024-01-15"]),
    ],
)
def test_a_valid_value_comes_from_the_definition(schema, value):
    assert calls_of(tool("get", "", ["it"], READ, it=schema))[0].arguments == {"it": value}


@pytest.mark.parametrize(
    "pattern",
    [
        r"^AS\d+$",
        r"^0x[a-fA-F0-9]{40}$",
        r"^(?<area>[A-Z]{2})-(?:\d{3}|none)\.[^\sx9]+$",
        r"^(\w)\1[α-ω]\S*?$",
        r"^[^x]\D.$",
    ],
)
@pytest.mark.parametrize("extra", [READ, None])
def test_a_text_is_made_up_to_fit_a_pattern(pattern, extra):
    definition = tool("get", "", ["it"], extra, it={"type": "string", "pattern": pattern})
    first, *_, last = calls_of(definition)
    accepts = validator_of(definition["inputSchema"]).accepts
    assert (accepts(first.arguments), accepts(last.arguments)) == (True, False)


@pytest.mark.parametrize("lengths", [{"minLength": 12}, {"maxLength": 2}])
def test_a_made_up_text_keeps_to_its_lengths_too(lengths):
    definition = tool("get", "", ["it"], READ, it={"pattern": r"^A\d+$", **lengths})
    assert validator_of(definition["inputSchema"]).accepts(calls_of(definition)[0].arguments)


@given(st.text("a[](){}|*+?^$\\dW-,19<=!", max_size=12) | st.just("(a{9999}){9999}"))
def test_any_pattern_gives_a_plan(pattern):
    (call, *_) = calls_of(tool("get", "", ["it"], READ, it={"pattern": pattern}))
    assert len(call.arguments["it"]) <= 2000


def test_an_allowed_tool_loses_an_argument_only_if_it_seems_to_read():
    kinds = {
        name: {call.kind for call in calls_of(tool(name, "", ["id"], id=""))}
        for name in ("get_note", "delete_note")
    }
    assert ["missing" in found for found in kinds.values()] == [True, False]


def test_a_write_is_never_aimed_at_an_example():
    number = {"type": "integer", "examples": [1]}
    definition = tool("delete_it", "", ["branch", "number"], branch="Such as main.", number=number)
    for call in calls_of(definition):
        assert call.arguments["branch"] != "main"
        assert call.arguments["number"] != 1


def test_only_reads_are_given_the_servers_own_files(tmp_path):
    for name, size in {"small.txt": 1, "large.txt": 100, ".env": 1000}.items():
        (tmp_path / name).write_text("x" * size)
    read, write = (tool("use_file", "", ["path"], extra, path="") for extra in (READ, None))
    assert calls_of(read, folders=[tmp_path])[0].arguments == {"path": str(tmp_path / "large.txt")}
    assert str(tmp_path) not in str(
        [call.arguments for call in calls_of(write, folders=[tmp_path])]
    )


def test_samples_are_completed_and_every_slip_in_them_is_named(tmp_path):
    size = {"type": "integer"}
    definition = tool("get_note", "", ["book", "id", "size"], READ, book="", id="", size=size)
    file = tmp_path / "samples.yaml"
    file.write_text("version: 1\ndefaults: {book: b}\ntools: {get_note: [{id: x}, {id: y}]}")
    calls = calls_of(definition, read_samples(file, [ToolSpec(definition)]))
    assert [call.arguments for call in calls[:2]] == [
        {"book": "b", "id": n, "size": 1} for n in "xy"
    ]
    file.write_text("tools:\n  get_nte: {}\n  get_note: {size: big}")
    with pytest.raises(ToolhoneError, match=r"(?s):2: .*`get_note`\?.*:3: .*must be an integer"):
        read_samples(file, [ToolSpec(definition)])


@given(JUNK, st.sampled_from([READ, None]))
def test_any_schema_gives_a_plan(schema, extra):
    calls = calls_of(tool("get", "", ["id"], extra, id=schema))
    assert json.dumps([call.arguments for call in calls])
    assert "id" in calls[0].arguments


def test_on_real_definitions_calls_are_valid_or_not_as_planned():
    tools = [ToolSpec(spec.definition | READ) for spec in read_tools(shared("data/servers"))]
    agree = [
        validator_of(spec.input_schema).accepts(call.arguments)
        == (call.kind in ("valid", "non-existent", "impossible"))
        for spec, calls in plan(tools, ["*"], Samples()).calls.items()
        for call in calls
        if call.kind != "unknown"
    ]
    assert len(agree) > 4000
    assert agree.count(False) == 0


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        ({"format": "date"}, "2024-13-45"),
        ({"description": "As DD/MM/YYYY."}, "45/13/2024"),
        ({"description": "As YYYY-MM-DD HH:MM."}, "2024-13-45 25:61"),
        ({"description": "An ISO 8601 time."}, "2024-13-45T25:61:00Z"),
        ({"description": "Such as '2024-01-15' or 'yesterday'."}, "2024-13-45"),
        ({"description": "Words to look for."}, None),
    ],
)
def test_a_stated_format_gets_a_value_that_it_rules_out(schema, value):
    calls = calls_of(tool("get", "", [], READ, since={"type": "string", **schema}))
    sent = [call.arguments["since"] for call in calls if call.kind == "impossible"]
    assert sent == ([value] if value else [])


def test_a_write_never_loses_a_filter_to_a_misspelling():
    for extra, expected in ((READ, True), (None, False)):
        calls = calls_of(tool("use_notes", "", [], extra, label="Only these."))
        assert any(call.kind == "unknown" for call in calls) is expected


def test_each_value_from_an_answer_takes_one_try():
    log, show = (
        ToolSpec(tool("log", "", [], READ)),
        ToolSpec(tool("show", "Shows a commit, tag or tree.", ["revision"], READ, revision="")),
    )
    answers = Answers()
    answers.add(log, None, "Revision: a1\nTag: b2\nTree: c3\nCommit: d4")
    planned = plan([show], [], Samples())
    calls = planned.informed(planned.calls[show][0], answers, failed=True)
    assert {call.arguments["revision"] for call in calls} == {"a1", "b2", "c3", "d4"}
