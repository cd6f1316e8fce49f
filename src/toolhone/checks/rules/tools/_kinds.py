"""Sort a tool's parameters by what their names and types say they hold."""

from typing import Literal

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.reading import Field, reading
from toolhone.core.tools import ToolSpec

Kind = Literal["nothing", "entity", "choice", "quantity", "date", "object", "other"]


def fields_of(kind: Kind, tool: ToolSpec, corpus: Corpus) -> list[Field]:
    """Each kind has its own rule, so that one cause is not reported twice."""
    return corpus.derive(_sort).get((id(tool), kind), [])


def is_strict(tool: ToolSpec) -> bool:
    """Strict mode makes every parameter required, whatever its description says."""
    return tool.definition.get("strict") is True


def _sort(corpus: Corpus) -> dict[tuple[int, Kind], list[Field]]:
    found: dict[tuple[int, Kind], list[Field]] = {}
    for tool in corpus.tools:
        fields = reading(tool, corpus).fields
        described = {field.path for field in fields if field.about}
        for field in fields:
            # The description of an object often covers its keys.
            parent = field.path.removesuffix(field.name).rstrip(".[]")
            if field.about or parent not in described:
                found.setdefault((id(tool), _kind(field)), []).append(field)
    return found


def _kind(field: Field) -> Kind:
    head = field.head
    is_object = field.is_a("object") or field.value.get("type") == "object"
    if _means_nothing(field) and not (
        is_object and (field.is_explained or field.has("properties"))
    ):
        return "nothing"
    if is_object:
        return "object"
    if field.is_a("number", "integer") and (head in known.QUANTITIES or head in known.DIMENSIONS):
        return "quantity"
    if _is_date(field):
        return "date"
    if field.is_a("string") and head in known.CHOICES:
        return "choice"
    if field.path.lower() in known.ENTITIES and field.is_a("string", "integer"):
        return "entity"
    return "other"


def _means_nothing(field: Field) -> bool:
    words = [word for word in field.words if not word.isdigit()]
    if len(words) != 1 or not field.name.isascii() or field.parameter.is_nested:
        return False
    return words[0] in known.MEANINGLESS or (
        len(words[0]) < 3 and words[0] not in known.USUAL_PAIRS
    )


def _is_date(field: Field) -> bool:
    words = field.words
    if field.head == "timestamp" and field.is_a("number", "integer"):
        return True
    if not words or not field.is_a("string") or not known.NOT_DATES.isdisjoint(words):
        return False
    dated = len(words) > 1 and (words[0] == "date" or words[-1] == "at")
    if field.head in ("start", "end") and field.about.plain.startswith("when "):
        return True
    return dated or field.head in known.DATES or "".join(words) in known.DATE_NAMES
