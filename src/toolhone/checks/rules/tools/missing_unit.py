from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.language import language
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_TIMES = word_set("timeout duration delay ttl")
_SIZES = word_set("width height length radius distance")
_REACHES = word_set("radius distance")
_PLACES = word_set("location lat latitude center coordinates")
_QUANTITIES = _TIMES | _SIZES | word_set("interval amount weight")
_UNIT = Phrases(
    r"""
    \w*seconds?|secs?|ms|s|minutes?|hours?|days?|weeks?|months?|years?|frames?|beats?|pixels?|px|
    points?|pt|inch\w*|\w*met(?:er|re)s?|[ckm]?m|miles?|\w*grams?|kg|bytes?|char\w*|words?|tokens?|
    lines?|cents?|dollars?|usd|currency|units?|percent\w*|number of|in [a-z]+\)|\d+[a-z]+
    """,
    "秒|分|[时時]|天|像素|米|元|字|[单單]位|克",
)


@rule(Category.SCHEMA, Severity.WARNING, step="state the unit")
def missing_unit(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A number is a time, a size or a sum of money, and has no unit.

    A `timeout` of 30 may be seconds or milliseconds, and an `amount` of 500 may be dollars or
    cents. Either passes validation. A described size or sum is only a lead.

    Question: Is a number a time, a size, a distance or a sum of money whose unit is given nowhere,
    so that a caller could be wrong by a factor?

    Fix: Put the unit in the name, as in `timeout_seconds`, or in the description.
    """
    read = reading(tool, corpus)
    bare = [
        field
        for field in read.top
        if field.head in _QUANTITIES
        and (field.is_a("number", "integer") or (field.name in _REACHES and field.is_a("string")))
        and not field.has("enum")
        and language(field.about) != "other"
        and not _UNIT.search(f"{' '.join(field.words)} {field.plain or read.plain}")
    ]
    if bare and read.is_known_language and read.names.isdisjoint(("unit", "units", "currency")):
        sure = [field for field in bare if _needs_unit(field, read)]
        yield fault_of(
            sure or bare, "has no unit.", "have no unit.", basis=None if sure else Basis.LEAD
        )


def _needs_unit(field: Field, read: Reading) -> bool:
    if field.head in _TIMES or (field.head in _REACHES and not read.names.isdisjoint(_PLACES)):
        return True
    # A formula works in any unit, and its inputs are all required.
    return field.head in _SIZES and field.is_bare and not field.required
