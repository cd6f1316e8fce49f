from collections.abc import Iterator

from toolhone.contract.pairs import Pair, lost, only_in
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule


@rule(Category.RESULTS, Severity.ERROR)
def output_broken(pair: Pair) -> Iterator[Problem]:
    """A result may hold what it never did, or lack what it had.

    Code that reads `structuredContent` relies on the old `outputSchema`.

    Fix: Keep the old fields as they were, and put what is new in further ones.
    """
    for old, new in pair.both():
        if not old.output_schema:
            continue
        if not new.output_schema:
            yield Problem(
                message="Its `outputSchema` was removed. Code that reads its data breaks."
            )
            continue
        gone = only_in(old.output_schema, new.output_schema)
        for path in gone:
            yield Problem(message=f"Its output no longer has `{path}`.", parts=[path])
        come = only_in(new.output_schema, old.output_schema)
        for path, kind, detail in lost(new.output_schema, old.output_schema, but=[*gone, *come]):
            name = f"Its output's `{path}`" if path else "Its output"
            if kind not in (
                "name",
                "unlisted",
            ):  # a reader passes over a field that it does not know
                message = {
                    "required": f"{name} may now be missing.",
                    "limit": f"{name} is no longer limited by {detail}.",
                }.get(kind, f"{name} may now be {detail}, which readers do not expect.")
                yield Problem(message=message, parts=[path] if path else [])
