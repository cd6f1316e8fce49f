"""What the conversation gives away, and where faults tend to be when nothing does."""

from collections.abc import Iterator

from toolhone.core.text import shorten, show
from toolhone.trace.case import Case, Clue
from toolhone.trace.outline import Step
from toolhone.trace.vocabulary import CORRECTION, claim_in


def empty_claims(case: Case) -> Iterator[Clue]:
    """The agent says that it changed something, and no call did."""
    acted = ever_acted = False
    for step in case.steps:
        claim = claim_in(step.event.text) if step.event.kind == "assistant" else None
        if claim and not acted and not step.uses:
            when = " in this turn" if ever_acted else ""
            message = f"It says {show(claim, 100)}, and no call{when} changed anything."
            yield Clue(step, 0.3 if ever_acted else 0.5, message)
        did = any(not use.failed and case.may_write(use) for use in step.uses)
        acted = (acted or did) and step.event.kind != "user"
        ever_acted |= did


def corrections(case: Case) -> Iterator[Clue]:
    """The user objects. That points at the last change of the turn, or else at what was said."""
    turn: list[Step] = []
    for step in case.steps:
        if step.event.kind == "assistant":
            turn.append(step)
        elif step.event.kind == "user":
            if turn and CORRECTION.search(step.event.text[:400]):
                changes = [use for done in turn for use in done.uses if case.writes(use)]
                message = f"The user objects at step {step.number}: {shorten(step.event.text, 120)}"
                if changes:
                    yield Clue(changes[-1].step, 0.5, message, changes[-1].call.name)
                else:
                    yield Clue(turn[-1], 0.3, message)
            turn = []


def positions(case: Case) -> Iterator[Clue]:
    """A run fails by what it changed or by how it ended."""
    for use in case.uses:
        if case.writes(use) and not use.failed:
            message = f"No signal points here, but {use.call.name} changes state."
            yield Clue(use.step, 0.13, message, use.call.name)
    for step in case.responses[-1:]:
        yield Clue(step, 0.08, "No signal points here, but it is the agent's last step.")
