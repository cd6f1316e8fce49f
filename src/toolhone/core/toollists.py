"""Find tool definitions in a document, whichever provider's shape they have."""

import copy
from collections.abc import Iterator
from typing import Any

from toolhone.core.documents import Document, Pointer
from toolhone.core.parameters import subschemas
from toolhone.core.tools import Origin, Shape, ToolSpec

# Keys that lead from a request, a reply or a saved file to its tools.
_LISTS: dict[str, Shape | None] = {
    "tools": None,
    "functions": "openai",
    "functionDeclarations": "gemini",
    "function_declarations": "gemini",
}
_WRAPPERS = (
    "result", "toolConfig", "tool_config", "config", "body", "params", "request", "data", "tools",
)  # fmt: skip
_SCHEMA_KEYS: dict[str, Shape] = {
    "inputSchema": "mcp",
    "input_schema": "anthropic",
    "parametersJsonSchema": "gemini",
    "parameters_json_schema": "gemini",
    "parameters": "openai",
}
_BUILT_IN_KEYS = frozenset({
    "cachepoint", "systemtool", "googlesearch", "googlesearchretrieval", "codeexecution",
    "urlcontext", "computeruse", "filesearch", "googlemaps", "retrieval", "enterprisewebsearch",
    "mcpservers",
})  # fmt: skip
_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


def tools_in(document: Document, *, sure: bool = True) -> list[ToolSpec]:
    """The tools that `document` defines, malformed ones included.

    `sure=False` is for a file that nobody named: many files have a `tools` key or a `name`, so it
    counts only if something in it has a JSON Schema for its input.
    """
    tools = list(_search(document, document.data, (), "mcp"))
    return tools if sure or any(map(_has_schema, tools)) else []


def _has_schema(tool: ToolSpec) -> bool:
    schema = tool.input_schema
    return bool(tool.name) and (
        schema.get("type") == "object" or isinstance(schema.get("properties"), dict)
    )


def _search(
    document: Document, node: Any, at: Pointer, shape: Shape, listed: bool = False
) -> Iterator[ToolSpec]:
    """What is `listed` among tools counts as one, however broken it is."""
    if isinstance(node, list):
        listed = listed or any(isinstance(e, dict) and _looks_like_tool(e) for e in node)
        for index, entry in enumerate(node):
            yield from _search(document, entry, (*at, index), shape, listed)
    elif not isinstance(node, dict):
        if listed:
            yield _spec(document, {}, at, shape, node)
    elif isinstance(node.get("toolSpec"), dict):
        yield _spec(document, node["toolSpec"], (*at, "toolSpec"), "bedrock", node)
    elif isinstance(node.get("function"), dict):
        yield _spec(document, node["function"], (*at, "function"), "openai", node)
    elif keys := _containers(node):
        for key in keys:
            is_list = isinstance(node[key], list)
            yield from _search(document, node[key], (*at, key), _LISTS.get(key) or shape, is_list)
    elif not _is_built_in(node) and (listed or _looks_like_tool(node)):
        yield _spec(document, node, at, "openai" if node.get("type") == "function" else shape, node)


def _containers(node: dict[str, Any]) -> list[str]:
    if "name" in node and any(key in node for key in _SCHEMA_KEYS):
        return []
    lists = [key for key in _LISTS if isinstance(node.get(key), list)]
    return lists or [key for key in _WRAPPERS if isinstance(node.get(key), dict)]


def _looks_like_tool(node: dict[str, Any]) -> bool:
    if any(key in node for key in _SCHEMA_KEYS):
        return "name" in node or "description" in node
    known = {"name", "description", "title", "annotations", "type", "strict"}
    return {"name", "description"} <= node.keys() <= known


def _is_built_in(node: dict[str, Any]) -> bool:
    """The provider runs these, or they take free text. Neither has a schema to audit."""
    if any(key in node for key in _SCHEMA_KEYS) and "name" in node:
        return False
    if isinstance(node.get("type"), str):
        return bool(node["type"] != "function")
    return any(key.replace("_", "").lower() in _BUILT_IN_KEYS for key in node)


def _spec(
    document: Document, body: dict[str, Any], at: Pointer, shape: Shape, entry: Any
) -> ToolSpec:
    key = next((key for key in _SCHEMA_KEYS if body.get(key) is not None), None)
    schema, schema_at, shape = _schema_in(body, key, shape) if key else (None, (), shape)
    definition = body
    if shape != "mcp":
        definition = {name: value for name, value in body.items() if name not in (key, "type")}
        if key is None and shape in ("openai", "gemini"):
            schema = {"type": "object", "properties": {}}  # they let a function take nothing
        if schema is not None:
            definition["inputSchema"] = schema

    def line(pointer: Pointer) -> int:
        if pointer[:1] == ("inputSchema",):
            pointer = (*schema_at, *pointer[1:]) if schema_at else ()
        return document.line((*at, *(pointer or ("name",))))

    return ToolSpec(definition, Origin(document.name, shape, entry, line))


def _schema_in(body: dict[str, Any], key: str, shape: Shape) -> tuple[Any, Pointer, Shape]:
    """The input schema under `key`, where it stands, and the shape that it shows."""
    schema, shape = body[key], _SCHEMA_KEYS[key] if shape == "mcp" else shape
    written = schema if isinstance(schema, dict) else {}
    if shape == "bedrock" and "json" in written:
        return written["json"], (key, "json"), shape
    if key == "parameters" and (shape == "gemini" or written.get("type") == "OBJECT"):
        return _from_gemini(schema), (key,), "gemini"
    return schema, (key,), shape


def _from_gemini(schema: Any) -> Any:
    """Gemini's own dialect as JSON Schema. The entry as written stays in the origin."""
    schema = copy.deepcopy(schema)
    for _, node in subschemas(schema):
        for key in [key for key in node if "_" in key.strip("_")]:
            first, *rest = key.split("_")
            node[first + "".join(map(str.capitalize, rest))] = node.pop(key)
        if isinstance(node.get("type"), str):
            node["type"] = node["type"].lower()
        for key in _COUNTS:  # protobuf writes 64-bit integers as strings
            if isinstance(node.get(key), str) and node[key].isdecimal() and len(node[key]) < 20:
                node[key] = int(node[key])
    return schema
