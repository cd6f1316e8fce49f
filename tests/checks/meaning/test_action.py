import pytest

from tests.support import tool
from toolhone.checks.meaning.action import action_of
from toolhone.core.tools import ToolSpec


@pytest.mark.parametrize(
    ("name", "description", "verb", "effect", "thing"),
    [
        ("removeMember", "", "delete", "destroy", ("user",)),
        ("order_status", "Get the status of an order.", "get", "read", ("order", "status")),
        ("label_write", "Create or change a label.", "write", "write", ("tag",)),
        ("file_ticket", "Open a bug ticket.", "create", "write", ("ticket",)),
        ("run_query", "Run a SQL query.", "run", None, ("query",)),
        ("notes", "按關鍵字搜尋筆記。", "search", "read", ("note",)),
        ("frobnicate", "Frobnicates.", None, None, ("frobnic",)),
    ],
)
def test_the_action_is_read_from_the_name_and_the_description(
    name, description, verb, effect, thing
):
    action = action_of(ToolSpec(tool(name, description)))
    assert (action.verb and action.verb.name, action.effect, action.object) == (verb, effect, thing)
