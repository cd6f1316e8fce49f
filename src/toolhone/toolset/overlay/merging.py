"""Show several tools as one, with an `action` that picks among them."""

from collections.abc import Iterator, Mapping
from typing import Any

from toolhone.core.parameters import Schema, properties, required_names
from toolhone.core.text import listing, shorten
from toolhone.core.tools import EFFECT_HINTS, Origin, ToolSpec, gravest
from toolhone.toolset.overlay.form import ACTION, Misfit

_SHARED = ("$defs", "definitions")


def merged(name: str, description: str | None, members: Mapping[str, ToolSpec]) -> ToolSpec:
    """The schema stays one flat object, as providers refuse a union at the root."""
    specs = list(members.values())
    schemas = [spec.input_schema for spec in specs]
    names = dict.fromkeys(key for schema in schemas for key in properties(schema))
    always = [key for key in names if all(key in required_names(schema) for schema in schemas)]
    usage = [_usage(action, spec, always) for action, spec in members.items()]
    schema: Schema = {
        "type": "object",
        "properties": {
            ACTION: {"type": "string", "enum": list(members), "description": "\n".join(usage)},
            **{key: _parameter(key, members) for key in names},
        },
        "required": [ACTION, *always],
    }
    for key in _SHARED:
        if shared := {k: v for spec in specs for k, v in _definitions(spec, key).items()}:
            schema[key] = shared
    definition = {
        "name": name,
        "description": description
        or f"Do one of these, by `action`: {listing(members, 'or', 50)}.",
        "inputSchema": schema,
        "annotations": EFFECT_HINTS[gravest(specs)],
    }
    if specs[0].output_schema and all(s.output_schema == specs[0].output_schema for s in specs):
        definition["outputSchema"] = specs[0].output_schema
    return ToolSpec(definition, Origin(specs[0].origin.label, server=specs[0].origin.server))


def misfits(members: Mapping[str, ToolSpec]) -> Iterator[Misfit]:
    """Pointers start at the merged tool's entry."""
    seen: dict[tuple[str, str], Any] = {}
    for action, spec in members.items():
        at = ("actions", action)
        if ACTION in properties(spec.input_schema):
            yield at, f"`{spec.name}` has its own `{ACTION}` parameter. Rename it under `tools`."
        for key in _SHARED:
            for name, schema in _definitions(spec, key).items():
                if seen.setdefault((key, name), schema) != schema:
                    yield at, f"`{spec.name}` defines `{key}/{name}` unlike an earlier action."


def _definitions(spec: ToolSpec, key: str) -> dict[str, Any]:
    found = spec.input_schema.get(key)
    return found if isinstance(found, dict) else {}


def _usage(action: str, spec: ToolSpec, always: list[str]) -> str:
    needs = [f"`{name}`" for name in required_names(spec.input_schema) if name not in always]
    about = shorten(spec.description, 300).rstrip(".") or spec.name
    return f"{action}: {about}." + (f" Needs {listing(needs, most=20)}." if needs else "")


def _parameter(name: str, members: Mapping[str, ToolSpec]) -> Schema:
    forms: list[Schema] = []
    meanings: dict[str, list[str]] = {}  # the actions that each description is for
    for action, spec in members.items():
        if name in (known := properties(spec.input_schema)):
            form = dict(known[name]) if isinstance(known[name], dict) else {}
            meanings.setdefault(str(form.pop("description", "")).strip(), []).append(action)
            form.pop("title", None)
            if form not in forms:
                forms.append(form)
    about = " ".join(
        text
        if len(actions) == len(members)
        else f"For {listing(actions, most=50)}" + (f": {text.rstrip('.')}." if text else ".")
        for text, actions in meanings.items()
    )
    schema = forms[0] if len(forms) == 1 else {"anyOf": forms}
    return schema | {"description": about} if about else schema
