"""One set of definitions in each provider's form, and as a reference page."""

import copy
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, get_args

from toolhone.core.errors import ToolhoneError
from toolhone.core.parameters import Parameter
from toolhone.core.text import listing, show
from toolhone.core.tools import ToolSpec, compact_json
from toolhone.toolset.errors import ToolError

Surface = Literal["mcp", "openai", "anthropic", "gemini", "markdown"]

_LIMITS = ("format", "pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum",
           "minLength", "maxLength", "minItems", "maxItems", "default")  # fmt: skip


def export(
    surface: Surface, title: str, specs: Sequence[ToolSpec], errors: Sequence[ToolError]
) -> Any:
    match surface:
        case "mcp":
            return [copy.deepcopy(spec.definition) for spec in specs]
        case "openai":
            return [{"type": "function", "function": _function(s, "parameters")} for s in specs]
        case "anthropic":
            return [_function(spec, "input_schema") for spec in specs]
        case "gemini":
            # `parameters` takes only a subset of OpenAPI; this field takes JSON Schema.
            return [{"functionDeclarations": [_function(s, "parametersJsonSchema") for s in specs]}]
        case "markdown":
            return "\n".join(_reference(title, specs, errors))
    raise ToolhoneError(
        "USAGE", f"Tools cannot be exported as {show(surface)}.",
        f"Use {listing(get_args(Surface), 'or')}.",
    )  # fmt: skip


def _function(spec: ToolSpec, schema_key: str) -> dict[str, Any]:
    described = {"description": spec.description} if spec.description else {}
    return {"name": spec.name, **described, schema_key: copy.deepcopy(spec.input_schema)}


def _reference(title: str, specs: Sequence[ToolSpec], errors: Sequence[ToolError]) -> Iterator[str]:
    yield f"# {_text(title)}\n"
    for spec in specs:
        yield f"## `{spec.name}`\n\n{_text(spec.description)}\n\nEffect: {spec.effect}.\n"
        yield from _table(
            ("Parameter", "Values", "Required", "Description"),
            [
                (f"`{p.path}`", _values(p), "yes" if p.required else "no", p.description)
                for p in spec.parameters(nested=True)
            ],
        )
    if errors:
        yield "## Errors\n"
        yield from _table(
            ("Code", "Message", "Fix", "Severity", "Retry"),
            [
                (
                    f"`{e.code}`",
                    e.message,
                    " ".join(e.fixes),
                    e.severity,
                    "yes" if e.retryable else "no",
                )
                for e in errors
            ],
        )


def _values(parameter: Parameter) -> str:
    schema = parameter.schema
    kinds = [f"`{compact_json(v)}`" for v in schema.get("enum", ())] or sorted(parameter.types)
    limits = [f"{key} `{compact_json(schema[key])}`" for key in _LIMITS if key in schema]
    return "; ".join([", ".join(kinds) or "any", *limits])


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    if rows:
        for row in (header, ["---"] * len(header), *rows):
            cells = (_text(" ".join(cell.split())).replace("|", "\\|") for cell in row)
            yield f"| {' | '.join(cells)} |"
        yield ""


def _text(text: str) -> str:
    """Outside code, `<name>` would be taken for HTML and vanish."""
    return re.sub(r"(`[^`\n]*`)|<", lambda found: found[1] or "&lt;", text)
