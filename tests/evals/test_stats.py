import random
from math import comb

import pytest

from toolhone.evals.stats import paired_difference, rate_interval, student_t


def exact_chances(tasks, a, b):
    """Of a verdict other than `inconclusive`, and of covering the truth, with one trial a task."""
    gain, loss = b * (1 - a), a * (1 - b)
    decided = covered = 0
    for fixed in range(tasks + 1):
        for broken in range(tasks - fixed + 1):
            same = tasks - fixed - broken
            ways = comb(tasks, fixed) * comb(tasks - fixed, broken)
            chance = ways * gain**fixed * loss**broken * (1 - gain - loss) ** same
            if chance > 1e-7:
                found = paired_difference([1] * fixed + [-1] * broken + [0] * same)
                decided += chance * (found.verdict != "inconclusive")
                covered += chance * (found.low <= b - a <= found.high)
    return decided, covered


@pytest.mark.parametrize("tasks", [30, 100])
@pytest.mark.parametrize("rate", [0.2, 0.5, 0.9])
def test_equal_systems_are_rarely_called_different(tasks, rate):
    assert exact_chances(tasks, rate, rate)[0] <= 0.05


@pytest.mark.parametrize("rate", [0.1, 0.4, 0.75])
def test_a_20_point_gain_is_covered_and_on_100_tasks_is_found(rate):
    found, covered = exact_chances(100, rate, rate + 0.2)
    assert found >= 0.8
    assert min(covered, exact_chances(30, rate, rate + 0.2)[1]) >= 0.93


def test_the_smallest_detectable_difference_is_found_about_four_times_in_five():
    gain = paired_difference([1] * 16 + [-1] * 16 + [0] * 68).detectable
    assert gain == pytest.approx(0.2, abs=0.015)  # as 40% against 60%, which loses 16 tasks
    assert exact_chances(100, 0.4, 0.6)[0] == pytest.approx(0.8, abs=0.02)


def test_a_few_tasks_prove_nothing_however_they_fall():
    assert paired_difference([1] * 4).verdict == "inconclusive"
    assert paired_difference([1] * 6).verdict == "better"
    assert paired_difference([0] * 10).high > 0.1


def test_the_interval_of_a_rate_is_over_tasks():
    assert rate_interval([1] * 8 + [0] * 2) == pytest.approx((0.479, 0.954), abs=0.001)
    rng = random.Random(0)
    rounds = [[round(rng.random() ** 3 * 5) / 5 for _ in range(30)] for _ in range(1000)]
    truth = sum(map(sum, rounds)) / 30_000
    assert sum(low <= truth <= high for low, high in map(rate_interval, rounds)) >= 930


@pytest.mark.parametrize(("freedom", "tabled"), [(5, 2.571), (10, 2.228), (29, 2.045), (99, 1.984)])
def test_students_t_agrees_with_the_tables(freedom, tabled):
    assert student_t(freedom) == pytest.approx(tabled, abs=0.003)
