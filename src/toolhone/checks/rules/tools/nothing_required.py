import re
from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Field, Reading, fault_of, quoted, reading
from toolhone.core.effects import verb_of
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import required_names
from toolhone.core.rule import Problem, rule

_ACTS = word_set("create update edit delete remove cancel move")
_UNIONS = word_set("anyOf oneOf allOf")
_MAY_OMIT = r"optional|default| or |one of|omit|if not|required|current"


@rule(Category.SCHEMA, Severity.WARNING, step="require the id")
def nothing_required(corpus: Corpus) -> Iterator[Problem]:
    """A tool requires nothing, not even the id of what it acts on.

    A model takes every parameter for optional, and a call with none passes validation. The
    `required` lists were probably never written, or were lost on the way.

    Fix: Name in `required` each parameter that the tool cannot work without.
    """
    for tools in corpus.lists.values():
        if any(required_names(tool.input_schema) for tool in tools):
            for tool in tools:
                yield from _acts_on_nothing(reading(tool, corpus))
        for tool in tools:
            yield from _optional_wrapper(reading(tool, corpus))
        if any(required_names(schema) for tool in tools for _, schema in tool.subschemas):
            continue
        lacking = [(tool, ids) for tool in tools if (ids := _own_id(reading(tool, corpus)))]
        for tool, ids in lacking if len(lacking) > 1 else ():
            yield fault_of(
                ids,
                "names what the tool acts on, and is not required.",
                "",
                subject=tool,
                fix=f"Add `{ids[0].name}` to `required`.",
            )


def _own_id(read: Reading) -> list[Field]:
    ids = [f for f in read.top if f.head == "id" and set(f.words[:-1]) <= set(read.name)]
    is_alone = len(read.top) == 1 or verb_of(read.tool) in ("delete", "update")
    is_sure = len(ids) == 1 and is_alone and "default" not in str(ids[0].schema).lower()
    return ids if is_sure and "optional" not in ids[0].plain else []


def _acts_on_nothing(read: Reading) -> Iterator[Problem]:
    if any(field.required for field in read.top) or read.tool.input_schema.keys() & _UNIONS:
        return
    ids = [f for f in read.top if f.head == "id" and "default" not in f.schema]
    things = [field.words[:-1] for field in read.top if field.head in ("id", "key", "name")]
    ids = [f for f in ids if things.count(f.words[:-1]) == 1 or len(f.words) == 1]  # or by its key
    verb = verb_of(read.tool)
    # A new thing may have one optional parent.
    if verb not in _ACTS or len(ids) < (2 if verb == "create" else 1):
        return
    if not re.search(_MAY_OMIT, " ".join([read.plain, *(field.plain for field in ids)])):
        yield Problem(
            subject=read.tool,
            at=ids[0].pointer,
            parts=[field.name for field in ids],
            message=f"It requires nothing, not even {quoted(field.name for field in ids)}.",
            fix="Add those that it cannot work without to `required`. If any one of several "
            "will do, say so in the description.",
        )


def _optional_wrapper(read: Reading) -> Iterator[Problem]:
    if len(read.top) != 1 or (wrapper := read.top[0]).required or "default" in wrapper.schema:
        return
    if wrapper.is_a("object") and not wrapper.about and required_names(wrapper.schema):
        yield fault_of(
            [wrapper],
            "holds all that the tool requires, and is not required itself.",
            "",
            subject=read.tool,
            fix=f"Add `{wrapper.name}` to `required`.",
        )
