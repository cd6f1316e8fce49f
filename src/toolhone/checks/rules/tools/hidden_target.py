import re
from collections.abc import Iterator
from itertools import takewhile

from toolhone.checks.corpus import Corpus
from toolhone.checks.meaning.action import action_of
from toolhone.checks.meaning.vocabulary import concepts
from toolhone.checks.rules.tools._words import state as known
from toolhone.checks.wording.phrases import sentences
from toolhone.checks.wording.prose import Prose
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.words import stem


@rule(Category.STATE, Severity.WARNING, step="take the target as an argument")
def hidden_target(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A tool acts on a "current" or "selected" thing that no argument names.

    The same call then does different things at different times. After a long conversation, a
    parallel call or a second client, it lands on the wrong target and nothing fails. It is only a
    hint where the tool may be reading the only one that there is.

    Question: Does a tool act on something that no argument names, such as the current page, the
    selected project or the mode set by the previous call? A tool that only reports that state is
    fine.

    Fix: Add a required parameter that names the target, and remember nothing between calls.
    """
    if problem := hidden_target_of(tool, corpus):
        yield problem


def hidden_target_of(tool: ToolSpec, corpus: Corpus) -> Problem | None:
    read = reading(tool, corpus)
    return (_selects(read) or _acts_on(read, corpus)) if read.judged else None


def _selects(read: Reading) -> Problem | None:
    about = read.description
    found = about.find(known.STICKY) if about.may_have(known.STICKY_WORDS) else None
    if not found or known.HANDS_BACK.search(about.before(found) + about.after(found)):
        return None
    lead = about.before(found)
    if known.SELECTORS.isdisjoint(read.name) and (not known.SETS.search(lead) or "user " in lead):
        return None
    return Problem(
        at=("description",),
        message="It picks a target that later calls then use without naming it.",
        fix="Remove it, and have each of those calls take the target as a parameter.",
        step="pass this to each call instead",
    )


def _acts_on(read: Reading, corpus: Corpus) -> Problem | None:
    if not read.description.may_have(known.TARGET_CUES):
        return None
    # Further on, "the current" is mostly an aside.
    told = sentences(read.description.text)
    opening = Prose(". ".join([*told[:2], *filter(known.ACTS_ON.search, told[2:20])]))
    verb = action_of(read.tool).verb
    looks = verb is not None and (verb.effect == "read" or verb.name in known.COPIES_OUT)
    only_reads = looks or read.tool.effect == "read"
    for found in opening.find_all(known.TARGET):
        noun = _noun(found)
        if not noun or _is_named(noun, read) or opening.before(found).endswith(known.BECOMES):
            continue
        is_picked = found["marker"] not in known.MERELY_CURRENT
        has_selector = not concepts(noun).isdisjoint(corpus.derive(_selectable))
        is_attribute = _takes_handle(read) or f"{noun} of " in found[0] + opening.after(found)
        if is_attribute and not is_picked and not has_selector:
            continue  # "the current labels" of an issue, "the current depth of the river"
        if only_reads and _is_what_is_read(found, opening, read, is_picked or has_selector):
            continue
        phrase = found[0][: found[0].rindex(noun) + len(noun)] if found["noun"] else found[0]
        # Beside a required argument, "the selected plan" is often the one that it gives.
        may_be_given = found["marker"] in known.ALSO_GIVEN and _takes_handle(read)
        is_sure = has_selector or (not may_be_given and (is_picked or not only_reads))
        return Problem(
            at=("description",),
            message=f"It acts on {show(phrase)}, which no argument names.",
            severity=None if is_sure else Severity.HINT,
        )
    return None


def _noun(found: re.Match[str]) -> str:
    """The thing that is called current, unless it is a reading or the caller."""
    text = (found["noun"] or found["thing"] or "selection").strip()
    if not text.isascii():
        noun = re.split(known.NOUN_END_CHINESE, text)[0]
        is_reading = found["marker"] in known.MERELY_CURRENT and known.NOT_TARGETS_CHINESE.search(
            noun
        )
        return "" if is_reading else noun
    parts = list(takewhile(lambda word: word not in known.NOUN_END, text.split()))
    is_picked = found["marker"] not in (*known.MERELY_CURRENT, "active")
    if not parts or (not is_picked and not known.NOT_TARGETS.isdisjoint(parts)):
        return ""
    is_filter = found["marker"] == "active" and parts[-1].endswith("s")  # "the active alerts"
    return "" if is_filter else " ".join(parts)


def _is_named(noun: str, read: Reading) -> bool:
    if not noun.isascii():
        return any(noun[:2] in f.about.text for f in read.fields if f.head in known.HANDLES) or any(
            concepts(noun) & concepts(field.name[:99]) for field in read.fields
        )
    wanted = set(map(stem, noun.split()))
    return any(
        stem(field.head) in wanted
        or (
            field.head in known.HANDLES
            and wanted & {*map(stem, (*field.words, *field.about.words))}
        )
        for field in read.fields
    )


def _takes_handle(read: Reading) -> bool:
    return any(f.parameter.required and f.head in known.IDS for f in read.fields)


def _is_what_is_read(found: re.Match[str], text: Prose, read: Reading, is_picked: bool) -> bool:
    """A request for the current queue asks which one it is, or what it holds now."""
    if not known.TARGET_WORDS.isdisjoint(read.name):
        return True
    if not found[0].isascii():
        return not is_picked
    is_owner = found["owns"] or not known.BEFORE_TARGET.isdisjoint(text.before(found).split()[-1:])
    return not is_owner and not is_picked


def _selectable(corpus: Corpus) -> frozenset[str]:
    """What some tool picks, as `choose_kiln` picks a kiln."""
    names = (reading(tool, corpus).name for tool in corpus.tools)
    picked = (
        name[at + 1 :]
        for name in names
        for at, word in enumerate(name)
        if word in known.SELECTORS
        and (word not in ("set", "change") or not known.TARGET_WORDS.isdisjoint(name))
    )
    return frozenset(concept for rest in picked for concept in concepts(" ".join(rest)))
