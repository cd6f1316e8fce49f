"""Okapi BM25 over stems, and over pairs of characters for CJK."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from importlib.resources import files

from toolhone.core.words import terms

STOP_WORDS = frozenset(files(__package__).joinpath("stop_words.txt").read_text("utf-8").split())

_K1, _B = 1.2, 0.75  # the usual values


class Bm25:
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
