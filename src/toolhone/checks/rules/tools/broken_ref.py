from collections.abc import Iterator

from toolhone.checks.places import schema_path, schema_place
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import follow, subschemas
from toolhone.core.rule import Problem, rule
from toolhone.core.text import did_you_mean
from toolhone.core.tools import ToolSpec


@rule(Category.SPEC, Severity.ERROR)
def broken_ref(tool: ToolSpec) -> Iterator[Problem]:
    """A `$ref` names something that is not in the schema.

    A model sees the schema and nothing else, and MCP clients must not fetch a reference. This is
    common where one schema was cut out of an OpenAPI document.

    Fix: Put the definition under `$defs` in the same schema, and refer to it as #/$defs/NAME.
    """
    output = list(subschemas(tool.output_schema, ("outputSchema",)))
    for nodes in (tool.subschemas, output):
        references = [(at, n["$ref"]) for at, n in nodes if isinstance(n.get("$ref"), str)]
        # An inner `$id` moves what references are relative to, so they cannot be judged by eye.
        if not references or any("$id" in node for _, node in nodes[1:]):
            continue
        root = nodes[0][1]
        anchors = {f"#{n[k]}" for _, n in nodes for k in ("$anchor", "$dynamicAnchor") if k in n}
        defined = [f"#/{at[1]}/{at[2]}" for at, _ in nodes if len(at) == 3 and "def" in str(at[1])]
        for at, reference in references:
            local = reference.removeprefix(str(root.get("$id", "")).rstrip("#")) or "#"
            if local not in anchors and follow(root, local) is None:
                lack = "is not defined" if local.startswith("#") else "is outside the schema"
                yield Problem(
                    at=(*at, "$ref"),
                    message=f"{schema_place(at)} refers to {reference}, which {lack}."
                    + did_you_mean(reference, defined[:200]),
                    parts=[schema_path(at) or "$ref"],
                )
