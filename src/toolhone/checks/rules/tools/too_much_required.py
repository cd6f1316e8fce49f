from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import fault_of, is_strict, quoted, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_MOST_REQUIRED = 7


@rule(Category.SCHEMA, Severity.WARNING, step="require less")
def too_much_required(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool requires a parameter that has a default, or very many.

    A model must send a value for each, so it makes up those that the user never gave, and the
    default never applies. More than seven is only a hint.

    Fix: Require only what the tool cannot work without, and give the rest defaults.
    """
    if is_strict(tool):
        return
    fields = reading(tool, corpus).top
    required = [field for field in fields if field.required]
    # A confirmation is required so that it is sent on purpose.
    plain = [field for field in required if "confirm" not in field.words]
    if spare := [field for field in plain if field.schema.get("default") not in (None, "")]:
        yield fault_of(
            spare,
            "has a default, yet is required.",
            "have defaults, yet are required.",
            fix=f"Take {quoted(f.name for f in spare)} out of `required`, or remove the default.",
        )
    elif len(required) > _MOST_REQUIRED:
        yield Problem(
            at=("inputSchema", "required"),
            message=f"{len(required)} of its {len(fields)} parameters are required.",
            severity=Severity.HINT,
        )
