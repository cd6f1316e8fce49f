from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.filler import says_nothing
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Field, fault_of, reading
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_SURELY_CLOSED = word_set("mode operation action strategy")
_CLOSED = _SURELY_CLOSED | word_set("style status format type kind")
_STANDARD = word_set("mime content media file date time")


@rule(Category.SCHEMA, Severity.WARNING, step="add an enum")
def unlisted_choices(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter picks a mode, a type or a status, and its values are given nowhere.

    The server knows a few exact words. The model has to guess them, and learns only from errors.
    Where it has a description that may be enough, this is a lead.

    Question: Does a parameter accept only a few exact words, with no `enum` that lists them?

    Fix: List the values in an `enum`.
    """
    read = reading(tool, corpus)
    fields = [
        field
        for field in read.top
        if field.head in _CLOSED
        and field.is_a("string")
        and _STANDARD.isdisjoint(field.words)
        and not field.has("enum", "const", "pattern", "examples")
        and (
            field.is_bare
            or (field.about and says_nothing(field.about, f"{field.name} {tool.name}"))
        )
    ]
    if fields:
        # A long description may hold the values under another word.
        bare = [f for f in fields if f.is_bare and len(read.plain) < 200 and _is_closed(f)]
        yield fault_of(
            bare or fields,
            "takes any string, and its schema does not say which ones work.",
            "take any string, and their schemas do not say which ones work.",
            step=f"add an enum to `{(bare or fields)[0].path}`",
            basis=None if bare else Basis.LEAD,
        )


def _is_closed(field: Field) -> bool:
    """A `type` may be free text, but not one with a default. Styles are many even so."""
    has_default = bool(field.schema.get("default")) and field.head != "style"
    return field.head in _SURELY_CLOSED or has_default
