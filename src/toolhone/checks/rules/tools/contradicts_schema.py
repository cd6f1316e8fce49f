import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.choices import listed_choices, stated_maximum
from toolhone.checks.wording.phrases import Phrases, plain
from toolhone.checks.wording.reading import (
    Field,
    Reading,
    fold,
    is_script,
    is_strict,
    quoted,
    reading,
)
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_OPTIONAL = re.compile(
    r"^(?:\W|an )?optional\b(?!ly)|[(（](?:optional|可[选選])[,)），]|[.,] optional\.?$"
)
_REQUIRED = re.compile(r"^\W?required[.:)\]]|[(（](?:required|必填)[)）]\.?$|\. required\.?$")
_IF_LEFT_OUT = Phrases(
    r"(?:if|when) (?:not (?:provided|specified|given|set|supplied)|omitted)|omit (?:to|for)",
    "(?:如果?|若)(?:未|不|没有)(?:提供|指定|填|[传傳])|不[填传傳][则則时時]?默认",
)
_NULL = Phrases(r"(?:pass|set to|use|send|or) null|null (?:to|for) \w+")
_DEFAULT = Phrases(
    r"""defaults?(?: value)?(?: is| to|:| ?=) ?[`'"]?(?P<value>-?[\w.,-]*\w)""",
    r"(?:默认|[预預][设設])值?[为為是：:]? ?(?P<value>[a-z0-9_.]*[a-z0-9])",
)
_NO_REAL_BOUND = 2**31 - 2  # generators write the largest integer for "no maximum"
_UNIT_SCALES = (1, 0.01, 60, 100, 1000, 1024, 3600, 60_000, 10**6, 2**20)


@rule(Category.DESCRIPTION, Severity.WARNING, step="make the words and the schema agree")
def contradicts_schema(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description and the schema disagree on a default, a range, the choices or what is required.

    The model reads both and follows either, while validation follows only the schema.

    Question: Does a description promise or demand something that the schema does not allow, or the
    reverse? Do two sentences or an example disagree with each other?

    Fix: Correct whichever of the two is out of date.
    """
    read = reading(tool, corpus)
    found = {
        field: clash
        for field in read.fields
        if (clash := _need(field, read) or (field.about and _value(field, read)))
    }
    if found:
        yield Problem(
            at=next(iter(found)).pointer,
            parts=[field.path for field in found],
            message=" ".join(f"`{field.path}` {what}." for field, (what, _) in found.items()),
            fix=" ".join(f"{fix}, or correct the text." for _, fix in found.values()),
        )


def _need(field: Field, read: Reading) -> tuple[str, str] | None:
    if field.required:
        return None if is_strict(read.tool) else _not_needed(field, read)
    if field.is_nested or "required" in field.schema:
        return None
    fix = f"Add `{field.path}` to `required`"
    if not read.selector:
        is_called = _REQUIRED.search(field.plain)
        return ("is called required, but the schema is not", fix) if is_called else None
    # With an `action`, a parameter is often required by only some of them.
    told = re.search(r"(?<!not )required for ([\w ,/-]+)", field.plain)
    actions = _enum(read.selector) if told and "optional" not in field.plain else set()
    if told and actions and actions <= {*map(fold, re.findall(r"[\w-]+", told[1]))}:
        return f"is called required for every `{read.selector.name}`, but is optional", fix
    return None


def _not_needed(field: Field, read: Reading) -> tuple[str, str] | None:
    fix = f"Take `{field.path}` out of `required`"
    name = field.name.lower()
    told = re.sub("[`'\"]", "", read.plain) if name in read.plain else ""
    # Further on, the text of an object or a list speaks of its keys. So do the bullets of any text.
    opening = plain(re.split(r"\n[ \t]*[-*•] ", field.about)[0])
    own = opening[:12] if field.is_a("object", "array") else opening
    if _OPTIONAL.search(own) or f" {name} is optional" in f" {told}":
        # A required parameter that takes null is how strict modes spell "optional".
        if not field.takes_null or not all(other.required for other in read.fields):
            return "is called optional, but the schema requires it", fix
    elif _has_fallback(field, own) and not field.takes_null:
        return "is said to have a fallback when it is left out, but the schema requires it", fix
    elif told and not field.is_nested:
        pairs = re.findall(r"(?:one of|either) (\w+) (?:or|and) (\w+)", told)
        required = {other.name.lower() for other in read.top if other.required}
        if any(name in pair and required.issuperset(pair) for pair in pairs):
            return "is one of two alternatives, but the schema requires both", fix
    return None


def _has_fallback(field: Field, text: str) -> bool:
    if text.isascii() and not any(sign in text for sign in ("not ", "omit", "default")):
        return False  # far quicker to look for
    if "default" in field.schema or not (_IF_LEFT_OUT.search(text) or _DEFAULT.search(text)):
        return False  # a default in the schema is another rule's
    return not re.search(r"\b(?:required|empty|ask|error|fail)|询问|[为為]空", text)


def _value(field: Field, read: Reading) -> tuple[str, str] | None:
    schema = field.schema
    if "null" in field.plain and _NULL.search(field.plain) and not field.takes_null:
        return "is said to take null, which its type refuses", f"Let `{field.path}` take null"
    if said := _other_default(field):
        what = f"is said to default to {said}, but the schema says {show(schema['default'])}"
        return what, f"Set the `default` of `{field.path}` to {said}"
    top = schema.get("maximum")
    if isinstance(top, int | float) and abs(top) < _NO_REAL_BOUND:
        stated = stated_maximum(field.plain)
        if stated and _differs(stated[0], top):
            what = f"is said to go up to {stated[0]}, but the schema's maximum is {show(top)}"
            return what, f"Set the `maximum` of `{field.path}` to {stated[0]}"
    # A script's help explains its choices, as "Grams or ounces" does, since the usage lists them.
    if not is_script(read.tool) and (allowed := _enum(field)):
        listed = listed_choices(field.about, name=field.head)
        refused = [v for v in listed if not any(fold(v) in a or a in fold(v) for a in allowed)]
        if refused and len(refused) * 2 <= len(listed):
            what = f"is said to take {quoted(refused)}, which its `enum` leaves out"
            return what, f"Add {quoted(refused)} to the `enum` of `{field.path}`"
    return None


def _other_default(field: Field) -> str:
    default = field.schema.get("default")
    said = [] if default is None else [found["value"] for found in _DEFAULT.scan(field.plain)]
    if len(said) != 1:
        return ""
    if isinstance(default, bool):
        differs = said[0] == str(not default).lower()
    elif isinstance(default, int | float):
        number = re.fullmatch(r"-?\d[\d,]{0,20}(?:\.\d+)?", said[0])
        differs = number is not None and _differs(float(said[0].replace(",", "")), default)
    else:
        differs = fold(said[0]) in _enum(field) - {fold(str(default))}
    return said[0] if differs else ""


def _enum(field: Field) -> set[str]:
    values = field.value.get("enum")
    return {fold(str(value)) for value in values} - {""} if isinstance(values, list) else set()


def _differs(said: float, number: float) -> bool:
    """Beyond a change of unit: "30 seconds" may well be 30000."""
    return all(said * scale != number for scale in _UNIT_SCALES)
