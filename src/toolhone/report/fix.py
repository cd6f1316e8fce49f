"""The patch of `fix`, and what is left to do."""

from collections import Counter
from typing import TYPE_CHECKING

from toolhone.core.text import plural, printable

if TYPE_CHECKING:
    from toolhone.edit.policy import Repairs

_HEADINGS = {"undone": "Undone", "held": "Held back", "left": "Left for you"}


def summary(repairs: "Repairs") -> str:
    """No line of it reads as part of a patch, so the whole output can be applied."""
    lines = []
    for status, heading in _HEADINGS.items():
        by_reason: dict[str, list[str]] = {}
        for outcome in (outcome for outcome in repairs.outcomes if outcome.status == status):
            place = f"{outcome.location}: " if outcome.location.line else ""
            entry = f"  {place}{outcome.change.instruction}"
            by_reason.setdefault(outcome.reason, []).append(entry)
        for reason, entries in by_reason.items():
            lines += [f"{heading}: {reason}.", *dict.fromkeys(entries), ""]
    return printable("\n".join([*lines, _totals(repairs), *repairs.notes]))


def _totals(repairs: "Repairs") -> str:
    count = Counter(outcome.status.value for outcome in repairs.outcomes)
    rest = ", ".join(f"{count[s]:,} {name.lower()}" for s, name in _HEADINGS.items() if count[s])
    rest = f"; {rest}." if rest else "."
    if count["written"]:
        written = [o.change for o in repairs.outcomes if o.status == "written"]
        of_tools = all(c.at[0] not in ("text", "frontmatter", "executable") for c in written)
        verb = "Wrote and proved" if of_tools else "Wrote"
        return f"{verb} {plural(len(written), 'change')}{rest}"
    if count["ready"]:
        return f"{plural(count['ready'], 'change')} in the patch{rest} Add --apply to write it."
    return f"No file was changed{rest}" if repairs.outcomes else "Nothing to change."
