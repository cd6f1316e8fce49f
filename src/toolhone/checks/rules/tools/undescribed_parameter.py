from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Field, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_MANY = 5
_SEVERAL = 4
_BRIEF = 120  # characters: too few to explain a parameter in passing
_PLAIN = word_set("""
    name title description page offset user username password email hostname port
    kg cm km ms seconds minutes percent
""")
# Each of these could be an id, a name, a path or an expression.
_UNCLEAR = word_set("""
    target source ref revision filter condition range resource entity item spec config
    period interval timeframe scope
""")


@rule(Category.SCHEMA, Severity.WARNING, step="describe the parameters")
def undescribed_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter has no description.

    A good name says what a value is, but not where it comes from, what it looks like or what
    leaving it out does. It is a warning for five in one tool whose names do not explain them, for
    a tool that describes none of several where its siblings do, and for a required one with a name
    such as `target`. Otherwise it is a hint.

    Fix: Describe each parameter in a sentence, with an example.
    """
    read = reading(tool, corpus)
    fields = read.top
    if bare := [field for field in fields if field.is_bare and not field.has("properties")]:
        is_many = sum(not _is_plain(field) for field in bare) >= _MANY
        is_needed = len(read.description) < _BRIEF and any(
            field.required and field.name in _UNCLEAR and field.is_a("string") for field in bare
        )
        is_forgotten = (
            len(bare) == len(fields) >= _SEVERAL
            and sum(not _is_plain(field) for field in bare) > 1
            and tool.origin.label in corpus.derive(_described_lists)
        )
        yield fault_of(
            bare,
            "has no description.",
            "have no description.",
            severity=None
            if is_needed or is_forgotten or (is_many and len(bare) * 2 > len(fields))
            else Severity.HINT,
        )


def _described_lists(corpus: Corpus) -> set[str]:
    """Those in which most parameters have a description."""
    return {
        label
        for label, tools in corpus.lists.items()
        if (fields := [field for tool in tools for field in reading(tool, corpus).top])
        and sum(bool(field.about) for field in fields) * 2 > len(fields)
    }


def _is_plain(field: Field) -> bool:
    return field.is_a("boolean") or field.is_page_size or field.head in _PLAIN
