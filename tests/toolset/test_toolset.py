import asyncio
import datetime
import enum
import functools
import logging
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, NotRequired, TypedDict

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel, Field, field_validator

from toolhone import ToolError, ToolhoneError, ToolResult, Toolset, ToolSource


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Line(BaseModel):
    title: str = Field(description="What is ordered.", max_length=9)
    size: Size = Size.SMALL

    @field_validator("title")
    @classmethod
    def is_legal(cls, title):
        if title == "ivory":
            raise ValueError("it is not for sale")
        return title


class Node(BaseModel):
    children: list["Node"] = []


class Receipt(TypedDict):
    total: int
    note: NotRequired[str]


@dataclass
class Point:
    x: float


@pytest.fixture
def tools():
    return Toolset("shop")


def shop():
    tools = Toolset("shop")

    @tools.tool(effect="write")
    async def order(
        lines: list[Line],
        speed: Literal["slow", "fast"] = "slow",
        count: Annotated[int, Field(ge=1, le=9)] = 1,
        day: datetime.date | None = None,
    ) -> Receipt:
        """Place an
        order.

        Args:
            speed: How soon
                it comes.
        """
        return {"total": count, "note": repr([lines, day])}

    return tools


def test_the_schema_is_what_a_careful_author_would_write():
    spec = shop().specs[0]
    line = {
        "type": "object",
        "properties": {
            "title": {"type": "string", "description": "What is ordered.", "maxLength": 9},
            "size": {"type": "string", "enum": ["small", "large"], "default": "small"},
        },
        "required": ["title"],
        "additionalProperties": False,
    }
    speed = {"enum": ["slow", "fast"], "default": "slow", "description": "How soon it comes."}
    assert spec.description == "Place an order."
    assert spec.input_schema == {
        "type": "object",
        "properties": {
            "lines": {"type": "array", "items": line},
            "speed": {"type": "string", **speed},
            "count": {"type": "integer", "minimum": 1, "maximum": 9, "default": 1},
            "day": {"type": "string", "format": "date"},
        },
        "required": ["lines"],
        "additionalProperties": False,
    }
    assert spec.output_schema["required"] == ["total"]
    assert isinstance(shop(), ToolSource)


@pytest.mark.parametrize(
    "docstring",
    [
        "Add.\n\nArgs:\n    a: First.\n\nRaises:\n    ToolError: No.\n\nNotes:\n    Slow.",
        "Add.\n\nParameters\n----------\na : int\n    First.\n\nNotes\n-----\nSlow.",
        "Add.\n\n:param a: First.\n:type a: int\n:returns: Slow.",
    ],
)
def test_only_the_parameters_and_exceptions_leave_the_description(tools, docstring):
    def add(a: int, b: Annotated[tuple[int, int], "Second."]): ...

    add.__doc__ = docstring
    tools.tool(add)
    spec = tools.specs[0]
    assert [parameter.description for parameter in spec.parameters()] == ["First.", "Second."]
    assert spec.parameters()[1].schema["items"] == {"type": "integer"}
    assert (spec.description[:4], spec.description[-5:]) == ("Add.", "Slow.")
    assert not any(word in spec.description for word in ("First", "ToolError", "int"))


async def test_the_handler_gets_python_values():
    result = await shop().call("order", {"lines": [{"title": "tea"}], "day": "2031-03-09"})
    assert result.data["note"] == repr([[Line(title="tea")], datetime.date(2031, 3, 9)])


async def test_null_is_taken_only_where_the_annotation_allows_it():
    assert not (await shop().call("order", {"lines": [], "day": None})).is_error
    assert (await shop().call("order", {"lines": [], "count": None})).is_error


async def test_all_problems_are_reported_at_once_with_suggestions():
    arguments = {"lines": [{"size": "larg"}], "sped": 1, "count": 10, "day": "Friday"}
    result = await shop().call("order", arguments)
    assert (result.is_error, result.code) == (True, "INVALID_PARAMS")
    for said in ("`lines[0].title` is required", 'mean "large"?', "mean `speed`?", "at most 9"):
        assert said in result.text
    assert "a valid date" in result.text


async def test_a_models_own_validator_gives_invalid_params():
    result = await shop().call("order", {"lines": [{"title": "ivory"}]})
    assert result.code == "INVALID_PARAMS"
    assert "`lines[0].title`" in result.text


async def test_an_unknown_tool_gets_a_suggestion():
    result = await shop().call("ordr", {})
    assert result.code == "UNKNOWN_TOOL"
    assert "Did you mean `order`?" in result.text


async def test_recursive_models_typed_dicts_and_awkward_names_work(tools):
    @tools.tool
    def walk(tree: Node, bills: list[Receipt] | None = None, schema: str = "", _x: Path = Path()):
        return [len(tree.children), bills, schema]

    arguments = {"tree": {"children": [{}]}, "bills": [{"total": 1}], "schema": "s"}
    assert (await tools.call("walk", arguments)).text == '[1,[{"total":1}],"s"]'
    assert (await tools.call("walk", {"tree": {"children": [3]}})).code == "INVALID_PARAMS"


