from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe import answers
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.ERRORS, Severity.WARNING, step="say what went wrong")
def bare_error(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """An error does not say what went wrong.

    It holds only a word such as "failed", a status code, or the value that was sent. A model can
    only guess, and it usually repeats the call.

    Fix: Say what is wrong with which argument, and what to call or send instead.
    """
    for attempt in attempts:
        if attempt.result.is_error and answers.is_bare(attempt.call, attempt.text):
            said = f"only {attempt.quote()}" if attempt.text.strip() else "no text"
            yield attempt.problem(f"it failed with {said}.")
