from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._changes import (
    is_made_in_reply,
    stated_change,
    states_retry_safety,
)
from toolhone.checks.rules.tools._words import effects as known
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec


@rule(Category.EFFECTS, Severity.WARNING, step="say whether a retry is safe")
def unstated_retry_safety(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A write does not say whether calling it twice does it twice.

    After a time-out a model cannot know whether the call went through, and it tends to call
    again. This is a warning where that would pay or book twice, and a hint where it would make or
    send a second thing. Setting or deleting twice does no harm, so those are left alone.

    Question: Would repeating a call after a time-out pay, book or send twice, with no idempotency
    key and no word of that in the description?

    Fix: Say in the description what a repeat does, or set MCP's `idempotentHint` to true or false.
    Best of all, take an idempotency key.
    """
    if tool.effect == "read" or isinstance(tool.annotations.get("idempotentHint"), bool):
        return
    verb, read = action_of(tool).verb, reading(tool, corpus)
    if not (verb and verb.name in known.MAKES_ANOTHER and read.description and read.judged):
        return
    if not is_made_in_reply(read) and not states_retry_safety(read):
        yield Problem(
            message="A repeated call may do it twice, and nothing says whether it does.",
            severity=None if _costs_money(verb.name, read) else Severity.HINT,
        )


def _costs_money(verb: str, read: Reading) -> bool:
    if verb in ("create", "send"):
        return not known.MONEY.isdisjoint(read.name[-1:])
    if verb in ("buy", "transfer"):  # branches are checked out, and issues transferred
        is_of_money = bool(
            known.MONEY.intersection((*read.name, *read.parameter_words)) - {"transfer"}
        )
        if not is_of_money and not read.description.find(known.MONEY_TALK):
            return False
    return (verb in known.MOVES_MONEY or verb == "book") and bool(stated_change(read))
