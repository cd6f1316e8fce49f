from collections.abc import Iterator

from toolhone.contract.pairs import Pair, fields, lost, only_in
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.SCHEMA, Severity.HINT)
def input_widened(pair: Pair) -> Iterator[Problem]:
    """A tool accepts more than it did.

    Every call that was valid still is.

    Fix: Raise the minor version.
    """
    for old, new in pair.both():
        gone, come = (
            only_in(old.input_schema, new.input_schema),
            only_in(new.input_schema, old.input_schema),
        )
        now = fields(new.input_schema)
        for path in come:
            if not now[path].required:
                yield Problem(message=f"`{path}` is new, and optional.", parts=[path])
        for path, kind, detail in lost(new.input_schema, old.input_schema, but=[*gone, *come]):
            name = f"`{path}`" if path else "The input"
            message = {
                "required": f"{name} is no longer required.",
                "name": f"{name} is now accepted.",
                "unlisted": f"{name} no longer refuses names that it does not list.",
                "limit": f"{name} is no longer limited by {detail}.",
            }.get(kind, f"{name} now also accepts {detail}.")
            yield Problem(message=message, parts=[path] if path else [])
