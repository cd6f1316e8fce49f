"""95% intervals over tasks. The task is the unit, since the trials of one task are alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist, fmean
from typing import Literal

_Z = NormalDist().inv_cdf(0.975)
_Z_POWER = NormalDist().inv_cdf(0.8)
_T_SMALL = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776, 5: 2.571}
# Between Agresti and Min's 0.5 and Bonett and Price's 1, neither of which does both jobs on tasks
# that are coin flips. Theirs call equal systems different up to 6.6% and 5.3% of the time, and
# with Student's t the second finds a 20-point gain on 100 tasks less than four times in five.
_PADDING = 0.8


def rate_interval(rates: Sequence[float]) -> tuple[float, float]:
    """For the mean of tasks' pass rates. With one trial a task, it is Agresti and Coull's."""
    centre, error = _padded(rates, 0.0, 1.0, weight=_Z**2 / 2)
    return max(0.0, centre - _Z * error), min(1.0, centre + _Z * error)


@dataclass(frozen=True)
class Difference:
    mean: float
    low: float
    high: float
    detectable: float  # the true difference that is found four times in five, at this noise

    @property
    def verdict(self) -> Literal["better", "worse", "inconclusive"]:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "inconclusive"


def paired_difference(differences: Sequence[float]) -> Difference:
    """A paired t interval, with part of a wholly fixed task and of a wholly broken one added.

    Without those, a few tasks that happen to agree would give an interval of no width.
    """
    mean = fmean(differences)
    centre, error = _padded(differences, -1.0, 1.0, weight=_PADDING)
    t = student_t(max(1, len(differences) - 1))
    low, high = max(-1.0, centre - t * error), min(1.0, centre + t * error)
    return Difference(mean, min(low, mean), max(high, mean), _detectable(differences, t))


def student_t(freedom: int) -> float:
    """The 97.5% point, by the Cornish-Fisher expansion."""
    if freedom in _T_SMALL:
        return _T_SMALL[freedom]
    terms = (
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def _detectable(differences: Sequence[float], t: float) -> float:
    """The least gain with 80% power, if it comes from whole tasks on top of the noise seen."""
    count, padded = len(differences), len(differences) + 2 * _PADDING
    # What moved against the trend is noise, and as much again moved with it.
    gains, losses = (sum(d * d for d in differences if d * sign > 0) for sign in (1, -1))
    noise = 2 * min(gains, losses) / count
    for percent in range(1, 100):
        gain = percent / 100
        squares = min(1.0, noise + gain)
        centre = gain * count / padded
        error = sqrt(((squares * count + 2 * _PADDING) / padded - centre**2) / padded)
        if centre - t * error >= _Z_POWER * sqrt((squares - gain**2) / count):
            return gain
    return 1.0


def _padded(values: Sequence[float], low: float, high: float, weight: float) -> tuple[float, float]:
    """The mean and its standard error, with `weight` more values at each end of the range."""
    count = len(values) + 2 * weight
    mean = (sum(values) + weight * (low + high)) / count
    squares = (sum(value * value for value in values) + weight * (low**2 + high**2)) / count
    return mean, sqrt(max(0.0, squares - mean**2) / count)
