from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._kinds import fields_of
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.filler import says_nothing
from toolhone.checks.wording.reading import Field, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.WARNING, step="name each parameter for what it holds")
def meaningless_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter's name means nothing, and no description makes up for it.

    A model fills in `p`, `data` or `flag` by guessing. A cryptic name that has a description is
    only a hint.

    Fix: Name each parameter for what it holds, and describe it with an example.
    """
    fields = [f for f in fields_of("nothing", tool, corpus) if not f.has("properties")]
    letters = {field.name.lower().rstrip("0123456789") for field in fields}
    usual = frozenset().union(*(group for group in known.LETTER_SETS if group <= letters))
    fields = [f for f in fields if f.name.lower().rstrip("0123456789") not in usual]
    read = reading(tool, corpus)
    # `value` is clear beside the `key` or the `name` that it is the value of.
    if not read.parameter_words.isdisjoint(known.KEYS):
        fields = [field for field in fields if field.name not in ("value", "field")]
    if blank := [field for field in fields if _is_blank(field)]:
        yield fault_of(
            blank,
            "says nothing of what it holds, in its name or a description.",
            "say nothing of what they hold, in their names or descriptions.",
            step=f"rename and describe `{shorten(blank[0].path, 30)}`",
        )
    elif short := [f for f in fields if len(f.name) == 1 and f.name not in known.USUAL_LETTERS]:
        yield fault_of(short, "is a one-letter name.", "are one-letter names.", sure=False)


def _is_blank(field: Field) -> bool:
    if not field.about or field.has("enum", "const"):
        return not field.is_explained
    return says_nothing(field.about.text, field.name)
