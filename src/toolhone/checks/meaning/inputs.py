"""Whether two tools take the same inputs."""

from toolhone.checks.meaning.job import Job
from toolhone.checks.meaning.likeness import Match
from toolhone.checks.meaning.vocabulary import concepts
from toolhone.core.parameters import Parameter


def input_match(a: Job, b: Job) -> Match:
    """Each must take what the other requires, or have a parameter left over that may be it."""
    spare_a, spare_b = unmatched(a, b), unmatched(b, a)
    needed_a, needed_b = len(a.required & spare_a), len(b.required & spare_b)
    if not needed_a and not needed_b:
        return Match.SURE
    has_room = needed_a + needed_b == 1 and bool(spare_b if needed_a else spare_a)
    return Match.likely_if(has_room or len(a.required) == len(b.required))


def unmatched(a: Job, b: Job) -> set[str]:
    """The parameters of `a` that `b` has nothing like, by name or else by description."""
    others = [(p, senses) for p, senses in b.inputs if p.name not in a.parameter_names]
    free = frozenset().union(*(senses for _, senses in others))
    return {
        mine.name
        for mine, senses in a.inputs
        if mine.name not in b.parameter_names
        and senses.isdisjoint(free)
        and not (mine.required and any(_hold_the_same(mine, p) for p, _ in others if p.required))
    }


def _hold_the_same(a: Parameter, b: Parameter) -> bool:
    first, second = concepts(a.description[:120]), concepts(b.description[:120])
    return 2 * len(first & second) > len(first | second)
