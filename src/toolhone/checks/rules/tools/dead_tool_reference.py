from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.rules.tools._references import names_missing_tool
from toolhone.checks.wording.prose import Prose
from toolhone.checks.wording.reading import quoted, reading
from toolhone.core.documents import Pointer
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, Subject, rule
from toolhone.core.text import nearest
from toolhone.core.words import stem, words


@rule(Category.LINKS, Severity.WARNING, step="name a tool that exists")
def dead_tool_reference(corpus: Corpus) -> Iterator[Problem]:
    """A description, or a server's instructions, names a tool that is not there.

    It is usually left over from a rename. The model calls the missing tool, or tells the user
    that the job cannot be done.

    Fix: Name the tool that does that job now, or remove the sentence.
    """
    for tool in corpus.tools:
        yield from _check(tool, reading(tool, corpus).texts, corpus)
    for server in corpus.servers:
        yield from _check(server.label, [((), Prose(server.instructions))], corpus)


def _check(
    subject: Subject, texts: list[tuple[Pointer, Prose]], corpus: Corpus
) -> Iterator[Problem]:
    found = [(at, mention) for at, text in texts for mention in text.mentions]
    # `"undo_all": ...` explains a value, which the other parameters may then name.
    values = {m.name for _, m in found if m.is_quoted and m.after.startswith(":")}
    dead = {m.name: at for at, m in found if m.name not in values and names_missing_tool(m, corpus)}
    if dead:
        first, at = next(iter(dead.items()))
        # Comparing with every name of a long list, for each of its tools, would be quadratic.
        alike = corpus.derive(_by_last_word).get(stem(words(first)[-1]), [])[:50]
        close = nearest(
            first, (name for name in alike if name != getattr(subject, "name", "")), 0.8
        )
        names = "Its instructions name" if isinstance(subject, str) else "It names"
        yield Problem(
            subject=subject,
            at=at,
            parts=dead,
            message=f"{names} {quoted(list(dead))}, but there is no such tool."
            + (f" The nearest is `{close}`." if close else ""),
        )


def _by_last_word(corpus: Corpus) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for tool in corpus.tools:
        for word in reading(tool, corpus).name[-1:]:
            found.setdefault(stem(word), []).append(tool.name)
    return found
