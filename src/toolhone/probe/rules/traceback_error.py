from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe import answers
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.ERRORS, Severity.WARNING, step="catch the exception")
def traceback_error(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """An error is a stack trace or a raw exception.

    It tells of the server's code, not of the call. It costs tokens, shows paths and versions, and
    gives a model nothing that it can change.

    Fix: Check the input first, log the exception, and answer with the cause and a next step.
    """
    for attempt in attempts:
        if attempt.succeeded:
            continue
        if answers.has_stack(attempt.text):
            yield attempt.problem(f"it answered with a stack trace: {attempt.quote()}")
        elif attempt.result.code == "INTERNAL_ERROR":  # a Toolset keeps the trace for its log
            yield attempt.problem(f"it raised an exception of its own: {attempt.quote()}")
        elif answers.is_programming_slip(attempt.text):
            yield attempt.problem(f"it answered with a raw exception: {attempt.quote()}")
