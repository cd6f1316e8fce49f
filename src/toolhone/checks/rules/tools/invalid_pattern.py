import re
import warnings
from collections.abc import Iterator

from toolhone.checks.places import schema_path, schema_place
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.validation import InvalidSchemaError, Validator


@rule(Category.SPEC, Severity.ERROR)
def invalid_pattern(tool: ToolSpec) -> Iterator[Problem]:
    """A `pattern` is not a regular expression.

    A validator that compiles the schema fails on it, whatever the arguments are. Engines differ,
    so a pattern is reported only where two of them refuse it.

    Fix: Correct the expression. A glob such as *.csv is written `\\.csv$`.
    """
    for at, schema in tool.subschemas:
        if isinstance(pattern := schema.get("pattern"), str) and (cause := _fault(pattern)):
            yield Problem(
                at=(*at, "pattern"),
                message=f"{schema_place(at)} has the pattern {show(pattern)}: {cause}.",
                parts=[schema_path(at)],
            )


def _fault(pattern: str) -> str:
    try:
        Validator({"pattern": pattern})
    except InvalidSchemaError:
        try:
            with warnings.catch_warnings(action="ignore"):
                re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            return str(error)
    return ""
