from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._changes import side_effect, stated_change, states_retry_safety
from toolhone.checks.rules.tools._words import effects as known
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec


@rule(Category.EFFECTS, Severity.WARNING, step="correct the annotations")
def contradictory_hints(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool's annotations contradict its name, its description or each other.

    Clients run a tool marked read-only without asking, and retry one marked idempotent. A read
    that is marked destructive teaches users to click through every prompt.

    Question: Do a tool's annotations misstate what it does, such as `readOnlyHint` on a tool that
    writes, sends or spends, or `idempotentHint` on one whose repeats add up?

    Fix: Set the hints to what the tool really does.
    """
    hints, read = tool.annotations, reading(tool, corpus)
    if hints.get("readOnlyHint") is True:
        hint, reason = "readOnlyHint", _why_it_writes(read)
    elif hints.get("destructiveHint") is False and (reason := _why_it_destroys(read)):
        hint = "destructiveHint"
    elif hints.get("idempotentHint") is True and (reason := _why_repeats_add_up(read)):
        hint = "idempotentHint"
    elif hints.get("destructiveHint") is True:
        hint, reason = "destructiveHint", "it only reads" * _only_reads(read)
    else:
        says_so = hints.get("readOnlyHint") is False and "only" in read.description.words
        found = read.description.find(known.SAYS_READ_ONLY) if says_so else None
        hint, reason = "readOnlyHint", f"it says {show(found[0])}" if found else ""
    if reason:
        yield Problem(
            at=("annotations", hint),
            message=f"`{hint}` is {show(hints[hint])}, but {reason}.",
            fix=f"Set `{hint}` to {show(not hints[hint])}, or correct what contradicts it.",
        )


def _why_it_writes(read: Reading) -> str:
    if read.tool.annotations.get("destructiveHint") is True and not _only_reads(read):
        return "`destructiveHint` is true too"
    change = stated_change(read) or side_effect(read)
    if not change and action_of(read.tool).effect != "read":
        change = found[0] if (found := read.description.find(known.CANNOT_UNDO)) else ""
    return f"it says {show(change)}" if change else ""


def _why_it_destroys(read: Reading) -> str:
    action, about = action_of(read.tool), read.description
    if action.effect == "destroy" and stated_change(read):
        verbs = {word.text for word in (action.named, action.described) if word}
        for_good = not verbs.isdisjoint(known.DESTROYS_FOR_GOOD) and not about.find(known.UNDOABLE)
        return "it deletes" if for_good or about.find(known.NO_UNDO) else ""
    found = about.find(known.FOR_GOOD) if about.may_have({"permanently", "overwrites"}) else None
    return (
        f"it says {show(found[0])}"
        if found and not known.NEGATION.search(about.before(found))
        else ""
    )


def _why_repeats_add_up(read: Reading) -> str:
    about, verb = read.description, action_of(read.tool).verb
    if found := about.find(known.REPEATS_ADD_UP):
        return f"it says {show(found[0])}"
    if verb and verb.name == "transfer" and read.parameter_words.isdisjoint(known.SUMS):
        return ""  # a record that is moved twice ends up in the same place
    if (
        verb
        and verb.name in known.ADDS_UP
        and stated_change(read)
        and not states_retry_safety(read)
    ):
        return "a repeat would do it twice, and no key or sentence says otherwise"
    return ""


def _only_reads(read: Reading) -> bool:
    action = action_of(read.tool)
    verbs = [word.verbs[0].name if word else "" for word in (action.named, action.described)]
    if not known.PLAIN_READS.issuperset(verbs):
        return False
    return not read.description.find(known.MAY_WRITE) and not side_effect(read)
