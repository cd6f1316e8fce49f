from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.ERRORS, Severity.ERROR, step="answer in time")
def call_hangs(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A call got no answer within the time-out.

    The agent stands still, and when its client gives up it cannot know what was done. A tool that
    is marked as long-running gets a hint.

    Fix: Give the work a deadline and answer with an error. If it is only slow, raise `--timeout`.
    """
    for attempt in attempts:
        if attempt.failure and attempt.failure.code == "SERVER_TIMEOUT":
            yield attempt.problem(
                "it did not answer in time.", Severity.HINT if tool.long_running else None
            )
