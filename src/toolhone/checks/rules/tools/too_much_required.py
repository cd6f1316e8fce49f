from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._kinds import is_strict
from toolhone.checks.wording.reading import fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

MOST_REQUIRED = 7


@rule(Category.SCHEMA, Severity.HINT, step="require less")
def too_much_required(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool requires many parameters, or one that has a default.

    A model must send a value for each, so it makes up those that the user never gave.

    Fix: Require only what the tool cannot work without, and give the rest defaults.
    """
    if is_strict(tool):
        return
    fields = [f for f in reading(tool, corpus).fields if not f.parameter.is_nested]
    required = [field for field in fields if field.parameter.required]
    if len(required) > MOST_REQUIRED:
        yield Problem(
            at=("inputSchema", "required"),
            message=f"{len(required)} of its {len(fields)} parameters are required.",
        )
    elif spare := [field for field in required if field.schema.get("default") is not None]:
        yield fault_of(spare, "has a default, yet is required.", "have defaults, yet are required.")
