from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt


@rule(Category.SCHEMA, Severity.WARNING, step="refuse unknown arguments")
def unknown_argument_ignored(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A misspelt argument was dropped in silence.

    A model that gets a filter's name wrong is given everything, and takes it for the filtered
    answer. This is a hint where the right spelling was not seen to change the answer.

    Fix: Refuse names that the schema lacks, and list the ones that it has.
    """
    for attempt in attempts:
        call = attempt.call
        if call.kind != "unknown" or not attempt.succeeded:
            continue
        (wrong,) = call.arguments.keys() - {parameter.name for parameter in tool.parameters()}
        rest = {name: value for name, value in call.arguments.items() if name != wrong}
        meant = rest | {call.parameter: call.arguments[wrong]}
        plain, right = (
            next((a for a in attempts if a.succeeded and a.call.arguments == sent), None)
            for sent in (rest, meant)
        )
        if wrong in attempt.text or (plain and not plain.answers_as(attempt)):
            continue  # it may have said so, or have understood
        is_proven = right and plain and not right.answers_as(plain)
        said = f"it succeeded as if `{call.parameter}` had been left out."
        if is_proven:
            yield attempt.problem(f"{said} The right spelling gave another answer.")
        else:
            yield attempt.problem(said, Severity.HINT)
