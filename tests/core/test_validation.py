import pytest

from toolhone.core.validation import InvalidSchemaError, Validator


def messages(value, **schema):
    return [found.message for found in Validator(schema, formats=True).violations(value)]


def test_all_problems_come_at_once_with_what_would_be_right():
    properties = {
        "title": {"type": "string", "description": "The task."},
        "priority": {"anyOf": [{"type": "string", "enum": ["low", "high"]}, {"type": "null"}]},
        "days": {"type": "array", "items": {"type": "string", "format": "date"}},
        "size": {"type": "integer", "maximum": 3},
    }
    value = {"titel": "Tea", "priority": "hihg", "days": ["today"], "size": 4}
    found = messages(value, properties=properties, required=["title"], additionalProperties=False)
    assert sorted(found) == [
        '`days[0]` was "today"; it must be a valid date, such as 2031-03-09.',
        '`priority` was "hihg"; it must be one of "low" or "high". Did you mean "high"?',
        "`size` was 4; it must be at most 3.",
        "`titel` is not known. Did you mean `title`?",
        "`title` is required. It is: The task.",
    ]


def test_a_union_names_each_type_that_it_takes():
    union = [{"type": "string"}, {"type": "array"}]
    assert messages(1, anyOf=union) == ["The value was 1; it must be a string or an array."]


def test_a_reference_to_a_file_is_never_read(tmp_path):
    (file := tmp_path / "schema.json").write_text('{"type": "string"}')
    with pytest.raises(InvalidSchemaError):
        Validator({"$ref": file.as_uri()})
