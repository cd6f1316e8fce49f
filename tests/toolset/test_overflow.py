import asyncio
import base64
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.toolset.fakes import read_whole
from toolhone import ToolError, ToolResult, Toolset
from toolhone.core.tokens import count_tokens
from toolhone.core.tools import compact_json
from toolhone.core.validation import Validator
from toolhone.toolset import expiring, overflow

LONG = "".join(f"line {number}\n" for number in range(2000))


def answering(value, max_tokens=600, **options):
    tools = Toolset("t", max_tokens=max_tokens)
    tools.tool(lambda: value, name="get", effect="read", **options)
    return tools


def joined(pages):
    return "".join(page.content[0]["text"] for page in pages)


@given(st.text(min_size=1, max_size=40), st.integers(1, 600), st.integers(500, 2000))
def test_the_pages_of_a_cut_result_fit_and_join_to_the_original(piece, times, budget):
    async def read():
        tools = answering(piece * times, budget)
        return await read_whole(tools, await tools.call("get"))

    pages = asyncio.run(read())
    assert joined(pages) == piece * times
    assert all(count_tokens(page.text) <= budget and not page.is_error for page in pages)


JSON = st.recursive(
    st.integers(0, 99) | st.text(max_size=9).map(lambda text: text * 90),
    lambda inner: (
        st.lists(inner, max_size=3).map(lambda items: items * 6)
        | st.dictionaries(st.text(max_size=4), inner, max_size=3)
    ),
    max_leaves=5,
)


@given(JSON)
def test_cut_data_fits_and_its_pages_join_to_the_original(value):
    async def read():
        tools = answering({"value": value})
        return await read_whole(tools, await tools.call("get"))

    pages = asyncio.run(read())
    assert json.loads(joined(pages)) == {"value": value}
    assert count_tokens(compact_json(pages[0].data)) <= 600


async def test_the_default_budget_is_25000_tokens_and_the_notice_says_what_to_do():
    tools = Toolset("t")
    tools.tool(lambda times: LONG * times, name="get")
    assert (await tools.call("get", {"times": 2})).text == LONG * 2
    cut = await tools.call("get", {"times": 10})
    assert 20_000 < count_tokens(cut.text) <= 25_000
    for said in (f"{len(LONG) * 10:,} characters", "Narrow the request", "read_result", "offset"):
        assert said in cut.content[1]["text"]


def closed(**properties):
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


@pytest.mark.parametrize(
    ("value", "schema"),
    [
        ({"content": LONG}, closed(content={"type": "string"})),
        ({str(key): key for key in range(900)}, {"type": "object"}),
    ],
)
async def test_cut_data_stays_valid_against_the_output_schema(value, schema):
    result = await answering(value, 1000, output_schema=schema).call("get")
    assert not result.is_error
    assert Validator(schema).accepts(result.data)
    assert count_tokens(result.text + compact_json(result.data)) <= 1000


async def test_a_client_that_shows_only_the_data_still_learns_the_handle():
    for schema in ({"type": "object"}, closed(content={"type": "string"})):
        result = await answering({"content": LONG}, 1000, output_schema=schema).call("get")
        assert result.meta["toolhone/rest"]["handle"] in compact_json(result.data)


async def test_a_tools_own_key_is_not_overwritten_by_the_notice():
    result = await answering({"truncated": False, "content": LONG}, 1000).call("get")
    assert result.data["truncated"] is False


@pytest.mark.parametrize("rows", [{"minItems": 900}, {"type": "array"}])
async def test_data_that_cannot_say_it_is_cut_is_an_error_that_can_still_be_read(rows):
    value = {"rows": list(range(900))}
    tools = answering(value, output_schema=closed(rows=rows))
    pages = await read_whole(tools, await tools.call("get"))
    assert (pages[0].code, pages[0].data) == ("RESULT_TOO_LARGE", None)
    assert json.loads(joined(pages)) == value


