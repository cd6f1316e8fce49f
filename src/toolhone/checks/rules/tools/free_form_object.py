from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._kinds import fields_of
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="declare the object's keys")
def free_form_object(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """An object parameter does not say which keys it takes.

    The model has to invent the keys, and nothing checks them. Where the description gives them, or
    the object is optional and deeply nested, this is only a hint. Maps that are open by nature,
    such as headers, are left alone.

    Question: Does a parameter take an object, or JSON inside a string, whose keys the caller must
    know and cannot learn from the definition?

    Fix: Declare the keys under `properties`, or make them parameters of their own.
    """
    read = reading(tool, corpus)
    fields = [field for field in fields_of("object", tool, corpus) if _is_open(field)]
    if fields:
        near = [f for f in fields if f.parameter.required or f.path.count(".") < 2]
        blank = [field for field in near if not _shows_keys(field, read)]
        yield fault_of(
            blank or fields,
            "is an object with no declared keys.",
            "are objects with no declared keys.",
            sure=bool(blank),
        )


def _is_open(field: Field) -> bool:
    if field.has("properties", "patternProperties", "propertyNames", "$ref"):
        return False
    if field.name.lower() in known.QUERY_PARTS:
        return False
    values = field.value.get("additionalProperties")
    is_typed_map = isinstance(values, dict) and not values.keys().isdisjoint(
        ("type", "anyOf", "$ref")
    )
    return not is_typed_map and values is not False and known.OPEN_MAPS.isdisjoint(field.words)


def _shows_keys(field: Field, read: Reading) -> bool:
    if field.has("examples", "example") or "{" in read.description.text:
        return True
    if "schema" in read.description.words | field.about.words:  # it says where to look them up
        return True
    about = field.about or read.description
    signs = sum(map(about.text.count, '{`"、,'))
    return signs > 1 or not about.judged or about.find(known.SHAPE) is not None
