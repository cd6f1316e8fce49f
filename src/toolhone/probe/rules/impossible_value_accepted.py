from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.SCHEMA, Severity.WARNING, step="check the format")
def impossible_value_accepted(
    tool: ToolSpec, attempts: Sequence[ProbeAttempt]
) -> Iterator[Problem]:
    """A value that its stated format rules out was accepted.

    A date such as 2024-13-45 is then ignored or read as some other day, and the model reports an
    answer to a question that it did not ask.

    Fix: Parse the value first, and answer with an error that shows a valid one.
    """
    for attempt in attempts:
        if attempt.call.kind == "impossible" and attempt.succeeded:
            yield attempt.problem(f"it succeeded and answered {attempt.quote(80)}.")
