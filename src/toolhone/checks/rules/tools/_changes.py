"""What a tool's own words say that it changes."""

from toolhone.checks.meaning.action import action_of
from toolhone.checks.rules.tools._words import effects as known
from toolhone.checks.wording.reading import Reading


def stated_change(read: Reading) -> str:
    """The verb by which it plainly says that it writes, if it does."""
    action = action_of(read.tool)
    named, described = action.named, action.described if read.judged else None
    if described and described.verbs[0].effect == "read":
        return ""
    if not known.REPORTS.isdisjoint(read.name[-1:]) and known.ACTS_ON_REPORTS.isdisjoint(read.name):
        return ""  # in `transfer_history` the first word is a noun
    if is_made_in_reply(read):
        return ""
    writing = [w for w in (described, named) if w and w.verbs[0].effect in ("write", "destroy")]
    plain = [word for word in writing if word.text not in known.WEAK_VERBS]
    if plain:
        return plain[0].text
    is_named_read = named is not None and named.verbs[0].effect == "read"
    return (
        writing[0].text
        if len(writing) == 2 and not is_named_read and writing[0].text in known.OFTEN_WRITES
        else ""
    )


def is_made_in_reply(read: Reading) -> bool:
    """`create_chart` stores nothing, unless it takes the id of a place to put the chart."""
    is_stored = any(field.head == "id" for field in read.fields)
    is_pure = not known.MADE_IN_REPLY.isdisjoint(read.name[-1:])
    return is_pure and not is_stored and known.DESTROYS_FOR_GOOD.isdisjoint(read.name)


def side_effect(read: Reading) -> str:
    """A change that the description mentions in passing, as in "and marks them as read"."""
    about = read.description
    if not about.may_have(known.SIDE_EFFECT_WORDS):
        return ""
    for found in about.find_all(known.SIDE_EFFECT):
        if not known.NEGATION.search(about.before(found)):
            return found[0] + about.after(found, 30).split(",")[0]
    return ""


def states_retry_safety(read: Reading) -> bool:
    has_key = not known.RETRY_KEYS.isdisjoint(read.parameter_words)
    return has_key or read.description.find(known.RETRY_SAFETY) is not None
