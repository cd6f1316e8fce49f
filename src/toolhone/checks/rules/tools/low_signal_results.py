from collections.abc import Iterator

from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import name_words, quoted
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.parameters import properties, subschemas
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_OPAQUE = word_set("uuid guid etag hash checksum mime")
_READABLE = word_set("name title label summary text description subject content message path")


@rule(Category.RESULTS, Severity.HINT, step="return readable fields", basis=Basis.LEAD)
def low_signal_results(tool: ToolSpec) -> Iterator[Problem]:
    """A result has fields such as `uuid` or `mime_type`, and nothing readable beside them.

    A model cannot tell such records apart, or tell the user about them, without a further call
    for each.

    Question: Does a tool return only what a model cannot use, such as bare ids or raw encoded data,
    so that every result needs another call?

    Fix: Return a name or a title with each record, and drop the fields that no next call needs.
    """
    for at, schema in subschemas(tool.output_schema, ("outputSchema",)):
        names = properties(schema)
        opaque = [name for name in names if not _OPAQUE.isdisjoint(name_words(name))]
        if opaque and all(_READABLE.isdisjoint(name_words(name)) for name in names):
            message = f"It returns {quoted(opaque)} with no name or title beside."
            yield Problem(at=at, parts=opaque, message=message)
            return
