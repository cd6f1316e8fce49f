from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import Field, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

_OPEN_BY_NATURE = {"items", "values", "params", "parameters", "args", "arguments"}
_TYPING = ("type", "enum", "const", "anyOf", "oneOf", "allOf", "$ref", "properties", "not")


@rule(Category.SCHEMA, Severity.WARNING, step="give it a type")
def untyped_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter, or the items of a list, has no type.

    Models and clients then send a list or a number as a string, and the server refuses it. Some do
    that also where the type is inside an `anyOf` with null, which is a hint.

    Fix: Give it a `type`. If it takes several, list them in `anyOf`.
    """
    read = reading(tool, corpus)
    # The `value` of a key or a condition is whatever the user has.
    fields = [f for f in read.fields if not (f.is_nested and (f.about or "value" in f.words))]
    if untyped := [f for f in fields if _is_untyped(f) and "any" not in words(f.plain)]:
        what = "items" if untyped[0].is_a("array") else "a value"
        yield fault_of(untyped, f"takes {what} of any type.", "take values of any type.")
    elif hidden := [f for f in read.top if f.is_a("array", "object") and _is_in_union(f)]:
        yield fault_of(
            hidden,
            "has its type inside `anyOf`, so some clients send it as a string.",
            "have their types inside `anyOf`, so some clients send them as strings.",
            fix="Give it a plain `type` and leave it out of `required`, or accept JSON text too.",
            severity=Severity.HINT,
        )


def _is_untyped(field: Field) -> bool:
    if field.schema.get("items") == {}:
        if "[" in field.about:
            return False  # the text shows their shape, which is often mixed
        return not field.about or _OPEN_BY_NATURE.isdisjoint([field.head, *words(field.plain)])
    return isinstance(field.written, dict) and field.schema.keys().isdisjoint(_TYPING)


def _is_in_union(field: Field) -> bool:
    return "anyOf" in field.written and "type" not in field.written
