import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import Field, fault_of, quoted, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_SIGNS = ("ignored", "unused", "not used", "no effect", "implemented")
# The whole of a clause, so that "ignored if `id` is set" is not one.
_IDLE = (
    r"(?:^|[(;:,.-] ?|\b(?:parameter|argument|but|and) )(?:(?:is|currently|this is|it is) )*"
    r"(?:ignored|unused|not used|(?:has )?no effect|not (?:yet )?implemented)"
    r"(?: yet| currently)?(?:$|[).;]| -)"
)


@rule(Category.SCHEMA, Severity.WARNING, step="remove the parameter")
def needless_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool asks the model for a value that it cannot know, or should never send.

    A model fills in what it is offered. It invents a key, or asks the user to paste one into the
    conversation. Offline, this finds a parameter that says it is ignored.

    Question: Does a parameter take a secret, a value that is internal to the server, or one that
    is said to be ignored or never to be set?

    Fix: Remove the parameter, and read the value from the server's own settings.
    """
    if idle := [field for field in reading(tool, corpus).top if _is_idle(field)]:
        yield fault_of(
            idle,
            "is offered, though its description says that it does nothing.",
            "are offered, though their descriptions say that they do nothing.",
            fix=f"Take {quoted(f.name for f in idle)} out of the schema. The server can go on "
            "accepting what old callers send.",
        )


def _is_idle(field: Field) -> bool:
    is_told = any(sign in field.plain for sign in _SIGNS) and re.search(_IDLE, field.plain)
    return bool(is_told) and not re.search(r"\b(?:if|when|unless|otherwise|only)\b", field.plain)
