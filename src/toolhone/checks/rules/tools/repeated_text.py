from collections.abc import Iterator

from toolhone.checks.corpus import Corpus
from toolhone.checks.wording.phrases import sentences
from toolhone.checks.wording.reading import Reading, reading
from toolhone.core.findings import Category, Severity
from toolhone.core.rule import Problem, rule
from toolhone.core.tools import ToolSpec, compact_json

# In characters. Each tool must describe its own parameters, so their text has more room.
_SHORTEST = {"description": 100, "parameter": 250, "schema": 600}
_LEAST_WASTE = 1500
_ESSAY = 800  # bytes, which follow tokens in any script; one copy of this is waste enough
_LEAST_SHARE = 0.05  # of the list
_MOST_REPORTED = 3


@rule(Category.BUDGET, Severity.WARNING, step="say it once")
def repeated_text(corpus: Corpus) -> Iterator[Problem]:
    """One passage or sub-schema is repeated in many tools.

    Each copy is sent with every request.

    Fix: Say it once, in the server's instructions or in one tool that the others point to.
    """
    for tools in corpus.lists.values():
        holders: dict[tuple[str, str], list[int]] = {}
        for index, tool in enumerate(tools):
            for piece in dict.fromkeys(_pieces(reading(tool, corpus))):
                holders.setdefault(piece, []).append(index)
        # Pieces that the same tools share make one passage.
        passages: dict[tuple[str, tuple[int, ...]], list[str]] = {}
        for (kind, text), indexes in holders.items():
            # A tool that creates and one that updates have good reason to be alike.
            if len(indexes) > (1 if kind == "description" else 2):
                passages.setdefault((kind, tuple(indexes)), []).append(text)
        least = max(_LEAST_WASTE, _LEAST_SHARE * sum(len(tool.shown) for tool in tools))
        found = [
            (len(text) * (len(indexes) - 1), kind, text, indexes)
            for (kind, indexes), texts in passages.items()
            if len(text := " ".join(texts)) >= _SHORTEST[kind]
        ]
        for waste, kind, text, shared in sorted(found, reverse=True)[:_MOST_REPORTED]:
            if waste >= least or (kind == "description" and len(text.encode()) >= _ESSAY):
                yield _problem(kind, text, [tools[index] for index in shared])


def _pieces(read: Reading) -> Iterator[tuple[str, str]]:
    yield from (("description", sentence) for sentence in sentences(read.description))
    for field in read.top:
        if field.has("properties", "enum"):
            if len(written := compact_json(field.schema)) >= _SHORTEST["schema"]:
                yield "schema", f"{field.name}: {written}"
        elif len(field.about) >= _SHORTEST["parameter"] and "description" in field.schema:
            yield "parameter", field.about


def _problem(kind: str, text: str, tools: list[ToolSpec]) -> Problem:
    first, *rest = tools
    tokens = first.count(text)
    saved = tokens * len(rest)
    what, fix = {
        "description": ("A passage", "Move it to the server's instructions"),
        "parameter": (
            "A parameter's text",
            "Keep a line of it, and move the rest to the server's instructions",
        ),
        "schema": ("A sub-schema", "Cut it to what calls need, or merge the tools that share it"),
    }[kind]
    return Problem(
        subject=first,
        related=[tool.name for tool in rest],
        parts=[kind],
        message=f"{what} of {tokens:,} tokens is in {len(tools):,} tools. "
        f"It starts: {' '.join(text[:80].split()[:8])}",
        fix=f"{fix}. One copy would save {saved:,} tokens on every request.",
        # A few tools may well need the same options, and cannot share a schema.
        severity=None if len(tools) > (4 if kind == "schema" else 2) else Severity.HINT,
        evidence={"tokens": saved, "text": text},
    )
