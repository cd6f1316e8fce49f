import pytest

from tests.support import tool
from tests.toolset.fakes import Echo, read_whole
from toolhone import ToolResult
from toolhone.toolset.guarded import Guarded
from toolhone.toolset.search import Searchable


@pytest.fixture
def source():
    return Echo(
        tool("createIssue", "Open a ticket in a repository.", ["title"], title="Its title."),
        tool("list_branches", "List the branches of a repository."),
        tool("tianqi", "查询城市的天气预报"),
        tool("pr_read", "Read a pull request.", method={"enum": ["diff", "reviews"]}),
        tool("book_flight", "Reserve a seat on an aeroplane."),
        tool("get", "Fetch it."),
    )


async def found(tools, query, **more):
    result = await tools.call("search_tools", {"query": query, **more})
    return [entry["name"] for entry in result.data["tools"]]


async def test_the_list_is_two_tools_and_the_reader_of_cut_results(source):
    listed = await Searchable(Guarded(source)).list_tools()
    assert [spec.name for spec in listed] == ["search_tools", "call_tool", "read_result"]
    assert [spec.effect for spec in listed[:2]] == ["read", "destructive"]
    assert "6 tools" in listed[0].description


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("creating issues", "createIssue"),
        ("which branch is there?", "list_branches"),
        ("北京天气怎么样", "tianqi"),
        ("show the diff", "pr_read"),
        ("get", "get"),
    ],
)
async def test_stems_cjk_enum_values_and_names_find_a_tool(source, query, first):
    assert await found(Searchable(source), query, limit=1) == [first]


async def test_no_match_says_what_to_try(source):
    result = await Searchable(source).call("search_tools", {"query": "zebra"})
    assert result.data["tools"] == []
    assert "branches" in result.data["next_step"]


async def test_a_found_tool_comes_with_its_schema_and_can_be_called(source):
    tools = Searchable(Guarded(source))
    (entry,) = (await tools.call("search_tools", {"query": "ticket"})).data["tools"]
    assert entry["inputSchema"] == source.specs[0].input_schema
    assert (await tools.call("call_tool", {"name": "createIssue"})).code == "INVALID_PARAMS"
    await tools.call("call_tool", {"name": "createIssue", "arguments": {"title": "a"}})
    await tools.call("createIssue", {"title": "b"})
    assert source.calls == [("createIssue", {"title": "a"}), ("createIssue", {"title": "b"})]


async def test_an_unknown_name_points_back_to_the_search(source):
    result = await Searchable(source).call("call_tool", {"name": "create_issue"})
    assert "Did you mean `createIssue`?" in result.text
    assert "search_tools" in result.text


async def test_a_cut_result_can_be_read_whole_behind_a_search(source):
    source.answer = ToolResult.of_text("word " * 3000)
    tools = Searchable(Guarded(source, max_tokens=600))
    pages = await read_whole(tools, await tools.call("call_tool", {"name": "get"}))
    assert "".join(page.content[0]["text"] for page in pages) == "word " * 3000


@pytest.mark.needs("the embeddings extra and its model")
async def test_embeddings_find_a_tool_that_shares_no_word(source):
    assert await found(Searchable(source), "travel to Paris by air") == []
    assert (await found(Searchable(source, "embeddings"), "travel to Paris by air"))[
        0
    ] == "book_flight"
