from collections.abc import Iterator
from difflib import SequenceMatcher

from toolhone.contract.pairs import Pair, fields
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import listing, shorten


@rule(Category.DESCRIPTION, Severity.HINT)
def wording_changed(pair: Pair) -> Iterator[Problem]:
    """A description, or a skill's instructions, changed.

    No call breaks, but a model may now choose differently.

    Fix: If it matters, run `toolhone eval` before and after, and `toolhone compare`.
    """
    for old, new in pair.both():
        was, now = fields(old.input_schema), fields(new.input_schema)
        paths = [p for p in was if p in now and _differ(was[p].description, now[p].description)]
        texts = [f"`{path}`" for path in paths]
        if old.definition.get("body") != new.definition.get("body"):
            texts.insert(0, "its instructions")
        if _differ(old.description, new.description):
            texts.insert(0, f"its description ({_what_changed(old.description, new.description)})")
        if texts:
            tokens = f", {pair.tokens:+,} tokens in all" if pair.tokens else ""
            yield Problem(message=f"Reworded: {listing(texts)}{tokens}.", parts=paths)


def _differ(one: str, other: str) -> bool:
    return one.split() != other.split()


def _what_changed(one: str, other: str) -> str:
    old, new = one.split()[:500], other.split()[:500]
    steps = [step for step in SequenceMatcher(None, old, new).get_opcodes() if step[0] != "equal"]
    if not steps:
        return "near its end"
    first, last = steps[0], steps[-1]
    was, now = (
        shorten(" ".join(w), 70) for w in (old[first[1] : last[2]], new[first[3] : last[4]])
    )
    return (
        f'"{was}" is now "{now}"' if was and now else f'adds "{now}"' if now else f'drops "{was}"'
    )
