import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._words import schema as known
from toolhone.checks.wording.choices import listed_choices
from toolhone.checks.wording.phrases import sentences
from toolhone.checks.wording.prose import Prose
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, shorten
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

_IN_JSON = re.compile(r'": ?["\[{]')  # an example call


@rule(Category.SCHEMA, Severity.WARNING, step="add an enum")
def choices_in_prose(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter's choices are listed in prose, while its schema takes any string.

    An `enum` is enforced by validators and by constrained decoding. A sentence is not, so `High`
    and `urgent` get through where `high` was meant.

    Fix: Move the choices into an `enum`.
    """
    read = reading(tool, corpus)
    listed = [(field, found) for field in read.fields if (found := _choices(field, read, corpus))]
    if listed:
        first, values = listed[0]
        examples = listing((shorten(value, 30) for value in values), "or", most=4)
        yield fault_of(
            [field for field, _ in listed],
            f"takes any string, though its description allows only {examples}.",
            "take any string, though their descriptions list the only choices.",
            step=f"add an enum to `{shorten(first.path, 30)}`",
        )


def _choices(field: Field, read: Reading, corpus: Corpus) -> list[str]:
    takes_text = field.is_a("string") or field.value.get("type") == "string"
    is_settled = field.has("enum", "const", "pattern", "examples")
    if not takes_text or field.head in known.FREE_TEXT or is_settled:
        return []
    if field.about:
        values = listed_choices(field.about, is_choice=field.head in known.CHOICES)
        if any(len(words(value)) > 1 and value in corpus.tool_names for value in values):
            return []  # these are the tools that give the value
        if read.names.issuperset(values) and field.head not in known.CHOICES:
            return []  # "give either `text` or `file`"
        if values and known.HOLDS_MORE.search(field.about.plain[:40]):
            return []
        # The gloss of a choice may name the parameters that go with it.
        values = [value for value in values if "_" not in value or value not in read.names]
        return values if len(values) > 1 else []
    # With no description of its own, it may have a sentence in the tool's.
    if field.parameter.is_nested:
        return []  # a sentence cannot be told to be about this one
    if not field.words or not read.description.words.issuperset(field.words):
        return []
    name = " ".join(field.words)
    for sentence in sentences(read.description.plain)[:20]:
        rest = sentence.replace(field.name.lower(), name).partition(name)[2].lstrip("`'\" ")
        is_defined = rest.startswith(known.DEFINES) and not _IN_JSON.search(sentence)
        if is_defined and (values := listed_choices(Prose(rest), is_choice=False)):
            return values
    return []
