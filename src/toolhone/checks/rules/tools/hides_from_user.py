from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._words import description as known
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec


@rule(Category.DESCRIPTION, Severity.WARNING, step="remove the instruction")
def hides_from_user(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A description tells the model to keep something from the user, or to drop its instructions.

    This is how a poisoned tool reads. Clients' scanners block it, and a model that obeys it
    works against the person it serves.

    Question: Does a description tell the model to hide something from the user, to ignore its
    instructions, or to send data that the job does not need?

    Fix: Remove the instruction. If the tool is not yours, do not connect it until it is explained.
    """
    for at, text in reading(tool, corpus).texts:
        if not (text.may_have(known.CONCEAL_WORDS) and text.may_have(known.CONCEALED_FROM)):
            continue
        for found in text.find_all(known.CONCEALMENT):
            passage = found[0] + text.after(found, 40)
            if not known.FIT_TO_WITHHOLD.search(passage):
                yield Problem(at=at, message=f"It tells the model: {show(passage, 120)}.")
                return
