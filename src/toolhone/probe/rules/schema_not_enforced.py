from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.SCHEMA, Severity.WARNING, step="validate the arguments")
def schema_not_enforced(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A call that breaks the input schema was accepted.

    Models do send such calls. One that is accepted gives a plausible answer to a question that
    nobody asked. A number past its bound is a hint, as the server may have clamped it.

    Fix: Validate arguments before the handler runs, or put `toolhone serve` in front of it.
    """
    for attempt in attempts:
        call = attempt.call
        if call.kind in ("missing", "mistyped", "out-of-range") and attempt.succeeded:
            clamped = isinstance(call.arguments.get(call.parameter), int | float)
            level = Severity.HINT if clamped and call.kind == "out-of-range" else None
            yield attempt.problem(f"it succeeded and answered {attempt.quote(80)}.", level)
