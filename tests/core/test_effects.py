import pytest

from tests.support import tool
from toolhone import ToolSpec
from toolhone.core.effects import only_reads, worded_effect
from toolhone.core.error_text import reads_as_error


@pytest.mark.parametrize(
    ("name", "description", "effect"),
    [
        ("get_note", "", "read"),
        ("notes_delete", "", "destroy"),
        ("post_search", "Searches posts.", "read"),
        ("git_commit_log", "Shows the history.", "read"),
        ("tidy", "Permanently deletes old notes.", "destroy"),
        ("op1", "按关键词搜索笔记", "read"),
        ("return_order", "Return an order.", None),
        ("weather", "The forecast.", None),
        ("search_and_replace", "Search for text and replace it.", "write"),
        ("get_start_and_stop_times", "", "read"),
    ],
)
def test_what_a_tool_says_that_it_does(name, description, effect):
    assert worded_effect(ToolSpec(tool(name, description))) == effect


def test_only_a_mark_that_the_words_bear_out_is_permission():
    read = {"annotations": {"readOnlyHint": True}}
    tools = [tool("get_note", extra=read), tool("delete_note", extra=read), tool("get_note")]
    assert [only_reads(ToolSpec(each)) for each in tools] == [True, False, False]


@pytest.mark.parametrize(
    ("text", "is_error"),
    [
        ("Error - ENOENT: no such file", True),
        ("ValueError: no", True),
        ('{"ok": false}', True),
        ("查询失败：超时", True),
        ("No error: all is well", False),
        ("Error handling in Go is explicit.", False),
        ('{"error": null, "items": []}', False),
        ("{not json", False),
    ],
)
def test_a_text_reads_as_an_error(text, is_error):
    assert reads_as_error(text) is is_error
