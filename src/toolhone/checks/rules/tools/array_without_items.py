from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.places import schema_path
from toolhone.checks.targets import refusers
from toolhone.checks.wording.reading import quoted
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import declared_types
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec, compact_json


@rule(Category.PORTABILITY, Severity.WARNING)
def array_without_items(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """An array does not say what it holds.

    JSON Schema allows this, but OpenAI, Gemini and VS Code refuse the whole request.

    Fix: Add the element type, such as "items": {"type": "string"}.
    """
    bare = {
        at: schema
        for at, schema in tool.subschemas[1:]
        if "items" not in schema and "array" in declared_types(schema)
    }
    if bare:
        who = refusers(corpus, "needs items")
        paths = list(dict.fromkeys(map(schema_path, bare)))
        at, first = next(iter(bare.items()))
        # A tuple has said what it holds, in a form that they do not read.
        places = first.get("prefixItems")
        yield Problem(
            at=at,
            fix=f'Add "items": {compact_json({"anyOf": places})} beside `prefixItems`.'
            if places
            else "",
            message=f"{who} an array with no `items`: {quoted(paths)}.",
            parts=paths,
            severity=who.severity,
        )
