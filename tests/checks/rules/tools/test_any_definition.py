"""What holds for every rule on tools, whatever it is given."""

import json

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support import shared, tool
from toolhone.checks.corpus import Corpus
from toolhone.checks.engine import audit
from toolhone.core.tools import ToolSpec

NAMES = st.sampled_from([
    "", "_", "p", "user", "mode", "timeout", "limit", "start_date", "settings", "get_all", "uuid",
    "delete_bed", "choose_bed", "list_beds", "action", "params", "row_index",
    "api_key", "bed_id", "名称", "(",
])  # fmt: skip
TEXTS = st.lists(
    st.sampled_from([
        "the current ", "selected ", "bed", "Call ", "choose_bed", " first", "`", "'", ", ", " or ",
        "one of ", "default ", "1,", "max ", "当前", "的", "可选值",
        "、", "\nArgs:\n  ", ": ", " tool",
        " parameter", "Optional", "Returns ", "uuid", "and deletes it", "\u200b", "_", "-", ". ",
        "null", "(1-9)", "deprecated:", "(optional)", "9" * 400,
    ]),
    max_size=9,
).map("".join)  # fmt: skip
KEYWORDS = st.sampled_from([
    "type", "description", "default", "enum", "items", "properties", "anyOf", "$ref", "maximum",
    "$defs", "pattern", "oneOf", "examples", "required",
    "additionalProperties", "const", "readOnlyHint", "destructiveHint",
])  # fmt: skip
TYPES = st.sampled_from(["string", "integer", "object", "array", "#"])
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | TEXTS | TYPES,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(KEYWORDS | NAMES, inner, max_size=4)
    ),
    max_leaves=6,
)
PARAMETERS = st.builds(
    lambda kind, text, rest: {"type": kind, "description": text, **rest},
    TYPES,
    TEXTS,
    st.dictionaries(KEYWORDS, JUNK, max_size=3),
)
DEFINITIONS = st.fixed_dictionaries(
    {
        "name": NAMES | JUNK,
        "description": TEXTS | JUNK,
        "inputSchema": JUNK
        | st.fixed_dictionaries({"properties": st.dictionaries(NAMES, PARAMETERS, max_size=4)}),
    },
    optional={"annotations": JUNK, "outputSchema": JUNK},
)


def check(*definitions):
    return audit(Corpus([ToolSpec(definition) for definition in definitions]))


@settings(max_examples=150, phases=[Phase.generate])  # shrinking these takes minutes
@given(st.lists(DEFINITIONS, min_size=1, max_size=3))
def test_no_rule_raises_on_a_malformed_definition(definitions):
    for finding in check(*definitions):
        assert finding.message
        json.dumps(finding.to_json())


def test_huge_repetitive_text_is_checked_to_its_end():
    for piece in ("a", "a_", "'a', ", "a or ", " ", "the current ", "do not mention ", "先", "a、"):
        text = piece * (1_000_000 // len(piece))
        found = check(tool("get_all", text, mode=text))
        assert "truncated-text" in {finding.rule for finding in found}


def test_well_made_tools_get_no_finding_at_all():
    assert check(*json.loads(shared("cases/well-made/tools.json").read_bytes())["tools"]) == []
