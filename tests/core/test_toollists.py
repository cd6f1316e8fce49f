import json

import pytest

from toolhone.core.documents import parse_documents
from toolhone.core.toollists import tools_in

SCHEMA = {"type": "object", "properties": {"city": {"type": "string"}}}
HEAD = {"name": "get_weather", "description": "Return the weather."}
MCP = {**HEAD, "inputSchema": SCHEMA}
OPENAI = {**HEAD, "parameters": SCHEMA}
GEMINI = {**HEAD, "parameters": {"type": "OBJECT", "properties": {"city": {"type": "STRING"}}}}
BEDROCK = {"toolSpec": {**HEAD, "inputSchema": {"json": SCHEMA}}}


def read(data, **options):
    documents = parse_documents(json.dumps(data, indent=1), "file")
    return [tool for document in documents for tool in tools_in(document, **options)]


@pytest.mark.parametrize(
    ("shape", "data"),
    [
        ("mcp", MCP),
        ("mcp", [MCP]),
        ("mcp", {"tools": [MCP], "nextCursor": "2"}),
        ("mcp", {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}}),
        ("openai", {"model": "m", "tools": [{"type": "function", "function": OPENAI}]}),
        ("openai", {"tools": [{"type": "web_search"}, {"type": "function", **OPENAI}]}),
        (
            "openai",
            {
                "tools": [
                    {"type": "namespace", "name": "sky", "tools": [{"type": "function", **OPENAI}]}
                ]
            },
        ),
        ("openai", {"functions": [OPENAI]}),
        (
            "anthropic",
            {
                "tools": [
                    {"type": "bash_20250124", "name": "bash"},
                    {**HEAD, "input_schema": SCHEMA},
                ]
            },
        ),
        ("anthropic", [{"type": "custom", **HEAD, "input_schema": SCHEMA}]),
        ("gemini", {"tools": [{"googleSearch": {}}, {"functionDeclarations": [GEMINI]}]}),
        ("gemini", {"tools": {"function_declarations": [GEMINI]}}),
        (
            "gemini",
            {
                "config": {
                    "tools": [
                        {"function_declarations": [{**HEAD, "parameters_json_schema": SCHEMA}]}
                    ]
                }
            },
        ),
        ("bedrock", {"toolConfig": {"tools": [BEDROCK, {"cachePoint": {"type": "default"}}]}}),
    ],
)
def test_every_shape_gives_the_same_tool_and_the_line_of_its_parameter(shape, data):
    (tool,) = read(data)
    assert (tool.origin.shape, tool.definition) == (shape, MCP)
    line = tool.locate(tool.parameters()[0].pointer).line
    assert '"city"' in json.dumps(data, indent=1).splitlines()[line - 1]


def test_malformed_entries_are_kept_as_written():
    entries = [{"name": 7}, {"name": "a", "inputSchema": "text"}, {"description": "No name."}]
    assert [tool.definition for tool in read({"tools": entries})] == entries


def test_a_file_that_nobody_named_counts_only_with_a_schema():
    data = {"tools": [{"name": "hammer", "description": "Drives nails."}]}
    assert (len(read(data)), read(data, sure=False)) == (1, [])


def test_parameters_follow_references_and_stop_at_cycles():
    node = {"properties": {"next": {"anyOf": [{"$ref": "#/$defs/Node"}, {"type": "null"}]}}}
    schema = {"properties": {"all": {"items": {"$ref": "#/$defs/Node"}}}, "$defs": {"Node": node}}
    (tool,) = read({"name": "a", "inputSchema": schema})
    assert [parameter.path for parameter in tool.parameters(nested=True)] == ["all", "all[].next"]


def test_the_broken_entries_of_a_bare_list_are_kept_for_the_rules():
    assert [tool.name for tool in read([MCP, {"name": "b", "schema": {}}, None])] == [
        "get_weather",
        "b",
        "",
    ]
