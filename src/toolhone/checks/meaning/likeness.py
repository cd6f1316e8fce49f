"""Measures of how alike two tools are in their words."""

from enum import IntEnum

from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.vocabulary import lacking, senses_of
from toolhone.core.words import stem


class Match(IntEnum):
    NONE = 0
    LIKELY = 1  # a hint
    SURE = 2  # a warning

    @staticmethod
    def likely_if(condition: bool) -> "Match":
        return Match.LIKELY if condition else Match.NONE


def have_same_nouns(a: Job, b: Job) -> bool:
    return a.noun_texts == b.noun_texts


def share_a_word(a: Job, b: Job) -> bool:
    """Whether the names were written with each other in mind."""
    return (
        a.action.named is b.action.named is not None
        or a.namespace is b.namespace is not None
        or not a.noun_texts.isdisjoint(b.noun_texts)
    )


def coverage(a: Job, b: Job) -> float:
    """From 0 to 1: how much of what each speaks of the other speaks of too."""
    return (_covered(a, b) + _covered(b, a)) / 2


def _covered(a: Job, b: Job) -> float:
    return 1 - len(lacking(a.topics, b.all_senses)) / len(a.topics) if a.topics else 0.5


def are_reworded(a: Job, b: Job) -> bool:
    """Whether the descriptions use different words for one thing, which siblings seldom do."""
    return _rewords(a, b) or _rewords(b, a)


def _rewords(a: Job, b: Job) -> bool:
    written = {stem(word.text) for word in (*b.nouns, *b.said)}
    others = [word for word in a.said if stem(word.text) not in written]
    synonyms = len(others) - len(lacking(others, senses_of(b.said)))
    # In a long sentence, one word in common can be chance.
    return synonyms > (len(a.said) + len(b.said)) // 10
