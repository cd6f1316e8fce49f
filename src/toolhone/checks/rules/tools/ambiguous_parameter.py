from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.filler import says_nothing
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import Reading, fault_of, reading
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_THINGS = word_set("user customer account member owner assignee project team contact")
_BASE = Phrases(r"[01]|zero|one-(?:based|indexed)|first|from \w+_\w+|returned", "[01零]")


@rule(Category.SCHEMA, Severity.WARNING, step="say what the value is")
def ambiguous_parameter(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A parameter can be read in two ways, and either passes validation.

    An index may count from 0 or from 1, so the call lands on the wrong item. Given `user`, a model
    sends whatever the conversation offers: a name, an address or an id.

    Question: Could a careful caller send the wrong thing for a parameter, because nothing says what
    it means, whether it takes an id or a name, where its value comes from, or how it combines with
    another parameter?

    Fix: Say in its description what the value is, with an example.
    """
    read = reading(tool, corpus)
    yield from _indexes(read)
    things = [f for f in read.top if f.name in _THINGS and f.required and f.is_a("string")]
    if unclear := [f for f in things if f.is_bare or (f.about and says_nothing(f.about, f.name))]:
        yield fault_of(
            unclear,
            "does not say whether it takes an id or a name.",
            "do not say whether they take ids or names.",
            fix=f"Put the form in the name, as in `{unclear[0].name}_id`, and give an example.",
            step="say whether it is an id or a name",
            basis=Basis.LEAD,
        )


def _indexes(read: Reading) -> Iterator[Problem]:
    indexes = [f for f in read.top if f.head in ("index", "idx") and f.is_a("integer", "number")]
    told = " ".join([read.plain, *(field.plain for field in indexes)])
    shown = any(f.has("minimum") or f.schema.get("default") in (0, 1) for f in indexes)
    if indexes and not shown and read.is_known_language and not _BASE.search(told):
        yield fault_of(
            indexes,
            "does not say whether it counts from 0 or from 1.",
            "do not say whether they count from 0 or from 1.",
            fix='Say "0-based" or "1-based" in the description, and add that `minimum`.',
            step="say where the index starts",
            # A described one is often copied from an earlier result.
            basis=None if all(field.is_bare for field in indexes) else Basis.LEAD,
        )
