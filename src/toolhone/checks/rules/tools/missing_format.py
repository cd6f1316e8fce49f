from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import Field, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_NAMES = word_set("starttime endtime datefrom dateto startat endat dueat expiresat scheduledat")
_FORMAT = Phrases(
    r"[^ ]*\d[^ ]*|iso\w*|rfc\w*|yyyy\w*|unix|epoch|format\w*|\w*seconds|natural|relative|e\.g",
    r"\d|格式|yyyy",
)


@rule(Category.SCHEMA, Severity.WARNING, step="state the format")
def missing_format(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A date or a time has no format.

    A model may send `2031-03-09`, `03/09/2031`, a Unix time or `tomorrow`. Some of those are
    refused, and some are read as another day.

    Question: Does a parameter need an exact format or syntax, such as a date, a query language or a
    compound id, that is given nowhere?

    Fix: Give the format and an example in the description, such as "YYYY-MM-DD, as in 2031-03-09".
    """
    read = reading(tool, corpus)
    dates = [f for f in read.top if _is_date(f)]
    # One date's format goes for those beside it.
    if not dates or any(f.has("format", "pattern", "enum", "examples") for f in dates):
        return
    told = " ".join([read.plain, *(f"{f.plain} {f.schema.get('default', '')}" for f in dates)])
    if read.is_known_language and not _FORMAT.search(told):
        yield fault_of(dates, "has no date or time format.", "have no date or time format.")


def _is_date(field: Field) -> bool:
    is_named_so = field.head in ("date", "datetime", "deadline") or "".join(field.words) in _NAMES
    return is_named_so and field.is_a("string")
