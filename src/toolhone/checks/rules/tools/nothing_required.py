from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.reading import Field, Reading, fault_of, reading
from toolhone.core.effects import verb_of
from toolhone.core.findings import Category, Severity
from toolhone.core.parameters import required_names
from toolhone.core.rule import Problem, rule


@rule(Category.SCHEMA, Severity.WARNING, step="require the id")
def nothing_required(corpus: Corpus) -> Iterator[Problem]:
    """No tool of a list requires anything, not even the id of what it acts on.

    A model takes every parameter for optional, and a call with none passes validation. The
    `required` lists were probably never written, or were lost on the way.

    Fix: Name in `required` each parameter that the tool cannot work without.
    """
    for tools in corpus.lists.values():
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
