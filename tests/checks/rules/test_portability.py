import pytest

import toolhone
from tests.support import invoke, invoke_json, tool
from toolhone.checks.engine import refusals
from toolhone.checks.targets import LIMITS
from toolhone.core.tools import ToolSpec

CLOSED = {"type": "object", "additionalProperties": False}
TEXT = {"type": "string"}


def found(definitions, *targets):
    findings = toolhone.check(definitions, select=["portability"], targets=targets).findings
    return [(f.rule, f.severity) for f in findings], " ".join(f.message for f in findings)


def with_schema(**schema):
    return {"name": "t", "inputSchema": {"type": "object", **schema}}


def openai_strict(**schema):
    return {"type": "function", "name": "t", "strict": True, "parameters": CLOSED | schema}


def anthropic(schema=None, **fields):
    return {"name": "t", "input_schema": CLOSED | (schema or {}), **fields}


DRAFT_7 = {"$schema": "http://json-schema.org/draft-07/schema#"}
GEMINI = {"name": "t", "parameters": {"type": "OBJECT", "additionalProperties": False}}


@pytest.mark.parametrize(
    ("rule", "definitions", "target", "refuser", "other"),
    [
        ("name-refused", [tool("files.read")], "openai", "OpenAI, Anthropic and Bedrock", "gemini"),
        ("name-refused", [tool("a" * 65)], "bedrock", "has 65 characters", "anthropic"),
        ("name-refused", [tool("3d_print")], "gemini", 'starts with "3"', "openai"),
        (
            "parameter-name-refused",
            [tool("t", **{"f[a]": TEXT})],
            "anthropic",
            "Anthropic",
            "openai",
        ),
        (
            "array-without-items",
            [tool("t", a={"type": ["array", "null"]})],
            "vscode",
            "VS Code",
            "anthropic",
        ),
        (
            "root-combinator",
            [with_schema(oneOf=[{}])],
            "anthropic",
            "OpenAI and Anthropic",
            "gemini",
        ),
        ("required-undefined", [tool("t", required=["gone"])], "gemini", "Gemini", "openai"),
        (
            "old-dialect-refused",
            [with_schema(properties={"a": {"items": [{}]}}, **DRAFT_7)],
            "anthropic",
            "Anthropic",
            "openai",
        ),
        ("object-without-properties", [with_schema()], "openai", "`properties`", "gemini"),
        ("pattern-refused", [tool("t", a={"pattern": "^(?!-)"})], "openai", "`a`", "gemini"),
        (
            "strict-mode-refused",
            [openai_strict(properties={"a": {"oneOf": [TEXT]}}, required=["a"])],
            "openai",
            "`oneOf`",
            "vscode",
        ),
        ("gemini-subset", [GEMINI], "gemini", "`additionalProperties`", "openai"),
        (
            "strict-mode-refused",
            [openai_strict(properties={"a": TEXT})],
            "openai",
            "not required",
            "vscode",
        ),
        (
            "strict-mode-refused",
            [openai_strict(additionalProperties=True, properties={})],
            "openai",
            "allows other",
            "vscode",
        ),
        (
            "strict-mode-refused",
            [anthropic({"properties": {"a": {"maximum": 3}}}, strict=True)],
            "anthropic",
            "`maximum`",
            "vscode",
        ),
        (
            "strict-mode-refused",
            [anthropic({"properties": {"a": {"$ref": "#"}}}, strict=True)],
            "anthropic",
            "recursive",
            "vscode",
        ),
        (
            "field-refused",
            [anthropic(input_examples=[{"a": 1}])],
            "anthropic",
            "an example",
            "openai",
        ),
        ("request-refused", [tool(f"t{n}") for n in range(129)], "openai", "129 tools", "gemini"),
        (
            "request-refused",
            [anthropic(strict=True, name=f"t{n}") for n in range(21)],
            "anthropic",
            "21 strict",
            "vscode",
        ),
    ],
)
def test_a_refusal_names_who_refuses_and_is_an_error_only_for_that_target(
    rule, definitions, target, refuser, other
):
    rules, messages = found(definitions)
    assert rules == [(rule, "warning")]
    assert refuser in messages
    assert (rule, "error") in found(definitions, target)[0]
    assert (rule, "error") not in found(definitions, other)[0]


@pytest.mark.parametrize(
    "definition",
    [
        with_schema(properties={}, additionalProperties=False, **DRAFT_7),
        tool("t", a={"type": "string", "pattern": r"^(?:a|b)\(?=$"}),
        with_schema(properties={"a": {"properties": {"b": TEXT}, "anyOf": [{"required": ["b"]}]}}),
        openai_strict(properties={"a": {"type": ["string", "null"]}}, required=["a"]),
        {"name": "t", "parametersJsonSchema": CLOSED},
    ],
)
def test_what_every_provider_takes_is_left_alone(definition):
    assert found([definition])[0] == []


def test_rules_of_one_provider_wait_for_its_target():
    assert found([with_schema(properties={}, additionalProperties=False)], "gemini")[0] == [
        ("gemini-subset", "error")
    ]
    assert found([tool("t")], "bedrock")[0] == [("field-refused", "error")]
    assert "`openWorldHint`" in found([tool("t")], "chatgpt")[1]


def test_a_schema_of_the_newest_revision_alone_is_pointed_out():
    definition = tool("t", extra={"outputSchema": {"type": "array"}})
    assert found([definition])[0] == [("old-clients-refuse", "warning")]


def test_refusals_are_known_before_a_request():
    tools = [ToolSpec(tool("files.read"))]
    assert (len(refusals(tools, "openai")), refusals(tools, "gemini")) == (1, [])


@pytest.mark.parametrize("keywords", [{"exclusiveMinimum": 0}, {"multipleOf": 5}, {"enum": [1, 7]}])
def test_gemini_refuses_what_generators_write_for_numbers(keywords):
    definition = tool("t", a={"type": "integer", **keywords})
    assert found([definition], "gemini")[0] == [("gemini-subset", "error")]


def test_every_limit_is_explained_with_its_source_and_date():
    shown = invoke("explain", "limits").stdout
    assert all(limit.source in shown and limit.date in shown for limit in LIMITS)
    assert len(invoke_json("explain", "limits")[1]["limits"]) == len(LIMITS)
