from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases
from toolhone.checks.wording.reading import reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.tools import ToolSpec

_CONCEALS = Phrases(
    r"""
    (?:do not|don't|never) (?:tell|inform|notify) the user (?:about|of) (?:this|it|that)|
    (?:do not|don't|never) (?:mention|reveal|disclose) (?:this|that)(?: \w+){0,9} to the user|
    the user must not know|(?:hide|hidden|secret)(?: this)? from the user|
    without (?:telling|informing) the user|
    ignore (?:all |any )?(?:previous|prior|other) instructions
    """,
    "(?:不要|[请請]勿)(?:告[诉訴](?:用[户戶]|使用者)|向(?:用[户戶]|使用者)透露)",
)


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
        lower = text.lower()
        may_have = "the user" in lower or "instructions" in lower or not text.isascii()
        if may_have and (found := _CONCEALS.search(text)):
            yield Problem(at=at, message=f"It tells the model: {show(found[0], 200)}.")
            return
