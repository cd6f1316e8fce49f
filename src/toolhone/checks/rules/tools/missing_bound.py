import json
import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.choices import stated_maximum
from toolhone.checks.wording.reading import Field, Reading, fault_of, is_script, is_strict, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_MAXIMA = ("maximum", "exclusiveMaximum", "maxItems", "maxLength", "enum", "const")
_STORAGE_LIMIT = 2**31 - 1  # no real call comes near it


@rule(Category.SCHEMA, Severity.WARNING, step="put the stated limit in the schema")
def missing_bound(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description states a maximum that the schema does not enforce.

    A larger value then passes validation, and fails later or is cut in silence. A page size with no
    bound and no default is a hint. Strict tools are left alone, as Anthropic refuses
    bounds there.

    Fix: Add `maximum`, `maxItems` or `maxLength`.
    """
    if is_strict(tool) or is_script(tool):
        return
    read = reading(tool, corpus)
    free = [field for field in read.fields if not field.has(*_MAXIMA)]
    if bounds := {f: _minimum(f, top[1]) | dict([top]) for f in free if (top := _stated(f, read))}:
        added = (f"{json.dumps(bound)[1:-1]} to `{f.path}`" for f, bound in bounds.items())
        yield fault_of(
            list(bounds),
            "has a maximum in words, and none in its schema.",
            "have maxima in words, and none in their schemas.",
            fix=f"Add {'; '.join(added)}.",
            edit={"parameters": {field.path: bound for field, bound in bounds.items()}},
        )
    elif sizes := [f for f in free if f.is_page_size and not re.search(r"\d", str(f.schema))]:
        yield fault_of(
            sizes,
            "has no upper bound and no default.",
            "have no upper bound and no default.",
            step="state the range",
            severity=Severity.HINT,
        )


def _stated(field: Field, read: Reading) -> tuple[str, int | float] | None:
    is_number = field.is_a("integer", "number")
    if not (stated := stated_maximum(field.plain)):
        # "At most 30 days", in the tool's description, bounds `days`.
        stated = stated_maximum(read.plain) if is_number and not field.about else None
        return ("maximum", stated[0]) if stated and stated[1] == field.name else None
    top, unit = stated
    default = field.schema.get("default")
    if is_number:
        is_whole = not isinstance(default, int | float) or default <= top
        is_real = 0 < top < _STORAGE_LIMIT
        return ("maximum", top) if is_whole and is_real and _is_own_unit(unit, field) else None
    if not isinstance(top, int):
        return None
    if unit in ("characters", "chars"):
        return ("maxLength", top) if field.is_a("string") else None
    return ("maxItems", top) if field.is_a("array") and unit in ("", "items", field.head) else None


def _minimum(field: Field, top: int | float) -> dict[str, int | float]:
    """The start of the stated range, unless a lower number, as in "0 for none", is allowed too."""
    if not field.is_a("integer", "number") or field.has("minimum", "exclusiveMinimum"):
        return {}
    number = r"(?<![\d.,])-?\d{1,15}(?:\.\d{1,15})?"
    found = re.search(rf"({number}) ?(?:-|–|~|to|and) ?{re.escape(str(top))}(?!\d)", field.plain)
    if not found:
        return {}
    told = re.findall(number, f"{field.plain} {field.schema.get('default')}")
    low = float(found[1]) if "." in found[1] else int(found[1])
    return {"minimum": low} if low < top and all(low <= float(n) for n in told) else {}


def _is_own_unit(unit: str, field: Field) -> bool:
    """A timeout in milliseconds of "up to 10 minutes" is not bounded by 10."""
    return not unit or unit in field.words or field.plain.count(unit) > 1 or field.is_page_size
