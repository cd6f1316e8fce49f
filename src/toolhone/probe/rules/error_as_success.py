from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.ERRORS, Severity.WARNING, step="set isError on failures")
def error_as_success(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A failure was sent as a success.

    Clients, retries and logs go by `isError`. Without it the failure is not counted anywhere, and
    a model may pass the error on as if it were the data.

    Fix: Raise an error, or return the same text with `isError: true`.
    """
    for attempt in attempts:
        if attempt.accepted and not attempt.succeeded:
            yield attempt.problem(f"it answered {attempt.quote()} without `isError`.")
