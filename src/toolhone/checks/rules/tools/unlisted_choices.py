from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._kinds import fields_of
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.filler import says_nothing
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="add an enum")
def unlisted_choices(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter picks a mode, a type or a status, and its values are given nowhere.

    The server knows a few exact words. The model has to guess them, and learns only from errors.

    Question: Does a parameter accept only a few exact words that are given nowhere, in the schema
    or in the text?

    Fix: List the values in an `enum`.
    """
    read = reading(tool, corpus)
    fields = [
        field
        for field in fields_of("choice", tool, corpus)
        if field.head in known.CLOSED_CHOICES
        and not field.parameter.is_nested
        and known.STANDARD_CHOICES.isdisjoint(field.words)
        and _gives_no_values(field, read)
    ]
    if fields and read.judged:
        yield fault_of(
            fields,
            "takes any string, and nothing says which ones work.",
            "take any string, and nothing says which ones work.",
            # A default shows one value that works, and the description may hold the others.
            sure=not read.description.find(known.SOME_LIST) and any(map(_is_sure, fields)),
            step=f"add an enum to `{shorten(fields[0].path, 30)}`",
        )


def _gives_no_values(field: Field, read: Reading) -> bool:
    if not field.about or field.has("enum", "const", "pattern", "examples"):
        # As under a heading such as `Actions:`.
        return not field.is_explained and f"{field.head}s:" not in read.description.plain
    return says_nothing(field.about.text, f"{field.name} {read.tool.name}")


def _is_sure(field: Field) -> bool:
    """A described or optional `type` is often free text, as the type of a plant is."""
    may_be_text = field.head in ("type", "kind") and (field.about or not field.parameter.required)
    return not field.schema.get("default") and not may_be_text
