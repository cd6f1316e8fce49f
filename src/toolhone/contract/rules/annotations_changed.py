from collections.abc import Iterator

from toolhone.contract.pairs import Pair
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, show

_EFFECTS = {
    "read": "read-only",
    "idempotent": "a write that is safe to repeat",
    "write": "a write that destroys nothing",
    "destructive": "destructive",
}


@rule(Category.EFFECTS, Severity.WARNING)
def annotations_changed(pair: Pair) -> Iterator[Problem]:
    """What a tool says of its effects changed.

    Clients go by this when they ask the user before a call, retry it, or run it beside others.
    Any other change of annotations is a hint.

    Fix: Check that the new annotations are true, and say so in the release notes.
    """
    for old, new in pair.both():
        if old.effect != new.effect:
            was = _EFFECTS[old.effect] if old.annotations else "unmarked"
            now = _EFFECTS[new.effect] if new.annotations else "unmarked, so taken as destructive"
            yield Problem(message=f"It became {now}. It was {was}.")
        elif changes := [
            f"`{key}` is {_value(new.annotations.get(key))}"
            for key in {**old.annotations, **new.annotations}
            if key != "title" and old.annotations.get(key) != new.annotations.get(key)
        ]:
            yield Problem(message=f"Now {listing(changes)}.", severity=Severity.HINT)


def _value(hint: object) -> str:
    return "not set" if hint is None else show(hint)
