from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import limits, named
from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec


@rule(Category.PORTABILITY, Severity.WARNING)
def gemini_subset(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A schema has keywords that Gemini's `parameters` field refuses.

    That field takes a subset of OpenAPI 3.0. Other providers want some of the same keywords, so
    this is checked only in Gemini's own declarations and with `--target gemini`.

    Fix: Send the schema as `parametersJsonSchema`, which takes ordinary JSON Schema.
    """
    if tool.origin.shape == "gemini":
        if "parameters" not in tool.origin.entry:
            return
    elif "gemini" not in corpus.targets:
        return
    found: dict[str, Pointer] = {}
    for at, schema in tool.subschemas:
        for key in limits("refused in parameters")["gemini"]:
            if key in schema:
                found.setdefault(f"`{key}`", (*at, key))
        if isinstance(schema.get("type"), list):
            found.setdefault("a list as `type`", (*at, "type"))
        if isinstance(enum := schema.get("enum"), list) and not all(
            isinstance(v, str) for v in enum
        ):
            found.setdefault("an `enum` that is not of strings", (*at, "enum"))
        if "$ref" in schema and schema.keys() - {"$ref", "description", "default"}:
            found.setdefault("keywords beside `$ref`", (*at, "$ref"))
    if found:
        who = named(corpus, "gemini")
        yield Problem(
            at=next(iter(found.values())),
            message=f"{who} {listing(found, most=len(found))} in `parameters`.",
            severity=who.severity,
        )
