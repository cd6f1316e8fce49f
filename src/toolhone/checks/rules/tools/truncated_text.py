from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.targets import limits
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show

_KEPT: int = limits("characters kept")["claude-code"]


@rule(Category.BUDGET, Severity.WARNING, step="shorten the description")
def truncated_text(corpus: Corpus) -> Iterator[Problem]:
    """A description, or a server's instructions, is longer than clients keep.

    Claude Code cuts both at 4,096 characters and says nothing, so the model never sees the end. It
    keeps more of a tool that it loads through tool search. Other clients send it all, on every
    request.

    Fix: Keep what decides a call within 4,096 characters. Move details to the parameters'
    descriptions, to error messages, or to a resource that is read when needed.
    """
    for tool in corpus.tools:
        if len(tool.description) > _KEPT:
            message = _cut("description has", tool.description)
            yield Problem(subject=tool, at=("description",), message=message)
    for server in corpus.servers:
        if len(server.instructions) > _KEPT:
            message = _cut("instructions have", server.instructions)
            yield Problem(subject=server.label, message=message, step="shorten the instructions")


def _cut(what: str, text: str) -> str:
    last = " ".join(text[_KEPT - 40 : _KEPT].split()[-5:])
    return f"Its {what} {len(text):,} characters, and Claude Code cuts it after {show(last)}."
