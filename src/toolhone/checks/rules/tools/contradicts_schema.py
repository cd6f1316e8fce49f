from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.job import selector_of
from toolhone.checks.rules.tools._kinds import is_strict
from toolhone.checks.rules.tools._words import description as known
from toolhone.checks.wording.choices import listed_choices
from toolhone.checks.wording.mentions import fold
from toolhone.checks.wording.phrases import Phrases, sentences
from toolhone.checks.wording.prose import Prose
from toolhone.checks.wording.reading import Field, Reading, quoted, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import declared_types, properties, subschemas
from toolhone.core.rule import Problem, rule
from toolhone.core.text import shorten, show
from toolhone.core.tools import ToolSpec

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
    clashes = [
        (field, clash)
        for field in read.fields
        if field.about
        and (clash := _need(field, read) or _default(field) or _ceiling(field) or _choice(field))
        and field.about.judged
    ]
    if clashes:
        yield Problem(
            at=clashes[0][0].parameter.pointer,
            parts=[field.path for field, _ in clashes],
            message=" ".join(f"`{shorten(field.path)}` {clash}." for field, clash in clashes[:3]),
        )


def _need(field: Field, read: Reading) -> str:
    about = field.about
    if field.parameter.required:
        told = read.description.plain.replace("`", "")
        is_optional = f" {field.name.lower()} is optional." in told or (
            about.may_have({"optional"}) and _says_of_itself(about, known.SAYS_OPTIONAL)
        )
        # A required parameter that takes null is how strict modes spell "optional".
        if is_optional and not is_strict(read.tool) and not _takes_null(field, read.tool):
            return "is called optional, but the schema requires it"
    elif not field.parameter.is_nested and "required" not in field.schema:
        says_so = about.may_have({"required"}) and _says_of_itself(about, known.SAYS_REQUIRED)
        # With an `action`, a parameter is required by some of them.
        if says_so and not selector_of(read.tool):
            return "is called required, but the schema does not require it"
    return ""


def _says_of_itself(about: Prose, phrases: Phrases) -> bool:
    """And not of the keys or the items that it goes on to list."""
    found = about.find(phrases)
    return found is not None and not known.OF_ITS_PARTS.search(about.plain[: found.start()])


def _takes_null(field: Field, tool: ToolSpec) -> bool:
    written = properties(tool.input_schema).get(field.name, field.schema)
    return any("null" in declared_types(s) or s.get("nullable") for _, s in subschemas(written))


def _default(field: Field) -> str:
    default = field.schema.get("default")
    if default is None or not field.about.may_have({"default", "defaults"}):
        return ""
    said = [found["value"].rstrip(",") for found in field.about.find_all(known.DEFAULT)]
    if len(said) != 1:
        return ""
    if isinstance(default, bool):
        differs = said[0] == str(not default).lower()
    elif isinstance(default, int | float):
        # "Defaults to 30 seconds" may well be 30000.
        differs = said[0][-1].isdigit() and _differs(said[0], default)
    else:
        differs = said[0] != str(default).lower() and said[0] in _enum(field)
    return f"is said to default to {said[0]}, but the schema says {show(default)}" * differs


def _ceiling(field: Field) -> str:
    top = field.schema.get("maximum")
    if not isinstance(top, int | float) or not field.about or abs(top) > _NO_REAL_BOUND:
        return ""
    about = field.about
    found = list(about.find_all(known.CEILING))
    if len(found) != 1 or about.find(known.ADVICE):
        return ""
    said = (found[0]["value"] or found[0]["top"]).rstrip(",")
    # A range after other numbers explains some values, and one with a condition holds for some.
    is_partial = about.find(known.IN_SOME_CASES) or (
        found[0]["top"] and known.GLOSSED_NUMBER.search(about.before(found[0]))
    )
    if _differs(said, top) and not is_partial:
        return f"is said to go up to {said}, but the schema's maximum is {show(top)}"
    return ""


def _choice(field: Field) -> str:
    allowed = _enum(field)
    if not allowed or not field.about:
        return ""
    listed = listed_choices(field.about, is_choice=False)
    if listed:  # a later sentence may quote other things
        each = (listed_choices(Prose(s), is_choice=False) for s in sentences(field.about.text)[:5])
        listed = next(filter(None, each), listed)
    refused = [
        v for v in listed if not any(fold(v) in fold(a) or fold(a) in fold(v) for a in allowed)
    ]
    if refused and len(refused) * 2 <= len(listed):
        return f"is said to take {quoted(refused)}, which its `enum` leaves out"
    return ""


def _enum(field: Field) -> list[str]:
    values = field.value.get("enum")
    return (
        [v.lower() for v in values if isinstance(v, str) and v] if isinstance(values, list) else []
    )


def _differs(said: str, number: float) -> bool:
    try:
        value = float(said.replace(",", ""))
    except ValueError:
        return False
    return all(value * scale != number for scale in _UNIT_SCALES)
