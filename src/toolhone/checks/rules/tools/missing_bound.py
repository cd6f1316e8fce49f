from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.reading import Field, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.SCHEMA, Severity.HINT, step="state the range")
def missing_bound(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A page size, a rating or a level has no upper bound, in the schema or in words.

    A model that wants everything asks for a million results, and one that rates out of ten
    overshoots a scale of five. A page size with a default is left alone, as that shows the scale.

    Fix: Give the range in the description. Add `maximum` too, unless the tool is sent in
    Anthropic's strict mode, which refuses it.
    """
    fields = [field for field in reading(tool, corpus).fields if _is_unbounded(field)]
    if fields:
        yield fault_of(fields, "has no upper bound.", "have no upper bound.")


def _is_unbounded(field: Field) -> bool:
    name = "".join(field.words)
    if name not in known.SCALES | known.PAGE_SIZES or not field.is_a("integer", "number"):
        return False
    if name in known.PAGE_SIZES and field.schema.get("default") is not None:
        return False
    if field.has("maximum", "exclusiveMaximum", "enum", "const") or not field.about:
        return False  # with no description at all, that is the fault to mend
    return field.about.judged and not field.about.find(known.A_BOUND)
