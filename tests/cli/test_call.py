import pytest

from tests.mcp.servers import SHOP
from tests.support import invoke, invoke_json
from toolhone import ToolResult
from toolhone.report.call import call_text


def test_the_answer_is_shown_with_its_token_count():
    done = invoke("call", SHOP, "get_price", "item=tea")
    assert (done.returncode, done.stdout) == (0, "3.50\n\nok: 3 tokens (o200k)\n")


def test_an_error_result_exits_1():
    status, document = invoke_json("call", SHOP, "get_price", "item=rice")
    assert (status, document["is_error"]) == (1, True)
    assert "Ask for tea instead." in document["text"]


def test_the_schema_decides_what_is_text():
    _, document = invoke_json("call", SHOP, "add_to_basket", "code=123", "count=2")
    assert document["data"]["basket"] == ["123", "123"]
    _, document = invoke_json("call", SHOP, "add_to_basket", "code:=123")
    assert "must be a string" in document["text"]


def test_a_servers_text_cannot_steer_the_terminal():
    assert call_text(ToolResult.of_text("\x1b[2J")).startswith("\\x1b[2J")


@pytest.mark.parametrize(
    ("words", "code"),
    [
        (["get_prize"], "UNKNOWN_TOOL"),
        (["get_price", "tea"], "USAGE"),
        (["get_price", "--header=A: b"], "USAGE"),
        (["get_price", "item:=tea"], "USAGE"),
    ],
)
def test_a_slip_exits_2(words, code):
    status, document = invoke_json("call", SHOP, *words)
    assert (status, document["error"]["code"]) == (2, code)
