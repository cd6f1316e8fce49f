import re
from collections.abc import Iterator

from toolhone.checks.meaning.action import action_of
from toolhone.checks.meaning.vocabulary import concepts
from toolhone.checks.rules.tools._words import description as known
from toolhone.checks.wording.filler import says_nothing
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.words import words

_NAMES_A_PRODUCT = re.compile(r"[a-z] (?:in|from|to) [A-Z][a-z]")  # whatever the word means


@rule(Category.DESCRIPTION, Severity.WARNING, step="say what it does")
def vague_description(tool: ToolSpec) -> Iterator[Problem]:
    """A description does not say what the tool does.

    A placeholder, or words such as "handles data", would fit any tool, so a model cannot tell
    when this one applies.

    Question: Is a description wrong or misleading, or so general that a model could not tell what
    the tool does and returns? Compare it with the name, the parameters and the sibling tools.

    Fix: Say what the tool does and to what, when to use it and what it returns.
    """
    if is_vague(tool):
        yield Problem(
            at=("description",),
            message=f"{show(tool.description.strip())} could describe any tool.",
        )


def is_vague(tool: ToolSpec) -> bool:
    text = tool.description.strip()
    if not text or _NAMES_A_PRODUCT.search(text[:200]):
        return False
    if not says_nothing(text):
        waves_hand = len(text) < 200 and not known.HAND_WAVING.isdisjoint(words(text))
        return waves_hand and says_nothing(text, tool.name)
    # `get_task`, "Returns a task with its results": here the general word is the very subject.
    action = action_of(tool)
    return not (action.effect and action.object and concepts(text).issuperset(action.object))
