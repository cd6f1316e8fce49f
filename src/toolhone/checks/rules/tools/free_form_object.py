import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.filler import says_nothing
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.effects import worded_effect
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.parameters import properties
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_OPEN_BY_NATURE = word_set("""
    headers env environment variables vars metadata labels tags cookies params parameters args
    arguments kwargs context attributes properties filter query json body document schema
""")


@rule(Category.SCHEMA, Severity.WARNING, step="declare the object's keys")
def free_form_object(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """An object parameter does not say which keys it takes.

    The model has to invent the keys, and nothing checks them. Where a description may give them,
    this is only a lead. Maps that are open by nature, such as headers, are left alone.

    Question: Does a parameter take an object, or JSON inside a string, whose keys the caller must
    know and cannot learn from the definition?

    Fix: Declare the keys under `properties`, or make them parameters of their own.
    """
    read = reading(tool, corpus)
    fields = [field for field in read.fields if _is_open(field) and "{" not in field.about]
    if fields and "{" not in read.description:
        blank = [
            field
            for field in fields
            if (
                not field.is_nested
                and (field.is_bare or (field.about and says_nothing(field.about, field.name)))
            )
            or _is_guessed(field, read)
        ]
        yield fault_of(
            blank or fields,
            "is an object with no declared keys.",
            "are objects with no declared keys.",
            basis=None if blank else Basis.LEAD,
        )


def _is_guessed(field: Field, read: Reading) -> bool:
    """A thing is made from it, and neither its few words nor the tool's have room for its keys.

    A document or a record has the user's own keys, but a configuration has the server's.
    """
    is_brief = len(field.about) < 45 and len(read.description) < 150
    has_shape = re.fullmatch(r"[\w ]*(?:configuration|definition|settings)[\w .]*", field.plain)
    return bool(field.required and is_brief and has_shape) and worded_effect(read.tool) == "write"


def _is_open(field: Field) -> bool:
    if field.value.get("type") != "object" or properties(field.value):
        return False
    values = field.value.get("additionalProperties", True)
    is_shaped = field.has("patternProperties", "anyOf", "oneOf", "allOf", "examples")
    return values in (True, {}) and not is_shaped and field.head not in _OPEN_BY_NATURE
