import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._words import results as known
from toolhone.checks.wording.mentions import fold
from toolhone.checks.wording.reading import quoted, reading
from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import properties, subschemas
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

_NAME = re.compile(r"mime type|\w+", re.ASCII)


@rule(Category.RESULTS, Severity.HINT, step="return readable fields")
def low_signal_results(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A result has fields such as `uuid` or `mime_type`, and nothing readable beside them.

    A model cannot tell such records apart, or tell the user about them, without a further call
    for each.

    Question: Does a tool return only what a model cannot use, such as bare ids or raw encoded data,
    so that every result needs another call?

    Fix: Return a name or a title with each record, and drop the fields that no next call needs.
    """
    records: list[tuple[Pointer, list[str]]] = [
        (at, list(properties(schema)))
        for at, schema in subschemas(tool.output_schema, ("outputSchema",))
    ]
    about = reading(tool, corpus).description
    if not records and about.may_have(known.OPAQUE_WORDS) and (found := about.find(known.RETURNS)):
        records = [(("description",), _NAME.findall(about.after(found, 200)))]
    for at, names in records:
        opaque = [name for name in names if _is_opaque(name)]
        readable = any(
            word in known.READABLE for name in names for word in words(name.removesuffix("s"))
        )
        if opaque and not readable and (len(opaque) > 1 or action_of(tool).effect == "read"):
            if known.OPAQUE.isdisjoint(
                reading(tool, corpus).name
            ):  # unless it is what was asked for
                yield Problem(
                    at=at,
                    parts=opaque,
                    message=f"It returns {quoted(opaque)} with no name or title beside.",
                )
            return


def _is_opaque(name: str) -> bool:
    parts = words(name.removesuffix("s"))
    return fold(name.replace(" ", "")) in known.OPAQUE or not known.OPAQUE.isdisjoint(parts[-1:])
