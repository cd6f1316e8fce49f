from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show

CLIENT_CUT = 2048  # characters that Claude Code keeps of a description, or of instructions


@rule(Category.BUDGET, Severity.WARNING, step="shorten the description")
def truncated_text(corpus: Corpus) -> Iterator[Problem]:
    """A description, or a server's instructions, is longer than clients keep.

    Claude Code cuts both at 2,048 characters and says nothing, so the model never sees the end.
    Other clients send it all, on every request.

    Fix: Keep what decides a call within 2,048 characters. Move details to the parameters'
    descriptions, to error messages, or to a resource that is read when needed.
    """
    for tool in corpus.tools:
        if len(tool.description) > CLIENT_CUT:
            yield Problem(
                subject=tool, at=("description",), message=_cut("description has", tool.description)
            )
    for server in corpus.servers:
        if len(server.instructions) > CLIENT_CUT:
            message = _cut("instructions have", server.instructions)
            yield Problem(subject=server.label, message=message, step="shorten the instructions")


def _cut(what: str, text: str) -> str:
    last = " ".join(text[CLIENT_CUT - 40 : CLIENT_CUT].split()[-5:])
    return f"Its {what} {len(text):,} characters, and Claude Code cuts it after {show(last)}."
