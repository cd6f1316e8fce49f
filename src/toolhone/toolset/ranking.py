"""Rank tools against a request."""

import heapq
from collections.abc import Sequence
from typing import Literal

from toolhone.core.tools import ToolSpec
from toolhone.core.words import words
from toolhone.toolset.bm25 import Bm25

Method = Literal["keywords", "embeddings"]

# Embeddings miss rare words and other languages, so BM25 keeps a say: this much for a score of 10.
_WORDS_WEIGHT = 0.1


class Ranking:
    def __init__(self, specs: Sequence[ToolSpec], method: Method = "keywords") -> None:
        self._specs = specs
        self._words = Bm25([f"{_summary(spec)} {_details(spec)}" for spec in specs])
        self._meaning = None
        if method == "embeddings":
            from toolhone.toolset.embeddings import Embeddings

            self._meaning = Embeddings([_summary(spec) for spec in specs])

    def best(self, query: str, limit: int) -> list[ToolSpec]:
        """Best first. A tool that is asked for by its name leads."""
        scores = self._words.scores(query)
        if self._meaning:
            pairs = zip(self._meaning.scores(query), scores, strict=True)
            scores = [cosine + _WORDS_WEIGHT * score / 10 for cosine, score in pairs]
        name = query.strip().casefold()
        ranked = [
            (spec.name.casefold() == name, score, -index)
            for index, (spec, score) in enumerate(zip(self._specs, scores, strict=True))
        ]
        best = heapq.nlargest(limit, ranked)
        return [self._specs[-index] for named, score, index in best if named or score > 0]


def _summary(spec: ToolSpec) -> str:
    return f"{' '.join(words(spec.name))}: {spec.description}"


def _details(spec: ToolSpec) -> str:
    """A merged tool's jobs, for one, are named only in its parameters."""
    parts = []
    for parameter in spec.parameters():
        values = parameter.schema.get("enum")
        parts += [parameter.name, parameter.description]
        parts += map(str, values) if isinstance(values, list) else ()
    return " ".join(parts)