async def test_methods_partials_and_wrapped_functions_are_tools(tools):
    class Till:
        def add(self, a: int, b: int) -> int:
            """Add."""
            return a + b

    async def double(n: int) -> int:
        return 2 * n

    tools.tool(Till().add)
    tools.tool(functools.partial(Till().add, 10), name="add_ten")
    tools.tool(functools.wraps(double)(lambda **values: double(**values)))
    assert (await tools.call("add", {"a": 1, "b": 2})).data == {"result": 3}
    assert (await tools.call("add_ten", {"b": 2})).text == "12"
    assert (await tools.call("double", {"n": 2})).text == "4"


async def test_a_raw_schema_is_published_as_written_and_enforced(tools):
    schema = {"type": "object", "properties": {"from": {"type": "string"}}, "required": ["from"]}
    tools.tool(lambda **given: given, name="send", description="Send.", schema=schema)
    assert tools.specs[0].input_schema == schema
    assert (await tools.call("send", {"from": "a"})).data == {"from": "a"}
    assert "Did you mean `from`?" in (await tools.call("send", {"form": "a"})).text


def opaque(lock: threading.Event): ...


@pytest.mark.parametrize(
    ("function", "options", "said"),
    [
        (lambda: 1, {"name": "taken"}, "name is taken"),
        (lambda: 1, {"name": "a b"}, "refuse its name"),
        (lambda: 1, {"name": "x", "schema": {"type": "array"}}, "does not describe an object"),
        (lambda: 1, {"name": "x", "schema": {"type": "object", "required": 1}}, "not valid"),
        (lambda: 1, {"name": "x", "schema": {"type": "object", "properties": {"a": {}}}}, "fit"),
        (lambda: 1, {"name": "x", "effect": "delete"}, "no effect"),
        (lambda: 1, {"name": "x", "efect": "read"}, "Did you mean `effect`?"),
        (lambda key: 1, {"name": "x", "retry_safe": "kye"}, "Did you mean `key`?"),
        (lambda *rest: 1, {"name": "x"}, "`rest` cannot be passed by name"),
        (opaque, {}, "Event"),
    ],
)
def test_a_bad_registration_is_refused(tools, function, options, said):
    tools.tool(lambda: 1, name="taken")
    with pytest.raises(ToolhoneError) as refusal:
        tools.tool(function, **options)
    assert said in str(refusal.value)
    assert [spec.name for spec in tools.specs] == ["taken", "read_result"]


def test_a_namespace_and_the_fields_for_when_to_use_it():
    tools = Toolset("shop", namespace="shop")
    tools.tool(lambda: 1, name="buy", description="Buy.", use_when="asked", avoid_when="broke.")
    assert [spec.name for spec in tools.specs] == ["shop_buy", "shop_read_result"]
    assert tools.specs[0].description == "Buy. Use when asked. Do not use when broke."


@pytest.mark.parametrize("effect", ["read", "idempotent", "write", "destructive"])
def test_an_effect_is_published_as_annotations(tools, effect):
    tools.tool(lambda: 1, name="x", effect=effect, long_running=True)
    assert tools.specs[0].effect == effect
    assert tools.specs[0].long_running


async def test_lengths_can_be_counted_in_utf16_units(tools):
    def post(text: Annotated[str, Field(max_length=4)], tag: Literal["😀"] = "😀"): ...

    tools.tool(post, name="points")
    tools.tool(post, name="units", utf16=True)
    assert not (await tools.call("points", {"text": "😀😀😀"})).is_error
    assert not (await tools.call("units", {"text": "😀😀", "tag": "😀"})).is_error
    assert "has 6 UTF-16 units" in (await tools.call("units", {"text": "😀😀😀"})).text


async def test_a_tool_error_carries_all_its_fields(tools):
    @tools.tool
    def buy():
        raise ToolError(
            "Closed.", fix=["Wait.", "Ask."], code="SHUT", cause="Lunch.", retryable=True
        )

    result = await tools.call("buy", {})
    assert (
        result.text
        == "Closed.\nCause: Lunch.\nFix: Wait.\nFix: Ask.\n[SHUT, error, a retry may help]"
    )
    assert (result.is_error, result.code, result.data) == (True, "SHUT", None)
    assert result.meta["toolhone/error"]["retryable"] is True


async def test_a_declared_error_keeps_its_fixes_even_when_a_value_is_forgotten(tools):
    sold_out = tools.error("SOLD_OUT", "No {item}.", fix='Send {"item": "{other}"}.')

    @tools.tool
    def buy():
        raise sold_out(other="tea")

    assert 'Fix: Send {"item": "tea"}.' in (await tools.call("buy", {})).text
    with pytest.raises(ToolhoneError, match="twice"):
        tools.error("SOLD_OUT", "Again.", fix="No.")


