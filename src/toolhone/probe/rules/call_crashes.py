from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.ERRORS, Severity.ERROR, step="catch the failure")
def call_crashes(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A call stopped the server.

    Every tool is then gone for the rest of the session, with all that the server held.

    Fix: Catch the failure in the handler, and return it as a result with `isError: true`.
    """
    for attempt in attempts:
        if attempt.failure and attempt.failure.code != "SERVER_TIMEOUT":
            first, *printed = attempt.failure.message.splitlines()
            said = next(
                (line for line in reversed(printed) if "rror" in line), "".join(printed[-1:])
            )
            last = f' It printed "{shorten(said, 160)}".' if said else ""
            ended = attempt.failure.code == "SERVER_EXITED"
            yield attempt.problem(
                f"it stopped the server.{last}" if ended else f"it broke: {first}"
            )
