import pytest

from tests.support import findings_of, tool
from toolhone.checks.corpus import Server


def with_schema(**schema):
    return {"name": "t", "inputSchema": {"type": "object", **schema}}


def said(rule, *definitions, **corpus):
    return " ".join(f"{f.message} {f.fix}" for f in findings_of(rule, *definitions, **corpus))


@pytest.mark.parametrize(
    ("rule", "definition", "expected"),
    [
        ("malformed-tool", {"inputSchema": {}}, "has no name"),
        ("malformed-tool", {"name": "t", "inputschema": {}}, "Rename `inputschema`"),
        ("malformed-tool", tool("t", ["two", "lines"]), "which is not a string"),
        (
            "malformed-tool",
            tool("t", extra={"annotations": {"readOnlyHint": "true"}}),
            "not a boolean",
        ),
        ("input-not-object", {"name": "t", "inputSchema": {}}, "has no `type`"),
        ("input-not-object", with_schema(type="array"), '"array", not "object"'),
        ("invalid-schema", tool("t", a={"type": "string", "required": True}), "`required` list"),
        ("invalid-schema", tool("t", a={"type": "int"}), 'Write "integer"'),
        ("invalid-schema", with_schema(properties={"a": "string"}), "where a schema belongs"),
        ("invalid-schema", tool("t", a={"type": "array", "items": [{}]}), "prefixItems"),
        ("invalid-schema", tool("t", a={"minimum": "1"}), "it must be a number"),
        ("invalid-schema", tool("t", extra={"outputSchema": {"required": "a"}}), "output schema"),
        ("invalid-pattern", tool("t", a={"pattern": "*.csv"}), "nothing to repeat"),
        (
            "broken-ref",
            with_schema(properties={"a": {"$ref": "#/$defs/Plac"}}, **{"$defs": {"Place": {}}}),
            "Did you mean `#/$defs/Place`",
        ),
        ("broken-ref", tool("t", a={"$ref": "other.json"}), "outside the schema"),
        ("unknown-dialect", with_schema(**{"$schema": "openapi-3"}), "openapi-3"),
        (
            "invalid-header-parameter",
            tool("t", a={"type": "number", "x-mcp-header": "A"}),
            "number",
        ),
        (
            "invalid-header-parameter",
            tool("t", a={"x-mcp-header": "A"}, b={"x-mcp-header": "a"}),
            "twice",
        ),
    ],
)
def test_a_break_of_the_spec_is_named_with_its_fix(rule, definition, expected):
    assert expected in said(rule, definition)


@pytest.mark.parametrize(
    ("rule", "definition"),
    [
        ("malformed-tool", tool("t", None, extra={"annotations": None, "outputSchema": None})),
        (
            "invalid-schema",
            tool("t", required={}, type={"type": "string"}, properties={"type": "object"}),
        ),
        (
            "invalid-schema",
            with_schema(
                properties={"a": {"items": [{}]}},
                **{"$schema": "https://json-schema.org/draft-07/schema#"},
            ),
        ),
        ("invalid-pattern", tool("t", a={"pattern": r"^\p{L}+(?<n>x)$"})),
        ("broken-ref", tool("t", a={"$ref": "#"}, b={"$ref": "#here"}, c={"$anchor": "here"})),
        ("broken-ref", tool("t", a={"default": {"$ref": "only data"}})),
    ],
)
def test_what_the_spec_allows_is_left_alone(rule, definition):
    assert said(rule, definition) == ""


def test_every_fault_of_a_schema_is_shown_once():
    found = findings_of("invalid-schema", tool("t", a={"type": "str"}, b={"required": False}))
    assert sorted(finding.parts for finding in found) == [("a",), ("b",)]


def test_a_name_used_twice_is_one_finding():
    assert [f.subject for f in findings_of("duplicate-name", tool("a"), tool("b"), tool("a"))] == [
        "a"
    ]


def test_noise_on_stdout_is_quoted():
    assert "Ready!" in said("stdout-noise", servers=[Server("shop", noise=["Ready!"])])


def test_half_a_character_in_a_schema_is_reported():
    (found,) = findings_of("invalid-schema", tool("get_tide", port={"type": "\ud800"}))
    assert "Unicode" in found.fix


def test_a_header_must_be_reached_through_properties_alone():
    place = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "R"}}}
    assert findings_of("invalid-header-parameter", tool("t", place=place)) == []
    [found] = findings_of("invalid-header-parameter", tool("t", rows={"items": place}))
    assert found.parts == ("rows[].region",)
