import json

from hypothesis import given
from hypothesis import strategies as st

from toolhone.models.wire import parse_arguments

OBJECTS = st.dictionaries(
    st.text(), st.text() | st.integers(-(2**60), 2**60) | st.lists(st.booleans())
)


@given(OBJECTS)
def test_an_object_is_read_whether_encoded_once_or_twice(value):
    assert (
        parse_arguments(json.dumps(value))
        == parse_arguments(json.dumps(json.dumps(value)))
        == value
    )


@given(OBJECTS, st.integers(1))
def test_a_start_of_an_object_is_never_taken_for_a_whole_one(value, cut):
    text = json.dumps(value)
    start = text[: 1 + cut % (len(text) - 1)]
    assert parse_arguments(start) == start


def test_what_is_no_object_stays_text():
    texts = ["[1]", "null", '"tea"', '{"a": NaN}', '{"a":' * 5000 + "1" + "}" * 5000, "\ud800"]
    assert list(map(parse_arguments, texts)) == texts
