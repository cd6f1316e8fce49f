import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolhone.evals.matchers import ABSENT, describe, matches

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("expected", "fits", "does_not"),
    [
        ("0xABC", "0xABC", "0xabc"),
        (1, 1.0, True),
        (None, None, ABSENT),
        ([1, {"at_least": 2}], [1, 5], [1, 5, 6]),
        ({"min": 3}, {"min": 3, "max": 9}, {"max": 9}),
        ({"equals": {"contains": "x"}}, {"contains": "x"}, "x"),
        ({"like": "New York, NY"}, "new york ny", "New York"),
        ({"like": "1.5 ETH"}, "1.5eth", "15 ETH"),
        ({"like": "-5 C"}, "-5c", "5 C"),
        ({"contains": "straße"}, "An der STRASSE", "Weg"),
        ({"contains": 1.5}, "It holds 1.5 ETH", "It holds 2 ETH"),
        ({"contains": ["a", "b"]}, ["b", "c", "a"], ["ab"]),
        ({"matches": r"^\d+$"}, 42, "4 2"),
        ({"one_of": ["c", {"absent": True}]}, ABSENT, "f"),
        ({"not": {"contains": "$"}, "contains": "503"}, "Got a 503", "503, but about $3"),
        ({"at_least": 0, "at_most": 2}, 2, "two"),
        ({"absent": False}, None, ABSENT),
    ],
)
def test_a_matcher_tells_a_fitting_value_from_a_near_miss(expected, fits, does_not):
    assert matches(expected, fits)
    assert not matches(expected, does_not)


@given(JSON, JSON)
def test_any_value_equals_itself_and_not_reverses_any_match(value, other):
    assert matches({"equals": value}, value)
    for matcher in ({"equals": other}, {"contains": other}, {"like": "a"}, {"at_most": 1}):
        assert matches({"not": matcher}, value) != matches(matcher, value)


def test_a_matcher_is_put_in_words():
    matcher = {"one_of": ["a", "b", {"absent": True}], "not": {"contains": "c"}}
    assert describe(matcher) == 'be "a", "b" or absent and not contain "c"'
