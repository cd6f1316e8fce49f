import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import refusers
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import properties
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.PORTABILITY, Severity.WARNING)
def parameter_name_refused(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A provider refuses the name of a parameter.

    Names copied from a query string, such as `filter[kind]` or `$top`, fail the whole request.
    A hyphen or a dot troubles Gemini alone, so that is a hint unless Gemini is the target.

    Fix: Use only letters, digits and `_`, at most 64, and map the name back inside the tool.
    """
    names = properties(tool.input_schema)
    odd = [n for n in names if not (n.isascii() and n.isidentifier() and len(n) <= 64)]
    if not odd:
        return
    if who := refusers(
        corpus, "parameter name", lambda p: not all(re.fullmatch(p, n) for n in odd)
    ):
        minor = len(who.targets) == 1 and who.targets[0] != tool.origin.shape
        yield Problem(
            at=("inputSchema", "properties", odd[0]),
            message=f"{who} the parameter name {quoted(odd)}.",
            parts=odd,
            severity=who.severity or (Severity.HINT if minor else None),
        )
