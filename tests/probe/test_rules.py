import asyncio
import itertools
import json
import uuid

import pytest

from tests.support import tool
from toolhone import ToolResult, Toolset, ToolSpec
from toolhone.core.validation import Validator
from toolhone.probe import run as running
from toolhone.probe.plan import plan
from toolhone.probe.samples import Samples

READ = {"annotations": {"readOnlyHint": True}}
STACK = 'Traceback (most recent call last):\n  File "s.py", line 3, in get\nValueError: no'


class Source:
    """Pairs of a definition and a handler. Calls that break the schema are refused well."""

    def __init__(self, *pairs, checks=True):
        self.tools = {ToolSpec(definition): handler for definition, handler in pairs}
        self.checks = checks

    async def list_tools(self):
        return list(self.tools)

    async def call(self, name, arguments):
        spec = next(spec for spec in self.tools if spec.name == name)
        if self.checks and (wrong := Validator(spec.input_schema).violations(arguments)):
            return failed(wrong[0].message)
        answer = self.tools[spec](arguments)
        answer = await answer if asyncio.iscoroutine(answer) else answer
        if isinstance(answer, ToolResult):
            return answer
        return ToolResult.of_text(answer if isinstance(answer, str) else json.dumps(answer))


def failed(text):
    return ToolResult.of_error("E", text)


async def found(*pairs, checks=True, timeout=5, ignore=("hint unknown-argument-ignored",)):
    source = Source(*pairs, checks=checks)
    run = running.Prober(source, timeout)
    await run.follow(plan(await source.list_tools(), ["*"], Samples()), lambda *_: None)
    seen = [f"{finding.severity} {finding.rule}" for finding in run.findings()]
    return [each for each in seen if each not in ignore]


def by_id(name, answer, parameter="note_id"):
    """A tool that knows the one thing of its example, and gives `answer` for any other."""
    extra = None if name.startswith(("delete", "create", "update")) else READ
    definition = tool(name, "", [parameter], extra, **{parameter: "Which one, e.g. n1."})

    def handler(arguments):
        value = arguments[parameter]
        if value == "n1":
            return "Buy tea."
        return answer(value) if callable(answer) else answer

    return definition, handler


@pytest.mark.parametrize(
    "answer",
    [
        "Error: no such note",
        "❌ Failed to load the note",
        "Error retrieving note: 404",
        "Note not found.",
        "No note found with that id",
        "KeyError: 'x'",
        {"error": "unknown id"},
        {"success": False, "message": "nope"},
        "错误：笔记不存在",
        "未找到该笔记",
    ],
)
async def test_an_error_sent_as_a_success(answer):
    assert "warning error-as-success" in await found(by_id("get_note", answer))


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("search_notes", "No notes found."),
        ("search_notes", []),
        ("list_comments", "No comments found for that note."),
        ("note_exists", "The note does not exist."),
        ("validate_note", {"ok": False}),
        ("delete_note", {"deleted": False}),
        ("delete_note", "Deleted 0 notes."),
        ("create_note", "Created."),
        ("get_note", failed("There is no such note. Call list_notes for the ids.")),
        ("get_note", failed("笔记不存在，请先调用 list_notes。")),
        ("get_note", failed("It is not here; list_notes has the ids.")),
        ("get_note", failed("No such note (have: n1, n2).")),
        ("get_note", failed("No such note\nLook it up in the index")),
        ("get_note", failed("Die Notiz ist nicht in der Liste.")),
    ],
)
async def test_a_fair_answer_about_something_missing_is_left_alone(name, answer):
    assert await found(by_id(name, answer)) == []


@pytest.mark.parametrize(
    "answer",
    [
        "Error handling in Go is explicit.",
        "ERROR: disk full\nINFO: retrying\nINFO: done",
        {"job_id": 4, "status": "error", "error": "Out of memory"},
        {"error": None, "items": ["tea"]},
        "Errors: 0",
        {"job": "watering", "status": "failed", "error": "The valve is stuck"},
    ],
)
async def test_content_that_mentions_an_error_is_no_error(answer):
    assert await found((tool("read_report", extra=READ), lambda _: answer)) == []


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("delete_note", "Deleted."),
        ("update_note", {"ok": True}),
        ("get_note", "null"),
        ("get_note", {}),
    ],
)
async def test_success_on_something_that_does_not_exist(name, answer):
    assert await found(by_id(name, answer)) == ["warning success-on-missing"]


async def test_an_empty_answer_to_free_text_is_only_a_hint():
    assert await found(by_id("get_matches", [], "pattern")) == ["hint success-on-missing"]


