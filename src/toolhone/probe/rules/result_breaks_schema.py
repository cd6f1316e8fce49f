from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.secrets import mask_secrets
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import ProbeAttempt
from toolhone.probe.values import validator_of


@rule(Category.SPEC, Severity.ERROR, step="match the output schema")
def result_breaks_schema(tool: ToolSpec, attempts: Sequence[ProbeAttempt]) -> Iterator[Problem]:
    """A result breaks the tool's own `outputSchema`.

    MCP requires a success to conform. The official clients check it, and throw the result away.
    The TypeScript client also checks an error's `structuredContent`, and the model then never
    learns what went wrong.

    Fix: Return `structuredContent` that fits the schema, or correct the schema.
    """
    if tool.output_schema is None:
        return
    validator = validator_of(tool.output_schema, "The result")
    for attempt in attempts:
        data = attempt.result.data
        if data is None and attempt.accepted and not validator.accepts(None):
            yield attempt.problem("it sent no `structuredContent`.")
        elif data is not None and (wrong := validator.violations(data)):
            said = mask_secrets(" ".join(violation.message for violation in wrong[:3]))
            if attempt.accepted:
                yield attempt.problem(f"its result did not fit: {said}")
            else:
                problem = attempt.problem(f"its error's data did not fit: {said}", Severity.WARNING)
                yield replace(problem, fix="Leave `structuredContent` out of errors.")
