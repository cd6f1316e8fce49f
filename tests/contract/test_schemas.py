import copy
import random

import jsonschema
import pytest

from toolhone.contract.pairs import Contract, Pair
from toolhone.contract.schemas import losses
from toolhone.core.findings import Severity
from toolhone.core.parameters import subschemas
from toolhone.core.tools import ToolSpec

SCALARS = [None, True, False, -1, 0, 1, 2, 5, 1.5, "", "a", "b", "abc"]
TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"]
NAMES = "xy"
BOUNDS = [
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"),
    *(end + size for end in ("min", "max") for size in ("Length", "Items", "Properties")),
]


def keyword(rng, depth):
    def inner():
        return schema_of(rng, depth - 1)

    flat = {
        "type": lambda: rng.choice([rng.choice(TYPES), rng.sample(TYPES, 2)]),
        "enum": lambda: rng.sample(SCALARS, 3),
        "const": lambda: rng.choice(SCALARS),
        "pattern": lambda: rng.choice(["^a", "c$"]),
        "multipleOf": lambda: rng.choice([1, 2]),
        "uniqueItems": lambda: rng.random() < 0.5,
        "required": lambda: rng.sample(NAMES, rng.randint(0, 2)),
        **{
            key: lambda: rng.randint(0, 2)
            for key in [
                "minimum",
                "maximum",
                "exclusiveMinimum",
                "exclusiveMaximum",
                "minLength",
                "maxLength",
                "minItems",
                "maxItems",
                "minProperties",
                "maxProperties",
            ]
        },
    }
    nested = {
        "items": inner,
        "not": inner,
        "prefixItems": lambda: [inner()],
        "additionalProperties": lambda: rng.choice([False, inner()]),
        "$ref": lambda: "#/$defs/shared",
        **{key: lambda: [inner(), inner()] for key in ("anyOf", "oneOf", "allOf")},
    }
    makers = nested if depth and rng.random() < 0.5 else flat
    key = rng.choice(list(makers))
    return key, makers[key]()


def schema_of(rng, depth):
    schema = dict(keyword(rng, depth) for _ in range(rng.randint(0, 2)))
    if depth and rng.random() < 0.3:
        schema["properties"] = {name: schema_of(rng, depth - 1) for name in NAMES}
    return schema


def value_of(rng, depth=2):
    kind = rng.random() if depth else 1
    if kind < 0.2:
        return [value_of(rng, depth - 1) for _ in range(rng.randint(0, 3))]
    if kind < 0.45:
        return {name: value_of(rng, depth - 1) for name in rng.sample(NAMES, rng.randint(0, 2))}
    return rng.choice(SCALARS)


def mutated(rng, root):
    root = copy.deepcopy(root)
    at, node = rng.choice([each for each in subschemas(root) if each[0]])
    if node and rng.random() < 0.4:
        del node[rng.choice(list(node))]
    else:
        node.update([keyword(rng, 0 if "$defs" in at else 1)])
    return root


def breaks(old, new):
    sides = (Contract.of(ToolSpec({"name": "t", "inputSchema": s})) for s in (old, new))
    return [found.message for found in Pair(*sides).findings() if found.severity is Severity.ERROR]


def test_a_value_that_no_longer_fits_is_always_reported_as_a_break():
    rng, narrowed, quiet = random.Random(0), 0, 0
    for _ in range(500):
        old = {
            "type": "object",
            "properties": {name: schema_of(rng, 2) for name in NAMES},
            "$defs": {"shared": schema_of(rng, 0)},
        }
        new = mutated(rng, old)
        fits = [jsonschema.Draft202012Validator(each).is_valid for each in (old, new)]
        values = [{rng.choice(NAMES): value_of(rng)} for _ in range(40)]
        refused = [value for value in values if fits[0](value) and not fits[1](value)]
        found = breaks(old, new)
        assert found or not refused, (old, new, refused[0])
        narrowed += bool(refused)
        quiet += not found
    assert narrowed > 70
    assert quiet > 140  # calling everything a break would pass too


def holding(schema, **more):
    return {"type": "object", "properties": {"it": schema}, **more}


NODE = {"type": "object", "properties": {"next": {"$ref": "#/$defs/node"}}}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (
            holding({"$ref": "#/$defs/a"}, **{"$defs": {"a": {"enum": [1, 2]}}}),
            holding({"enum": [2, 1]}),
        ),
        (
            holding({"type": ["string", "null"]}),
            holding({"anyOf": [{"type": "null"}, {"type": "string"}]}),
        ),
        (holding({"const": "a"}), holding({"type": "string", "enum": ["a"]})),
        (
            holding({"type": "integer", "minimum": 1}),
            holding({"type": "integer", "exclusiveMinimum": 0}),
        ),
        (holding({"oneOf": [{"const": 1}, {"const": 2}]}), holding({"enum": [1, 2]})),
        (holding({"allOf": [{"type": "string"}], "title": "A"}), holding({"type": "string"})),
        (
            holding({"$ref": "#/$defs/node"}, **{"$defs": {"node": NODE}}),
            holding(NODE, **{"$defs": {"node": NODE}}),
        ),
    ],
)
def test_an_equivalent_schema_is_no_change(one, other):
    assert losses(one, other) == losses(other, one) == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ({"enum": ["a", "b"]}, {"enum": ["a"]}, '`it` no longer accepts "b".'),
        (
            {"type": "number"},
            {"type": "integer"},
            "`it` no longer accepts a number with a fraction.",
        ),
        ({"type": ["string", "null"]}, {"type": "string"}, "`it` no longer accepts null."),
        (
            {"type": "integer"},
            {"type": "integer", "maximum": 9},
            "`it` is now limited by maximum 9.",
        ),
        (
            {"type": "array", "items": holding({})},
            {"type": "array", "items": holding({}, required=["it"])},
            "`it[].it` is now required. Calls without it fail.",
        ),
    ],
)
def test_a_break_is_named_with_its_values(old, new, message):
    assert breaks(holding(old), holding(new)) == [message]
