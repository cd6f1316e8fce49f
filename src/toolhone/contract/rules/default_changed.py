from collections.abc import Iterator

from toolhone.contract.pairs import Pair, fields
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show


@rule(Category.SCHEMA, Severity.WARNING)
def default_changed(pair: Pair) -> Iterator[Problem]:
    """A parameter's default changed.

    The same call now does something else, and nothing fails to show it. A default that is only
    newly stated, or no longer stated, is a hint.

    Fix: Keep the old default, or say so in the release notes.
    """
    for old, new in pair.both():
        now = fields(new.input_schema)
        for path, parameter in fields(old.input_schema).items():
            was = parameter.schema.get("default")
            if path not in now or was == (default := now[path].schema.get("default")):
                continue
            before, after = ("none" if value is None else show(value) for value in (was, default))
            yield Problem(
                message=f"The default of `{path}` went from {before} to {after}.",
                parts=[path],
                severity=Severity.HINT if was is None or default is None else None,
            )