async def test_a_name_that_is_only_input_need_not_exist():
    assert await found(by_id("get_greeting", lambda name: f"Hello, {name}", "first_name")) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "warning bare-error"),
        ("Error", "warning bare-error"),
        ("500 Internal Server Error", "warning bare-error"),
        ("Error executing tool get_note: '{}'", "warning bare-error"),
        ("/srv/notes/{}", "warning bare-error"),
        ("操作失败", "warning bare-error"),
        (STACK, "warning traceback-error"),
        ("Error: no\n    at get (/srv/index.js:10:3)", "warning traceback-error"),
        ("Cannot read properties of undefined (reading 'id')", "warning traceback-error"),
        ("The lookup was rejected.", "warning error-without-next-step"),
        ("sqlite3.OperationalError: no such table: notes", "warning traceback-error"),
        ("No note {}, notes run from n1 to n9", "hint error-without-next-step"),
        ("E_4471", "warning bare-error"),
        ("Oops, something broke.", "warning bare-error"),
        ("Note {} not found", "warning error-without-next-step"),
        ("It is not among the notes that use this book.", "warning error-without-next-step"),
        ("That note is not available.", "warning error-without-next-step"),
        ("Note {} not found. Old notes are archived.", "hint error-without-next-step"),
    ],
)
async def test_a_poor_error_gets_one_finding(text, expected):
    assert await found(by_id("get_note", lambda value: failed(text.format(value)))) == [expected]


@pytest.mark.parametrize(
    ("schema", "required"),
    [({}, ["value"]), ({"type": "integer"}, []), ({"enum": ["a", "b"]}, [])],
)
async def test_a_schema_that_is_not_enforced(schema, required):
    pair = tool("list_notes", "", required, READ, value=schema), lambda _: "Tea"
    assert await found(pair, checks=False) == ["warning schema-not-enforced"]
    assert await found(pair) == []


@pytest.mark.parametrize(
    ("words", "expected"), [(24_000, []), (26_000, ["warning result-over-budget"])]
)
async def test_a_result_over_budget(words, expected):
    assert await found((tool("dump", extra=READ), lambda _: " tea" * words)) == expected


async def test_a_read_is_asked_for_the_most_that_it_allows():
    definition = tool("dump", "", [], READ, limit={"type": "integer", "maximum": 30_000})
    pair = definition, lambda given: " tea" * given.get("limit", 10)
    assert "warning result-over-budget" in await found(pair)


@pytest.mark.parametrize(
    ("name", "schema", "known"),
    [("city", {"type": "string", "examples": ["Oslo"]}, "Oslo"), ("oven", {"type": "integer"}, 1)],
)
async def test_a_read_that_looks_up_anything_is_made_to_miss(name, schema, known):
    definition = tool("get_oven", "", [name], READ, **{name: schema})
    pair = definition, lambda given: "Warm" if given[name] == known else failed("Error")
    assert await found(pair) == ["warning bare-error"]


@pytest.mark.parametrize(("data", "wrong"), [({"count": 1}, 0), ({"count": "1"}, 1), (None, 1)])
async def test_a_result_is_held_to_its_output_schema(data, wrong):
    output = {"outputSchema": {"type": "object", "properties": {"count": {"type": "integer"}}}}
    pair = tool("count", extra=READ | output), lambda _: ToolResult.of_text("1", data=data)
    assert await found(pair) == ["error result-breaks-schema"] * wrong


@pytest.mark.parametrize(
    ("more", "expected"), [({}, ["warning low-signal-result"]), ({"name": "Tea"}, [])]
)
async def test_records_need_something_readable(more, expected):
    ids = [str(uuid.uuid5(uuid.NAMESPACE_OID, str(number))) for number in range(3)]
    records = [{"uuid": one, "mime_type": "image/png", **more} for one in ids]
    assert await found((tool("list_images", extra=READ), lambda _: records)) == expected
    lines = "\n".join(" ".join([one, *more.values()]) for one in ids)
    assert await found((tool("list_images", extra=READ), lambda _: lines)) == expected


@pytest.mark.parametrize(
    ("other", "extra", "expected"),
    [
        ("get_project", READ, ["warning answer-changed"]),
        ("switch_project", None, ["warning answer-changed"]),
        ("create_task", None, []),
    ],
)
async def test_a_read_that_depends_on_an_unrelated_call(other, extra, expected, monkeypatch):
    monkeypatch.setattr(running, "SETTLE_SECONDS", 0)
    state = {"title": "home"}
    pairs = [
        (tool("list_tasks", extra=READ), lambda _: f"Tasks of {state['title']}"),
        (
            tool(other, "", ["title"], extra, title="A title."),
            lambda given: str(state.update(given)),
        ),
    ]
    assert await found(*pairs) == expected


async def test_hidden_state_is_found_in_a_later_read_and_after_a_crash(monkeypatch):
    monkeypatch.setattr(running, "SETTLE_SECONDS", 0)
    state = {}
    pairs = [
        (
            tool("get_fault", "", ["size"], READ, size={"enum": [1, 2]}),
            lambda a: 1 / (a["size"] - 2),
        ),
        (tool("get_quay", "", ["side"], READ, side={"enum": ["a", "b"]}), state.update),
        (tool("count_ships", "", ["kind"], READ, kind=""), lambda _: f"Two at {state['side']}"),
    ]
    assert await found(*pairs) == ["error call-crashes", "warning answer-changed"]


