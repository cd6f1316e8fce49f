from collections.abc import Iterator

from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import Parameter
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import InvalidSchemaError, Validator

_SHARED = ("$schema", "$defs", "definitions")


@rule(Category.SCHEMA, Severity.WARNING, step="correct the default or the example")
def invalid_default(tool: ToolSpec) -> Iterator[Problem]:
    """A default or an example breaks its own schema.

    Models copy defaults and examples, and some clients fill them in, so the call is then refused.
    A default of null, which generators write for "not given", is let pass.

    Fix: Correct the value, or widen the schema to allow it.
    """
    faults = [
        (parameter, fault)
        for parameter in tool.parameters(nested=True)
        if (fault := next(_faults(parameter, tool), ""))
    ]
    if faults:
        yield Problem(
            at=faults[0][0].pointer,
            parts=[parameter.path for parameter, _ in faults],
            message=" ".join(fault for _, fault in faults[:3]),
        )


def _faults(parameter: Parameter, tool: ToolSpec) -> Iterator[str]:
    schema = parameter.schema
    examples = schema.get("examples")
    values = [("default", schema.get("default")), ("example", schema.get("example"))]
    values += [("example", value) for value in examples] if isinstance(examples, list) else []
    if not (values := [(role, value) for role, value in values if value is not None]):
        return
    shared = {key: value for key, value in tool.input_schema.items() if key in _SHARED}
    for role, value in values:
        try:
            whole = f"The {role} of `{shorten(parameter.path)}`"
            validator = Validator(shared | schema, whole=whole)
        except InvalidSchemaError:
            return  # the rules on the specification report that
        for violation in validator.violations(value)[:1]:
            yield f"{whole} is wrong: {violation.message}" if violation.at else violation.message
