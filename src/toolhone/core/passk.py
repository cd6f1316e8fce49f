"""pass^k: the chance that k trials of one task all pass."""

from collections.abc import Iterable, Sequence
from math import comb


def pass_hat_k(outcomes: Iterable[Sequence[bool]]) -> dict[int, float]:
    """For each k, the mean of C(passes, k) / C(trials, k) over tasks with at least k trials."""
    counts = [(sum(trials), len(trials)) for trials in outcomes]
    rates = {}
    for k in range(1, max((trials for _, trials in counts), default=0) + 1):
        chances = [comb(passes, k) / comb(trials, k) for passes, trials in counts if trials >= k]
        rates[k] = sum(chances) / len(chances)
    return rates
