from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._kinds import fields_of
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="state the unit")
def missing_unit(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A number is a time, a distance, a weight or a sum of money, and has no unit.

    A `timeout` of 30 may be seconds or milliseconds, and an `amount` of 500 may be dollars or
    cents. Either passes validation. For a size, or the input of a formula, this is only a hint.

    Question: Is a number a time, a size, a distance or a sum of money whose unit is given nowhere,
    so that a caller could be wrong by a factor?

    Fix: Put the unit in the name, as in `timeout_seconds`, or in the description.
    """
    fields = fields_of("quantity", tool, corpus)
    read = reading(tool, corpus)
    if not fields or not read.judged or not known.UNIT_FIELDS.isdisjoint(read.parameter_words):
        return
    if bare := [f for f in fields if not _needs_no_unit(f, read) and not _has_unit(f, read)]:
        sure = [field for field in bare if _matters(field, tool)]
        yield fault_of(sure or bare, "has no unit.", "have no unit.", sure=bool(sure))


def _needs_no_unit(field: Field, read: Reading) -> bool:
    near = field.about.words.union(field.words)
    if field.has("enum") or not near.isdisjoint(known.COUNTED | known.NO_UNIT):
        return True
    if field.head in known.DIMENSIONS:
        return field.schema.get("default") is not None  # the default shows the scale
    if field.head not in known.MAYBE_UNITLESS:
        return False
    is_scale = field.schema.get("maximum") in (1, 2, 100) or field.about.find(known.A_SCALE)
    around = read.description.words | read.parameter_words
    return bool(is_scale) or not known.NO_UNIT.isdisjoint(around)


def _has_unit(field: Field, read: Reading) -> bool:
    about = field.about
    if not about.judged or not known.UNITS.isdisjoint(about.words.union(field.words)):
        return True
    units = next(units for heads, units in known.UNITS_OF if field.head in heads)
    if not read.description.words.isdisjoint(units) or any(s in about.text for s in "%°$€£¥"):
        return True
    return (about or read.description).find(known.IN_UNITS) is not None


def _matters(field: Field, tool: ToolSpec) -> bool:
    """A formula works in any unit, and a price in a search is plainly in whole ones."""
    verb = action_of(tool).verb
    if field.head in known.DIMENSIONS or (verb and verb.name in known.ANY_UNIT_VERBS):
        return False
    return field.head not in known.SUMS or not verb or verb.effect != "read"
