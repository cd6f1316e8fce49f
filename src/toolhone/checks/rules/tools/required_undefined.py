from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.places import schema_path
from toolhone.checks.targets import refusers
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import properties, required_names
from toolhone.core.rule import Problem, rule
from toolhone.core.text import did_you_mean
from toolhone.core.tools import ToolSpec

# Under these, `required` speaks of properties that the schema around it defines.
_BRANCHES = frozenset({"anyOf", "oneOf", "allOf", "not", "if", "then", "else", "dependentSchemas"})
_BORROWS = frozenset({"$ref", "allOf", "anyOf", "oneOf", "patternProperties"})


@rule(Category.PORTABILITY, Severity.WARNING)
def required_undefined(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """`required` names a property that is not defined.

    The model must send a value of which it knows nothing, and Gemini refuses the whole request.
    It is usually left over from a rename.

    Fix: Define the property, or take its name out of `required`.
    """
    for at, schema in tool.subschemas:
        defined = properties(schema)
        missing = [name for name in required_names(schema) if name not in defined]
        in_branch = not defined and not _BRANCHES.isdisjoint(at[-2:])
        inherits = at[-2:-1] in (("anyOf",), ("oneOf",), ("allOf",)) and missing
        if inherits:
            known = {parameter.name for parameter in tool.parameters(nested=True)}
            missing = [name for name in missing if name not in known]
        if missing and not in_branch and _BORROWS.isdisjoint(schema):
            who = refusers(corpus, "needs required defined")
            paths = [f"{schema_path(at)}.{name}".lstrip(".") for name in missing]
            yield Problem(
                at=(*at, "required"),
                message=f"{who} a required property that is not defined: "
                f"{quoted(paths)}.{did_you_mean(missing[0], defined)}",
                parts=paths,
                severity=who.severity,
            )
