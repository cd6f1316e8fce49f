"""Rank tools against a request."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib.resources import files
from typing import Literal

from toolhone.core.tools import ToolSpec
from toolhone.core.words import terms, words

Method = Literal["keywords", "embeddings"]

STOP_WORDS = frozenset(files(__package__).joinpath("stop_words.txt").read_text("utf-8").split())

# Embeddings miss rare words and other languages, so BM25 keeps a say: this much for a score of 10.
_WORDS_WEIGHT = 0.1
_K1, _B = 1.2, 0.75  # the usual values


class Ranking:
    def __init__(self, specs: Sequence[ToolSpec], method: Method = "keywords") -> None:
        self._specs = specs
        self._words = _Bm25([f"{_summary(spec)} {_details(spec)}" for spec in specs])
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


class _Bm25:
    """Okapi BM25 over stems, and over pairs of characters for CJK."""

    def __init__(self, texts: Sequence[str]) -> None:
        documents = [Counter(terms(text, STOP_WORDS)) for text in texts]
        mean = sum(document.total() for document in documents) / max(len(documents), 1) or 1
        self._size = len(documents)
        self._postings: dict[str, list[tuple[int, float]]] = defaultdict(list)
        for index, document in enumerate(documents):
            damping = _K1 * (1 - _B + _B * document.total() / mean)
            for term, count in document.items():
                self._postings[term].append((index, count * (_K1 + 1) / (count + damping)))

    def scores(self, query: str) -> list[float]:
        """One for each text. It is 0 where no term is shared."""
        scores = [0.0] * self._size
        for term in terms(query, STOP_WORDS):
            postings = self._postings.get(term, ())
            rarity = math.log(1 + (self._size - len(postings) + 0.5) / (len(postings) + 0.5))
            for index, weight in postings:
                scores[index] += rarity * weight
        return scores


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
