from collections.abc import Iterator

from toolhone.checks.places import schema_path
from toolhone.checks.wording.reading import fold, quoted
from toolhone.core.documents import Pointer, json_pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

# Each as `fold` leaves it, with the keyword that does that job.
_MEANT = {
    "min": "minimum", "minvalue": "minimum", "max": "maximum", "maxvalue": "maximum",
    "minlength": "minLength", "maxlength": "maxLength", "minitems": "minItems",
    "maxitems": "maxItems", "choices": "enum", "enums": "enum", "options": "enum",
    "allowedvalues": "enum", "defaultvalue": "default", "desc": "description", "regex": "pattern",
    "additionalproperties": "additionalProperties", "anyof": "anyOf", "oneof": "oneOf",
    "optional": "",
}  # fmt: skip


@rule(Category.SCHEMA, Severity.WARNING, step="use JSON Schema's keyword")
def unknown_keyword(tool: ToolSpec) -> Iterator[Problem]:
    """A schema has a word that looks like a keyword, and is not one of JSON Schema's.

    Most validators skip `optional`, `min` or `choices`, so the rule that was meant is not enforced.
    Strict ones refuse the whole schema.

    Fix: Write the keyword that JSON Schema has for it. What `required` leaves out is optional.
    """
    found: dict[str, list[Pointer]] = {}
    for at, schema in tool.subschemas[1:]:
        for key, value in schema.items():
            # An object under such a name is a misplaced property.
            if _MEANT.get(fold(str(key)), key) != key and not isinstance(value, dict):
                found.setdefault(key, []).append(at)
    if not found:
        return
    key, (first, *_) = next(iter(found.items()))
    paths = list(dict.fromkeys(schema_path(at) for places in found.values() for at in places))
    idle = [json_pointer((*at, "optional")) for at in found.get("optional", ())]
    yield Problem(
        at=(*first, key),
        parts=paths,
        message=f"JSON Schema has no {quoted(found)}, which is on {quoted(paths)}.",
        fix=" ".join(
            f"Write `{meant}` for `{key}`."
            if (meant := _MEANT[fold(key)])
            else f"Remove `{key}`: what `required` leaves out is optional."
            for key in found
        ),
        edit={"remove": idle} if idle else None,
    )
