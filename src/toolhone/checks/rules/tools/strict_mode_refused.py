from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.places import schema_path, schema_place
from toolhone.checks.targets import limits, named
from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import declared_types, follow, properties, required_names
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing
from toolhone.core.tools import ToolSpec

_Fault = tuple[Pointer, str, str]  # where, what and the fix


@rule(Category.PORTABILITY, Severity.WARNING)
def strict_mode_refused(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool asks for strict mode, and its schema is outside what that mode takes.

    OpenAI wants every object closed, every property required, and no `oneOf`. Anthropic wants
    objects closed, and takes no bounds, lengths or recursion. The request fails before the model
    sees it.

    Fix: Bring the schema into the provider's subset, or turn `strict` off.
    """
    if tool.definition.get("strict") is not True:
        return
    for provider, faults in (("openai", _openai), ("anthropic", _anthropic)):
        if provider == tool.origin.shape or provider in corpus.targets:
            who = named(corpus, provider)
            for at, what, fix in (*_open_objects(tool), *faults(tool)):
                yield Problem(
                    at=at,
                    message=f"{who} this in strict mode: {schema_place(at)} {what}.",
                    fix=fix,
                    parts=filter(None, [schema_path(at)]),
                    severity=who.severity,
                )


def _open_objects(tool: ToolSpec) -> Iterator[_Fault]:
    for at, schema in tool.subschemas:
        if "object" in declared_types(schema) and schema.get("additionalProperties") is not False:
            yield at, "allows other properties", 'Add "additionalProperties": false.'


def _openai(tool: ToolSpec) -> Iterator[_Fault]:
    caps = limits("strict: schema")["openai"]
    sizes = dict.fromkeys(caps, 0)
    for at, schema in tool.subschemas:
        names, required = properties(schema), set(required_names(schema))
        for name in (name for name in names if name not in required):
            fix = 'Add it to `required`. To keep it optional, add "null" to its types and its enum.'
            yield (*at, "properties", name), "is not required", fix
        for key in limits("strict: refused")["openai"] if at[1:] else ():
            if key in schema:
                yield at, f"has `{key}`", "Write `anyOf` instead." if key == "oneOf" else ""
        values = [str(v) for v in schema["enum"]] if isinstance(schema.get("enum"), list) else []
        many, most = limits("strict: long enum")["openai"].values()
        if len(values) > many and sum(map(len, values)) > most:
            yield at, f"has an enum of over {most:,} characters", ""
        sizes["properties"] += len(names)
        sizes["levels"] = max(sizes["levels"], at.count("properties"))
        sizes["enum values"] += len(values)
        sizes["characters"] += sum(map(len, [*names, *values]))
    for what, most in caps.items():
        if sizes[what] > most:
            yield ("inputSchema",), f"has {sizes[what]:,} {what}, over the {most:,} allowed", ""


def _anthropic(tool: ToolSpec) -> Iterator[_Fault]:
    uses: dict[Pointer, Pointer] = {}
    for at, schema in tool.subschemas:
        bounds = [key for key in limits("strict: refused")["anthropic"] if key in schema]
        if schema.get("minItems", 0) not in (0, 1):
            bounds.append("minItems")
        if bounds:
            fix = "State the bound in the description instead, and check it in the tool."
            yield at, f"has {listing(f'`{key}`' for key in bounds)}", fix
        if target := follow(tool.input_schema, schema.get("$ref")):
            uses[at] = ("inputSchema", *target[0])
    if loop := next((at for at in uses if _leads_back(at, uses)), None):
        yield loop, "is recursive", "Unroll it to a fixed depth, or turn `strict` off."


def _leads_back(start: Pointer, uses: dict[Pointer, Pointer]) -> bool:
    reached, pending = set(), [uses[start]]
    while pending:
        inside = pending.pop()
        if inside not in reached:
            reached.add(inside)
            pending += [target for at, target in uses.items() if at[: len(inside)] == inside]
    return any(start[: len(inside)] == inside for inside in reached)
