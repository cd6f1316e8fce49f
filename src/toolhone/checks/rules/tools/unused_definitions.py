from collections.abc import Iterator

from toolhone.checks.wording.reading import quoted
from toolhone.core.documents import Pointer, json_pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import follow
from toolhone.core.rule import Problem, rule
from toolhone.core.text import plural
from toolhone.core.tools import ToolSpec, compact_json

_FEW = 30  # tokens


@rule(Category.BUDGET, Severity.WARNING, step="delete the unused definitions")
def unused_definitions(tool: ToolSpec) -> Iterator[Problem]:
    """A schema has definitions that no parameter reaches.

    Generators copy every model of an API into each tool's `$defs`. They are sent with every
    request, and no call can use them.

    Fix: Delete them, or have the generator prune what is not referred to.
    """
    schema = tool.input_schema
    groups = {k: v for k in ("$defs", "definitions") if isinstance(v := schema.get(k), dict)}
    if not (unused := _unreached(tool, {(key, name) for key in groups for name in groups[key]})):
        return
    kept = {
        k: {n: s for n, s in group.items() if (k, n) not in unused} for k, group in groups.items()
    }
    saved = tool.count(compact_json(groups)) - tool.count(compact_json(kept))
    places = [(key, name) for key in groups for name in groups[key] if (key, name) in unused]
    names = [name for _, name in places]
    yield Problem(
        at=("inputSchema", places[0][0]),
        parts=names,
        message=f"Nothing refers to {plural(len(names), 'definition')}, of {saved:,} tokens.",
        fix=f"Delete {quoted(names)} from `{places[0][0]}`.",
        severity=None if saved > _FEW else Severity.HINT,
        edit={"remove": [json_pointer(("inputSchema", *place)) for place in places]},
        evidence={"tokens": saved},
    )


def _unreached(tool: ToolSpec, defined: set[tuple[str, str]]) -> set[Pointer]:
    uses: dict[Pointer, set[Pointer]] = {}
    for at, node in tool.subschemas if defined else ():
        if "$ref" in node or "$dynamicRef" in node:
            if not (target := follow(tool.input_schema, node.get("$ref"))):
                return set()  # it goes by an anchor or an id, so it may reach anything
            uses.setdefault(at[1:3] if at[1:3] in defined else (), set()).add(target[0][:2])
    unreached: set[Pointer] = set(defined)
    pending = list(uses.get((), ()))
    while pending:
        if (place := pending.pop()) in unreached:
            unreached.remove(place)
            pending += uses.get(place, ())
    return unreached
