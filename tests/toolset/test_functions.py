"""Functions as people write them."""

from __future__ import annotations

import array
import datetime
import functools
import io
from typing import TYPE_CHECKING, Annotated

import pytest
from pydantic import BaseModel, Field

from toolhone import ToolhoneError, Toolset

if TYPE_CHECKING:
    from decimal import Decimal

COUNT = {"type": "object", "properties": {"count": {"type": "integer"}}}


@pytest.fixture
def tools():
    return Toolset("shop")


async def test_annotations_may_name_a_local_model_and_a_result_only_a_checker_sees(tools):
    class Order(BaseModel, strict=True):
        due: datetime.date

    @tools.tool
    def year(order: Order) -> Decimal:
        return order.due.year

    assert (await tools.call("year", {"order": {"due": "2031-03-09"}})).text == "2031"


async def test_what_a_partial_binds_is_neither_shown_nor_settable(tools):
    def look(item: str, db: io.StringIO, key: str):
        return item + db.getvalue() + key

    tools.tool(functools.partial(look, db=io.StringIO("-"), key="s3cret"), name="look")
    assert list(tools.specs[0].input_schema["properties"]) == ["item"]
    assert (await tools.call("look", {"item": "a"})).text == "a-s3cret"
    assert (await tools.call("look", {"item": "a", "key": "b"})).code == "INVALID_PARAMS"


async def test_a_method_needs_its_object(tools):
    class Shop:
        def price(self, item: str):
            return 3

    for wrong in (Shop, Shop.price):
        with pytest.raises(ToolhoneError, match="Make the object first"):
            tools.tool(wrong)
    tools.tool(Shop().price)
    assert (await tools.call("price", {"item": "tea"})).text == "3"


async def test_a_pattern_may_look_around_and_a_broken_one_is_refused(tools):
    @tools.tool
    def check(word: Annotated[str, Field(pattern=r"^(?=.*\d).+$")]):
        return word

    def broken(word: Annotated[str, Field(pattern="(")]): ...

    assert [(await tools.call("check", {"word": w})).is_error for w in ("a1", "a")] == [False, True]
    with pytest.raises(ToolhoneError, match="was not added"):
        tools.tool(broken)


async def test_a_default_of_none_allows_null(tools):
    @tools.tool
    def count(most: int = None):  # noqa: RUF013
        return repr(most)

    assert tools.specs[0].input_schema["properties"] == {"most": {"type": "integer"}}
    assert (await tools.call("count", {"most": None})).text == "None"


def test_parameters_that_cannot_be_parsed_stay_in_the_description(tools):
    @tools.tool
    def price(item: str):
        """Price an item.

        Args:
            item - what to price
        """

    assert "item - what to price" in tools.specs[0].description


async def test_a_raw_schema_and_its_function_cannot_disagree_at_a_call(tools):
    with pytest.raises(ToolhoneError, match="with a default"):
        tools.tool(lambda count: count, name="take", schema=COUNT)
    tools.tool(lambda count=1: count, name="take", schema=COUNT)
    assert tools.specs[0].input_schema == COUNT
    assert "Did you mean `count`" in (await tools.call("take", {"cuont": 2})).text


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (datetime.date(2031, 3, 9), "2031-03-09"),
        ({"a": array.array("i", [1])}, '{"a":[1]}'),
        (object(), "`give` ran, but its result cannot be written as JSON."),
        (b"\xff", "`give` ran, but its result cannot be written as JSON."),
    ],
)
async def test_odd_results(tools, value, text):
    tools.tool(lambda: value, name="give")
    assert (await tools.call("give")).text.splitlines()[0] == text


async def test_none_from_a_look_up_does_not_read_as_success(tools):
    @tools.tool
    def find() -> dict | None: ...

    @tools.tool
    def save() -> None: ...

    tools.tool(lambda: None, name="peek", effect="read")
    said = [(await tools.call(name)).text for name in ("find", "peek", "save")]
    assert said == ["No result.", "No result.", "Done."]
