from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.overlap import jobs
from toolhone.checks.wording.phrases import word_set
from toolhone.checks.wording.reading import Field, Reading, quoted, reading
from toolhone.core.effects import seems_to_read, verb_of
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.text import show
from toolhone.core.words import stem, words

_ENDS = [
    set(pair.split("/"))
    for pair in word_set("""
        from/to start/end begin/end min/max source/target source/destination src/dst
        origin/destination before/after since/until old/new input/output width/height
        latitude/longitude lat/lon lat/lng
    """)
]


@rule(Category.DESCRIPTION, Severity.WARNING, step="rewrite the pasted text")
def copied_description(corpus: Corpus) -> Iterator[Problem]:
    """A text was pasted from another tool or parameter, and still describes that one.

    The model is told of the wrong action or object, and cannot tell the two tools apart.

    Fix: Rewrite the text for the tool that it now stands in.
    """
    nouns = {job.read: job.nouns for job in corpus.derive(jobs)}
    for tools in corpus.lists.values():
        owners: dict[tuple[str, str], list[Reading]] = {}
        for read in (reading(tool, corpus) for tool in tools):
            yield from _twins(read)
            for path, text in (("", read.plain), *((f.path, f.plain) for f in read.top)):
                if text:
                    owners.setdefault((path, text), []).append(read)
        for (path, text), (first, *rest) in owners.items():
            # Two names for one tool are another rule's.
            if not path and len({(r.names, nouns.get(r)) for r in (first, *rest)}) > 1:
                others = [read.tool.name for read in rest]
                yield Problem(
                    subject=first.tool,
                    at=("description",),
                    related=others,
                    message=f"It has the very description of {quoted(others)}.",
                    fix="Say in each description what that tool does, and the others do not.",
                )
            elif path and len(rest) == 1:
                yield from _left_over(path, text, first, rest[0])
                yield from _left_over(path, text, rest[0], first)


def _twins(read: Reading) -> Iterator[Problem]:
    """The two ends of a range or a route, with one text."""
    seen: dict[str, Field] = {}
    for field in read.top:
        first = seen.setdefault(field.plain, field)
        ends = {*first.words} ^ {*field.words}
        if field.plain and ends in _ENDS and not ends.issubset(words(field.plain)):
            yield Problem(
                subject=read.tool,
                at=field.pointer,
                parts=[field.path],
                message=f"`{field.path}` has the very description of `{first.path}`.",
                fix=f"Say in each of `{first.path}` and `{field.path}` which of the two it is.",
                severity=Severity.HINT,  # their names already tell them apart
            )


def _left_over(path: str, text: str, copy: Reading, source: Reading) -> Iterator[Problem]:
    """The names differ in one verb, and the shared text has the other tool's."""
    differing = [pair for pair in zip(copy.name, source.name, strict=False) if pair[0] != pair[1]]
    if len(copy.name) != len(source.name) or len(differing) != 1:
        return
    (own, other), said = differing[0], words(text)
    is_foreign = stem(other) not in map(stem, words(f"{copy.plain} {path}"))
    # "The item to get" reads well enough in any tool.
    is_action = other == verb_of(source.tool) and not seems_to_read(source.tool)
    if is_action and is_foreign and other in said and own not in said:
        field = next(field for field in copy.top if field.path == path)
        yield Problem(
            subject=copy.tool,
            at=field.pointer,
            related=[source.tool.name],
            parts=[path],
            message=f"`{path}` is described as in `{source.tool.name}`: {show(field.about)}.",
            fix=f'Write "{own}" for "{other}" in the description of `{path}`.',
        )
