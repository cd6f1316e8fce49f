from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._kinds import fields_of
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.reading import Field, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="state the date format")
def missing_format(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A date or a time has no format.

    A model may send `2031-03-09`, `03/09/2031`, a Unix time or `tomorrow`. Some of those are
    refused, and some are read as another day.

    Question: Does a parameter need an exact format or syntax, such as a date, a query language or a
    compound id, that is given nowhere?

    Fix: Give the format and an example in the description, such as "YYYY-MM-DD, as in 2031-03-09".
    """
    fields = fields_of("date", tool, corpus)
    read = reading(tool, corpus)
    if not fields or not read.judged or read.description.find(known.DATE_FORMAT):
        return
    # One date's format goes for those beside it.
    if not any(map(_has_format, fields)):
        yield fault_of(fields, "has no date or time format.", "have no date or time format.")


def _has_format(field: Field) -> bool:
    if field.has("format", "pattern", "enum", "examples", "example") or field.schema.get("default"):
        return True
    about = field.about
    shown = any(letter.isdigit() or letter in '"`' for letter in about.text) or ", '" in about.text
    shown = shown or about.find(known.DATE_FORMAT) is not None
    return shown or not about.judged or not about.words.isdisjoint(known.FORMAT_WORDS)
