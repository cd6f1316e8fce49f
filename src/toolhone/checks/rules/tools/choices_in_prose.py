import json
import re
from collections.abc import Iterator, Sequence

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.choices import CHOICE_NAMES, has_cue, listed_choices, listed_codes
from toolhone.checks.wording.mentions import mentions
from toolhone.checks.wording.phrases import sentences, word_set
from toolhone.checks.wording.reading import Field, Reading, fault_of, quoted, reading
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

# The world has more of these than a sentence lists.
_MANY_VALUED = word_set("currency language lang locale country model symbol timezone")

_PLACES = ("path", "file", "url", "uri")


@rule(Category.SCHEMA, Severity.WARNING, step="add an enum")
def choices_in_prose(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter's choices are listed in prose, while its schema takes any string.

    An `enum` is enforced by validators and by constrained decoding. A sentence is not, so `High`
    and `urgent` get through where `high` was meant.

    Fix: Move the choices into an `enum`.
    """
    read = reading(tool, corpus)
    listed = {f: v for f in read.fields if (v := _choices(f, read, corpus) or _codes(f))}
    kind = "string" if not any(f.is_a("integer", "number") for f in listed) else "value"
    if not listed:
        yield from _leads(read)
        return
    enums = (
        f'"enum": {json.dumps(v, ensure_ascii=False)} to {_holder(f)}' for f, v in listed.items()
    )
    certain = {f.path: {"enum": values} for f, values in listed.items() if _is_certain(f, values)}
    lead = "Add" if len(certain) == len(listed) else "If no other value works, add"
    borrowed = [f.path for f, values in listed.items() if values == _as_elsewhere(f, corpus)]
    source = f" Another tool has that enum for {quoted(borrowed)}." if borrowed else ""
    yield fault_of(
        list(listed),
        f"takes any {kind}, though its description lists the choices.",
        f"take any {kind}, though their descriptions list the choices.",
        fix=f"{lead} {'; '.join(enums)}.{source}",
        step=f"add an enum to `{next(iter(listed)).path}`",
        edit={"parameters": certain} if certain else None,
    )


def _holder(field: Field) -> str:
    return f"the `items` of `{field.path}`" if field.is_a("array") else f"`{field.path}`"


def _leads(read: Reading) -> Iterator[Problem]:
    """A bare row of words under any name may be choices, and may be prose."""
    fields = [
        field
        for field in read.top
        if " or " in field.about
        and field.head not in CHOICE_NAMES
        and _takes_any_string(field)
        and len(listed_choices(field.about, name="mode")) > 2
    ]
    if fields:
        one, many = "may list its choices in prose.", "may list their choices in prose."
        yield fault_of(fields, one, many, basis=Basis.LEAD)


def _takes_any_string(field: Field) -> bool:
    takes_text = field.is_a("string") or field.value.get("type") == "string"
    return takes_text and not field.has("enum", "const", "pattern", "format")


def _codes(field: Field) -> list[int]:
    if not field.is_a("integer", "number") or field.has("enum", "const", "maximum"):
        return []
    codes = [int(code) for code in listed_codes(field.about)]
    return codes if field.schema.get("default") in (None, *codes) else []


def _quotes_others(about: str, values: list[str]) -> bool:
    in_quotes = re.findall(r'"([^"\n]{1,40})"', about)
    if {*values} < {*in_quotes} and len(in_quotes) >= 2 * len(values):
        return True  # these are a few of the values that it names
    if any(f"{quote}{value}" in about for value in values for quote in "`'\""):
        return False
    # The words in quotes are the values, and these only describe them.
    return len(re.findall(r"""(?<!\w)[`'"]([\w-]{1,40})[`'"]""", about)) > 1


def _choices(field: Field, read: Reading, corpus: Corpus) -> list[str]:
    if not _takes_any_string(field):
        return []
    default = field.schema.get("default")
    values = (
        listed_choices(field.about or _told(field, read), name=field.head)
        or listed_codes(field.about)
        or _around_default(field)
        or _as_elsewhere(field, corpus)
    )
    if values and default == "":
        values = ["", *values]
    if isinstance(default, str) and default not in values:
        return []  # the list is not whole
    if field.head in _PLACES or field.name.lower() in map(str.lower, values):
        return []  # "State or province" names the value, and a path's list is of its endings
    if sum(bool(re.search(r"[a-z]\d+\.[\dx]", value)) for value in values) > 2:
        return []  # there will be more with the next release
    if _quotes_others(field.about, values):
        return []
    # A plain word, such as `find`, may be both a choice and a tool.
    names_tools = any(not value.isalpha() for value in corpus.tool_names.intersection(values))
    names_others = read.names.issuperset(values) or names_tools
    # The gloss of a choice may name the parameters that go with it.
    values = [value for value in values if "_" not in value or value not in read.names]
    return values if len(values) > 1 and not names_others else []


def _around_default(field: Field) -> list[str]:
    """Under any name, a row that holds the default is a row of values."""
    default = field.schema.get("default")
    if not default or not isinstance(default, str) or default not in field.about:
        return []
    values = [] if field.head in _MANY_VALUED else listed_choices(field.about, name="mode")
    return values if len(values) > 2 else []


def _as_elsewhere(field: Field, corpus: Corpus) -> list[str]:
    """Another tool's enum for this name, where the description quotes its values and no others."""
    has_quotes = sum(map(field.about.count, "`'\"")) > 3
    values = corpus.derive(_enums).get(field.name, []) if has_quotes else []
    named = set(re.findall(r"""[`'"]([\w-]{1,40})[`'"]""", field.about)) if values else set()
    return values if len(named) > 1 and named.issubset(values) else []


def _enums(corpus: Corpus) -> dict[str, list[str]]:
    return {
        field.name: values
        for tool in corpus.tools
        for field in reading(tool, corpus).top
        if isinstance(values := field.value.get("enum"), list)
        and all(isinstance(value, str) for value in values)
    }


def _told(field: Field, read: Reading) -> str:
    """What the tool's description says that the parameter is, as in "`mode` can be a or b"."""
    if field.is_nested or field.name not in read.description:
        return ""
    defined = rf"\b{re.escape(field.name)}s?[`'\"]? ?((?::|(?:can|must) be |is one of )[^\n]*)"
    found = re.search(defined, read.description)
    return sentences(found[1])[0] if found else ""


def _is_certain(field: Field, values: Sequence[object]) -> bool:
    """An enum that lacks one good value breaks the tool, so the text must offer no other."""
    others = {mention.name for mention in mentions(field.about)} - {*values, field.name}
    is_row = any(f"or {quote}{values[-1]}" in field.about for quote in ("", *"`'\""))
    may_be_blank = "empty" in field.plain or field.takes_null
    is_own = values == listed_choices(field.about, name=field.head)
    return (
        is_own
        and (is_row or has_cue(field.about))
        and not (others or may_be_blank or "prefix" in field.plain)
    )
