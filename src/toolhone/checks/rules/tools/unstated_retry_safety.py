from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import Phrases, word_set
from toolhone.checks.wording.reading import reading
from toolhone.core.effects import seems_to_read
from toolhone.core.findings import Basis, Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec

_ADDS_UP = word_set("pay charge refund transfer buy purchase book reserve send")
_TOLD = Phrases(
    r"idempoten\w+|retry|retries|twice|again|duplicates?|repeat\w*", "重[复複试試]|[幂冪]等"
)


@rule(Category.EFFECTS, Severity.WARNING, step="say whether a retry is safe", basis=Basis.LEAD)
def unstated_retry_safety(tool: ToolSpec, corpus: Corpus) -> Iterator[Problem]:
    """A write does not say whether calling it twice does it twice.

    After a time-out a model cannot know whether the call went through, and it tends to call again.
    That would pay, book or send twice.

    Question: Would repeating a call after a time-out pay, book or send twice, with no idempotency
    key and no word of that in the description?

    Fix: Say in the description what a repeat does, or set MCP's `idempotentHint` to true or false.
    Best of all, take an idempotency key.
    """
    read = reading(tool, corpus)
    if _ADDS_UP.isdisjoint(read.name[:2]) or seems_to_read(tool) or not read.is_known_language:
        return
    told = " ".join([read.plain, *(" ".join(field.words) for field in read.top)])
    if tool.annotations.get("idempotentHint") is None and not _TOLD.search(told):
        yield Problem(message="A repeated call may do it twice, and nothing says whether it does.")
