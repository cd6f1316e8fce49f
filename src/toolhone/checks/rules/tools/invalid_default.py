from collections.abc import Iterator

from toolhone.checks.places import schema_path
from toolhone.checks.wording.reading import quoted
from toolhone.core.documents import json_pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import Parameter, Schema, declared_types
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import InvalidSchemaError, Validator

_SHARED = ("$schema", "$defs", "definitions")


@rule(Category.SCHEMA, Severity.WARNING, step="correct the default or the example")
def invalid_default(tool: ToolSpec) -> Iterator[Problem]:
    """A default or an example breaks its own schema.

    Models copy defaults and examples, and some clients fill them in, so the call is then refused.
    That holds for a default of null too, where the type leaves null out.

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
            message=" ".join(fault for _, fault in faults),
        )
    if nulls := [at for at, schema in tool.subschemas[1:] if _refuses_its_null(schema)]:
        paths = list(dict.fromkeys(map(schema_path, nulls)))
        yield Problem(
            at=(*nulls[0], "default"),
            parts=paths,
            message=f"The default of {quoted(paths)} is null, which the type refuses.",
            fix="Remove the default, or allow null, as `str | None = None` does in Python.",
            edit={"remove": [json_pointer((*at, "default")) for at in nulls]},
        )


def _refuses_its_null(schema: Schema) -> bool:
    if schema.get("default", ...) is not None or schema.get("nullable"):
        return False
    types = declared_types(schema)
    return bool(types) and "null" not in types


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
            whole = f"The {role} of `{parameter.path}`"
            validator = Validator(shared | schema, whole=whole)
        except InvalidSchemaError:
            return  # the rules on the specification report that
        for violation in validator.violations(value)[:1]:
            yield f"{whole} is wrong: {violation.message}" if violation.at else violation.message
