from collections.abc import Iterator, Sequence

from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.secrets import mask_secrets
from toolhone.core.tools import ToolSpec
from toolhone.probe.attempt import Attempt
from toolhone.probe.values import validator_of


@rule(Category.SPEC, Severity.ERROR, step="match the output schema")
def result_breaks_schema(tool: ToolSpec, attempts: Sequence[Attempt]) -> Iterator[Problem]:
    """A result breaks the tool's own `outputSchema`.

    MCP requires a success to conform. The official clients check it, and throw the result away.

    Fix: Return `structuredContent` that fits the schema, or correct the schema.
    """
    if tool.output_schema is None:
        return
    validator = validator_of(tool.output_schema, "The result")
    for attempt in attempts:
        if not attempt.accepted:
            continue
        if attempt.result.data is None and not validator.accepts(None):
            yield attempt.problem("it sent no `structuredContent`.")
        elif wrong := validator.violations(attempt.result.data):
            said = " ".join(violation.message for violation in wrong[:3])
            yield attempt.problem(f"its result did not fit: {mask_secrets(said)}")