async def test_a_read_that_changes_by_itself_is_left_alone():
    ticks = itertools.count()
    pairs = [
        (tool("get_counter", extra=READ), lambda _: next(ticks)),
        (tool("get_time", extra=READ), lambda _: f"10:15:{next(ticks):02}"),
        (tool("get_motto", extra=READ), lambda _: "Tea"),
    ]
    assert await found(*pairs) == []


async def test_a_source_in_this_process_may_hang_or_raise():
    pairs = [
        (tool("wait", extra=READ), lambda _: asyncio.sleep(60)),
        (tool("go", extra=READ), lambda _: 1 / 0),
    ]
    assert await found(*pairs, timeout=0.01) == ["error call-hangs", "error call-crashes"]


async def test_a_toolsets_unhandled_exception_is_found():
    tools = Toolset("sums")
    tools.tool(lambda: 1 / 0, name="average", description="Get the average.", effect="read")
    run = running.Prober(tools, 5)
    await run.follow(plan(await tools.list_tools(), [], Samples()), lambda *_: None)
    assert [finding.rule for finding in run.findings()] == ["traceback-error"]


async def test_a_batch_in_which_everything_failed_is_no_success():
    definition = tool("read_files", "", ["paths"], READ, paths={"type": "array"})
    pair = definition, lambda given: f"{given['paths'][0]}: Error - ENOENT: no such file"
    assert await found(pair) == ["warning error-as-success"]


@pytest.mark.parametrize(
    ("handler", "expected"),
    [
        (lambda given: "40" if "fruit" in given else "80", ["warning unknown-argument-ignored"]),
        (lambda given: "80", ["hint unknown-argument-ignored"]),
        (lambda given: "80" if {*given} <= {"fruit"} else failed("Use only `fruit`."), []),
        (lambda given: f"80. Not used: {[name for name in given if name != 'fruit']}", []),
    ],
)
async def test_a_misspelt_filter_must_not_be_dropped_in_silence(handler, expected):
    pair = tool("count_trees", "", [], READ, fruit={"enum": ["pear", "plum"]}), handler
    assert await found(pair, ignore=()) == expected


async def test_an_impossible_date_must_be_refused():
    definition = tool("list_sales", "", ["day"], READ, day="As YYYY-MM-DD.")

    def strict(given):
        return "Tea" if given["day"] == "2024-01-15" else failed("Use a real day.")

    assert await found((definition, lambda _: "Tea")) == ["warning impossible-value-accepted"]
    assert await found((definition, strict)) == []


@pytest.mark.parametrize(
    ("listed", "parameter", "description"),
    [
        ({"notes": [{"id": "n7", "title": "Tea"}]}, "note_id", ""),
        ([{"id": "n7", "title": "Tea"}], "id", ""),
        ("History:\nCommit: 'n7'\nAuthor: Ana", "revision", "Shows a commit."),
    ],
)
async def test_a_read_is_tried_with_what_another_returned(listed, parameter, description):
    def show(given):
        return " tea" * 30_000 if given[parameter] == "n7" else failed("Call list_notes.")

    pairs = [
        (tool("show_note", description, [parameter], READ, **{parameter: ""}), show),
        (tool("list_users", extra=READ), lambda _: [{"id": "u1", "name": "Ana"}]),
        (tool("list_notes", extra=READ), lambda _: listed),
    ]
    assert await found(*pairs) == ["warning result-over-budget"]


async def test_real_values_reach_no_write_and_no_address_is_followed():
    sent = []
    listed = [
        {"id": "n7", "title": "Tea", "page": "https://notes.invalid/real", "token": "s3cr3t99"}
    ]

    def refuse(given):
        sent.append(given)
        return failed("Call list_notes.")

    await found(
        (tool("list_notes", extra=READ), lambda _: listed),
        (tool("delete_note", "", ["id"], id=""), refuse),
        (tool("get_page", "", ["page", "token"], READ, page="", token=""), refuse),
    )
    assert sent
    assert not any(real in str(sent) for real in ("n7", "/real", "s3cr3t99"))


PAGE = "The refund window is thirty days, and it starts on delivery of each parcel."


@pytest.mark.parametrize(
    ("text", "data", "differs"),
    [
        (PAGE, {"cached": False}, True),
        ("Found it.", {"policy": PAGE}, True),
        ("Total: 5", {"total": 7}, True),
        ('{"total": 5}', {"total": 7}, True),
        (PAGE, {"result": PAGE}, False),
        ("There are 7 in all.", {"total": 7}, False),
        (json.dumps({"policy": "退款" + PAGE}), {"policy": "退款" + PAGE}, False),
    ],
)
async def test_text_and_structured_content_must_agree(text, data, differs):
    pair = tool("get_policy", extra=READ), lambda _: ToolResult.of_text(text, data=data)
    assert await found(pair) == (["warning result-forms-differ"] if differs else [])


async def test_an_errors_data_is_held_to_the_output_schema():
    output = {"outputSchema": {"type": "object", "required": ["count"]}}
    error = ToolResult([{"type": "text", "text": "Try later."}], {"why": "busy"}, is_error=True)
    pair = tool("count", extra=READ | output), lambda _: error
    assert await found(pair) == ["warning result-breaks-schema"]
