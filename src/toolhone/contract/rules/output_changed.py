from collections.abc import Iterator

from toolhone.contract.pairs import Pair, lost, only_in
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing


@rule(Category.RESULTS, Severity.WARNING)
def output_changed(pair: Pair) -> Iterator[Problem]:
    """A result has a new field, or lost one of its forms.

    Old readers still work, but what used to come in the lost form now comes in another, or not at
    all. A new field is a hint.

    Fix: Say so in the release notes.
    """
    for old, new in pair.both():
        if not new.output_schema:
            continue
        if not old.output_schema:
            yield Problem(message="It now has an `outputSchema`.", severity=Severity.HINT)
            continue
        if come := only_in(new.output_schema, old.output_schema):
            message = f"Its output now also has {listing(f'`{path}`' for path in come)}."
            yield Problem(message=message, parts=come, severity=Severity.HINT)
        gone = only_in(old.output_schema, new.output_schema)
        for path, kind, detail in lost(old.output_schema, new.output_schema, but=gone):
            if kind in ("type", "value"):
                message = f"It lost an output type: `{path}` is never {detail} now."
                yield Problem(message=message, parts=[path])