@pytest.mark.parametrize("retry_safe", [False, True])
@pytest.mark.parametrize(
    "raised",
    [
        KeyError("password=hunter22"),
        SystemExit(3),
        StopIteration(),
        TimeoutError(),
        asyncio.CancelledError(),
    ],
)
async def test_an_exception_becomes_an_internal_error(tools, caplog, raised, retry_safe):
    @tools.tool(retry_safe=retry_safe)
    def buy():
        raise raised

    with caplog.at_level(logging.ERROR):
        result = await tools.call("buy", {})
    assert result.code == "INTERNAL_ERROR"
    assert "Fix: " in result.text
    assert not any(leak in result.text for leak in ("Traceback", __file__, "hunter22"))
    assert "buy raised" in caplog.text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (None, "Done."),
        ("caf\udce9", "caf?"),
        ({"name": "caf\udce9"}, '{"name":"caf?"}'),
        (Point(float("nan")), '{"x":null}'),
        ([datetime.date(2031, 3, 9), Size.LARGE], '["2031-03-09","large"]'),
        (ToolResult([{"type": "image", "mimeType": "image/png"}]), "[image: image/png]"),
    ],
)
async def test_what_is_returned_becomes_sendable(tools, value, text):
    tools.tool(lambda: value, name="get")
    assert (await tools.call("get", {})).text == text


async def test_a_result_that_breaks_its_schema_is_not_a_success(tools):
    @tools.tool
    def bill() -> Receipt:
        return {"total": "many"}

    assert (await tools.call("bill", {})).code == "INTERNAL_ERROR"


async def test_response_format_chooses_between_the_two_forms(tools):
    tools.tool(lambda: {"id": 1, "etag": "x"}, name="get", concise=lambda row: {"id": row["id"]})
    assert (await tools.call("get", {})).data == {"id": 1}
    assert "etag" in (await tools.call("get", {"response_format": "detailed"})).data


async def test_a_tools_own_response_format_is_left_alone(tools):
    @tools.tool(concise=str.upper)
    def get(response_format: Literal["csv"]):
        return response_format

    assert (await tools.call("get", {"response_format": "csv"})).text == "csv"


async def test_sync_handlers_do_not_block_the_loop_or_each_other(tools):
    everyone = threading.Barrier(20, timeout=20)
    tools.tool(lambda: everyone.wait(), name="meet")
    results = await asyncio.gather(*(tools.call("meet", {}) for _ in range(20)))
    assert sorted(result.data["result"] for result in results) == list(range(20))


async def test_a_cancelled_call_is_cancelled_and_not_an_error_result(tools):
    tools.tool(asyncio.Event().wait, name="wait")
    call = asyncio.create_task(tools.call("wait", {}))
    await asyncio.sleep(0)
    call.cancel()
    with pytest.raises(asyncio.CancelledError):
        await call


def test_a_stuck_handler_times_out_and_does_not_keep_the_process_alive():
    code = """import asyncio, time, toolhone
tools = toolhone.Toolset("t")
tools.tool(lambda: time.sleep(600), name="stuck", timeout=0.05)
print(asyncio.run(tools.call("stuck")).code)"""
    assert subprocess.check_output([sys.executable, "-c", code], timeout=60).strip() == b"TIMEOUT"


def test_pages_cover_a_list_once_and_a_bad_cursor_is_refused():
    seen, page = [], {"next_cursor": None}
    while "next_cursor" in page:
        page = Toolset.page(range(45), page["next_cursor"], 20)
        seen += page["items"]
    assert seen == list(range(45))
    with pytest.raises(ToolError, match="cursor"):
        Toolset.page(range(45), "c99")


ANY_TEXT = st.text(st.characters(exclude_categories=()), max_size=8)
NAMES = st.sampled_from(["lines", "speed", "count", "day", "title", "handle", "offset"]) | ANY_TEXT
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.binary() | ANY_TEXT,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(NAMES | st.integers(), inner, max_size=3)
    ),
    max_leaves=8,
)
NEARLY_RIGHT = st.fixed_dictionaries(
    {"lines": st.lists(st.fixed_dictionaries({"title": VALUES}), max_size=1)},
    optional={"count": st.integers() | st.floats(), "day": st.dates().map(str) | VALUES},
)
SHOP = shop()


@given(st.sampled_from(["order", "order", "read_result"]) | ANY_TEXT, VALUES | NEARLY_RIGHT)
def test_any_arguments_give_a_result_or_a_contract_error(name, arguments):
    result = asyncio.run(SHOP.call(name, arguments))
    assert result.code in (None, "INVALID_PARAMS", "UNKNOWN_TOOL", "UNKNOWN_HANDLE")
    assert result.is_error == ("Fix: " in result.text.encode().decode())


async def test_arguments_nested_past_the_limit_are_refused():
    deep = functools.reduce(lambda inner, _: [inner], range(5000), [])
    assert (await shop().call("order", {"lines": deep})).code == "INVALID_PARAMS"