async def test_large_data_behind_a_short_text_can_be_read_whole():
    tools = answering(ToolResult.of_text("2,000 lines.", data={"content": LONG}))
    first = await tools.call("get")
    pages = await read_whole(tools, first)
    assert first.text.startswith("2,000 lines.")
    assert json.loads(joined(pages[1:])) == {"content": LONG}


async def test_images_survive_a_cut():
    image = {"type": "image", "data": "AAAA" * 9000, "mimeType": "image/png"}
    result = await answering(ToolResult([{"type": "text", "text": LONG}, image])).call("get")
    assert result.content[-1] == image


NOISE = random.Random(0).randbytes(30_000)


@pytest.mark.parametrize(
    "picture",
    [
        base64.b64encode(NOISE).decode(),
        base64.encodebytes(NOISE).decode(),
        "data:image/png;base64," + "AAAA" * 9000,
        {"mimeType": "image/png", "data": "AAAA" * 9000},
    ],
    ids=["plain", "lines", "uri", "labelled"],
)
async def test_binary_data_is_neither_counted_nor_cut(picture):
    alone = await answering({"picture": picture}).call("get")
    assert alone.data == json.loads(alone.text) == {"picture": picture}
    beside = await answering({"log": LONG, "picture": picture}).call("get")
    assert (beside.data["picture"], "_truncated" in beside.data) == (picture, True)


@pytest.mark.parametrize("before", ["", "The file: "])
async def test_base64_in_text_comes_whole_and_only_when_asked_for(before):
    picture = base64.b64encode(NOISE + b"x").decode()
    tools = answering(f"{before}{picture} {LONG}")
    pages = await read_whole(tools, await tools.call("get"))
    assert [page.content[0]["text"] for page in pages[:2]] == [before, picture]
    assert joined(pages) == f"{before}{picture} {LONG}"


async def test_small_data_beside_a_cut_text_stays_as_it_is():
    result = await answering(ToolResult.of_text(LONG, data={"lines": 2000})).call("get")
    assert (result.data, "Truncated" in result.text) == ({"lines": 2000}, True)


async def test_a_long_error_keeps_its_fixes():
    tools = Toolset("t", max_tokens=600)

    @tools.tool
    def build():
        raise ToolError(LONG, fix="Mend line 7.", code="BROKEN")

    result = await tools.call("build")
    assert (result.code, count_tokens(result.text) <= 600) == ("BROKEN", True)
    assert "Fix: Mend line 7." in result.text


async def test_a_tool_can_opt_out_and_then_no_reader_is_listed():
    tools = answering(LONG, bounded=False)
    assert (await tools.call("get")).text == LONG
    assert [spec.name for spec in tools.specs] == ["get"]


async def test_a_tool_named_read_result_keeps_its_name():
    tools = answering(LONG)
    tools.tool(lambda: "mine", name="read_result")
    assert (await tools.call("read_result")).text == "mine"
    assert joined(await read_whole(tools, await tools.call("get"), "read_result_rest")) == LONG


async def test_a_handle_expires_and_an_offset_past_the_end_is_refused(monkeypatch):
    tools = answering(LONG)
    handle = (await tools.call("get")).meta["toolhone/rest"]["handle"]
    assert (await tools.call("read_result", {"handle": handle, "offset": 10**9})).is_error
    later = expiring.monotonic() + overflow.KEPT_MINUTES * 60 + 1
    monkeypatch.setattr(expiring, "monotonic", lambda: later)
    assert (await tools.call("read_result", {"handle": handle})).code == "UNKNOWN_HANDLE"


async def test_the_store_is_capped_and_says_when_it_could_not_keep_everything(monkeypatch):
    monkeypatch.setattr(overflow, "KEPT_CHARACTERS", 10_000)
    tools = Toolset("t", max_tokens=600)
    tools.tool(lambda start: start + LONG, name="get")
    old, new = [await tools.call("get", {"start": start}) for start in "ab"]
    assert (await read_whole(tools, old))[-1].code == "UNKNOWN_HANDLE"
    assert "Only the first 10,000" in (await read_whole(tools, new))[-1].text
