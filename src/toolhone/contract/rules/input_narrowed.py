from collections.abc import Iterator

from toolhone.contract.pairs import Pair, fields, lost, only_in
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule

LIMITED = "is now limited"


@rule(Category.SCHEMA, Severity.ERROR)
def input_narrowed(pair: Pair) -> Iterator[Problem]:
    """A call that was valid no longer is.

    Saved calls, skills and models with the old list in their context still send it.

    Fix: Keep accepting the old form, and give a new parameter a default.
    """
    for old, new in pair.both():
        gone, come = (
            only_in(old.input_schema, new.input_schema),
            only_in(new.input_schema, old.input_schema),
        )
        was, now = fields(old.input_schema), fields(new.input_schema)
        if len(gone) == len(come) == 1 and was[gone[0]].types == now[come[0]].types:
            message = f"`{gone[0]}` gave way to `{come[0]}`. Calls that send it break."
            yield Problem(message=message, parts=gone)
            gone += come
        else:
            for path in gone:
                yield Problem(
                    message=f"`{path}` was removed. Calls that send it break.", parts=[path]
                )
        for path, kind, detail in lost(old.input_schema, new.input_schema, but=gone):
            name = f"`{path}`" if path else "The input"
            said = "is new and required" if path in come else "is now required"
            limit = f"to {detail[5:]}" if detail.startswith("only ") else f"by {detail}"
            message = {
                "required": f"{name} {said}. Calls without it fail.",
                "name": f"{name} is no longer accepted.",
                "unlisted": f"{name} now refuses names that it does not list.",
                "limit": f"{name} {LIMITED} {limit}.",
            }.get(kind, f"{name} no longer accepts {detail}.")
            yield Problem(message=message, parts=[path] if path else [])
