import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolhone.core.documents import parse_documents
from toolhone.core.errors import ToolhoneError
from toolhone.core.yaml_text import dump_yaml

TRICKY = st.text() | st.sampled_from(["//", "/*", ",]", "no", "007", "1e+3", "2031-03-09", "<<"])
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | TRICKY,
    lambda inner: st.lists(inner) | st.dictionaries(TRICKY, inner),
    max_leaves=12,
)


def parsed(text, name="file"):
    return [document.data for document in parse_documents(text, name)]


def refusal(text, name="file"):
    with pytest.raises(ToolhoneError) as raised:
        parse_documents(text, name)
    return raised.value


@given(JSON)
def test_comments_and_trailing_commas_change_nothing(value):
    assert parsed(f"// note\n[ /* first */ {json.dumps(value)}, ] // end") == [[value]]


@given(JSON)
def test_yaml_that_we_write_reads_back_the_same(value):
    assert parsed(dump_yaml({"value": value})) == [{"value": value}]


@given(st.text("{}[]\"':,-&*!|>#\\/ \n\tab1?<"))
def test_any_text_is_parsed_or_refused_clearly(text):
    with suppress(ToolhoneError):
        assert all(document.line(("a", 0)) >= 1 for document in parse_documents(text, "file"))


@given(st.data())
def test_json_cut_off_anywhere_is_called_cut_off(data):
    whole = json.dumps(
        {"tools": [{"name": "thé", "size": -1.5e30, "on": True, "x": None}]}, indent=1
    )
    assert "cut off" in refusal(whole[: data.draw(st.integers(1, len(whole) - 1))]).message


def test_a_pasted_code_fence_is_read_through():
    (document,) = parse_documents('```json\n{"a": 1}\n```\n', "file")
    assert (document.data, document.line(("a",))) == ({"a": 1}, 2)


def test_json_lines_are_separate_documents():
    first, second = parse_documents('{"a": 1}\n\n{"a":\n {"b": 2}}\n', "pages.jsonl")
    assert (first.line(()), second.line(()), second.line(("a", "b"))) == (1, 3, 4)


@pytest.mark.parametrize("text", ['{"a": [\n 0,\n {"b": 1}]}', "a:\n  - 0\n  - b: 1\n"])
def test_a_part_knows_its_line_and_a_missing_part_its_parents(text):
    (document,) = parse_documents(text, "file")
    assert document.line(("a", 1, "b")) == document.line(("a", 1, "gone", 2)) == 3


def test_yaml_keeps_dates_codes_and_words_as_text():
    text = "a: 2031-03-09\nb: no\nc: 007\nd: 0xABC\ne: 12:30\n1: true\nf: 1.5\ng: ~"
    assert parsed(text) == [
        {
            "a": "2031-03-09",
            "b": "no",
            "c": "007",
            "d": "0xABC",
            "e": "12:30",
            "1": True,
            "f": 1.5,
            "g": None,
        }
    ]


def test_yaml_merges_anchors():
    assert parsed("a: &x {k: 1, m: 1}\nb: {<<: *x, m: 2}")[0]["b"] == {"k": 1, "m": 2}


def test_a_repeated_yaml_key_is_refused_so_that_nothing_is_lost():
    assert "file:2:1 is not valid YAML: the key `a` is there twice" in refusal("a: 1\na: 2").message


def test_yaml_builds_no_python_objects():
    assert refusal("a: !!python/name:os.getcwd").code == "PARSE_ERROR"


@pytest.mark.parametrize(
    "text",
    ["[" * 200 + "]" * 200, "[" * 100_000, "a: " + "[" * 200 + "]" * 200, "a: &x [*x]"],
    ids=["json", "open json", "yaml", "cycle"],
)
def test_deep_nesting_is_refused(text):
    assert refusal(text).code == "TOO_DEEP"


def test_aliases_that_multiply_are_refused():
    lines = [f"k{n}: &k{n} [{f'*k{n - 1}, ' * 9}]" for n in range(1, 12)]
    assert refusal("\n".join(["k0: &k0 word", *lines])).code == "TOO_LARGE"


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.yaml", "version:\xa01\ntools: {}\n", "a no-break space"),
        ("a.toml", "version =\xa01\n", "a no-break space"),
        ("a.json", '{"name": \u201ctea\u201d}', "a curly quote"),
        ("a.json", '{"name": "green\xa0tea" "n": 1}', ""),
    ],
)
def test_a_character_that_only_looks_right_is_named_if_it_is_the_cause(name, text, cause):
    with pytest.raises(ToolhoneError) as raised:
        parse_documents(text, name)
    assert raised.value.message.partition("The cause is ")[2].partition(",")[0] == cause
