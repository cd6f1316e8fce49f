from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import reading
from toolhone.core.effects import seems_to_read
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_RISKY = word_set("pay charge refund transfer buy purchase book reserve send publish deploy purge")
_FAILURE = Phrases(
    r"fail\w*|errors?|refus\w+|reject\w*|declin\w+|cannot|if", "失[败敗]|[错錯][误誤]|[无無]法"
)


@rule(Category.ERRORS, Severity.HINT, step="say how it fails", basis=Basis.LEAD)
def unstated_failure(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A risky tool says nothing of how it fails.

    When a payment, a booking, a message or a lasting deletion goes wrong, the model must know
    whether anything happened, and whether to retry, change the arguments or ask. `toolhone probe`
    shows what the server really answers.

    Question: Does a tool that pays, sends or deletes leave unsaid a likely failure, or report
    failure in a way that a model would take for success?

    Fix: Name the likely failures, and say for each what was changed and what to do next.
    """
    read = reading(tool, corpus)
    if _RISKY.isdisjoint(read.name[:2]) or seems_to_read(tool) or not read.is_known_language:
        return
    if read.plain and not _FAILURE.search(read.plain):
        yield Problem(
            at=("description",),
            message="It is hard to take back, and does not say how it can fail.",
        )
