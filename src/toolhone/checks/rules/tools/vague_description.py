from collections.abc import Iterator

from toolhone.checks.wording.filler import says_nothing
from toolhone.checks.wording.reading import name_words
from toolhone.core.effects import verb_of
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec
from toolhone.core.words import stem, words


@rule(Category.DESCRIPTION, Severity.WARNING, step="say what it does")
def vague_description(tool: ToolSpec) -> Iterator[Problem]:
    """A description does not say what the tool does.

    A placeholder, or words such as "handles data", would fit any tool, so a model cannot tell
    when this one applies.

    Question: Is a description wrong or misleading, or so general that a model could not tell what
    the tool does and returns? Compare it with the name, the parameters and the sibling tools.

    Fix: Say what the tool does and to what, when to use it and what it returns.
    """
    text = tool.description.strip()
    if text and says_nothing(text):
        # In `get_task`, "Returns a task" has a general word for its very subject.
        nouns = {stem(word) for word in name_words(tool.name) if word != verb_of(tool)}
        is_subject = not nouns.isdisjoint(map(stem, words(text)))
        yield Problem(
            at=("description",),
            message=f"{show(text, 210)} could describe any tool.",
            basis=Basis.LEAD if is_subject else None,
        )
