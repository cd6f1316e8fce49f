from collections import Counter

import pytest

from tests.tune.helpers import DEPOT, nonce, task_of
from toolhone.core.errors import ToolhoneError
from toolhone.evals.suite import read_suite
from toolhone.tune.split import split_tasks, subject_of

TASKS = read_suite(DEPOT / "depot.yaml").tasks


def sides(split):
    return {
        task.id: n
        for n, side in enumerate((split.train, split.validation, split.test))
        for task in side
    }


def test_the_split_is_whole_balanced_and_set_by_the_seed():
    split = split_tasks(TASKS, 0)
    assert len(sides(split)) == len(split.train + split.validation + split.test) == len(TASKS)
    for side in (split.train, split.validation, split.test):
        sizes = Counter(map(subject_of, side)).values()
        assert len(sizes) == 8
        assert max(sizes) - min(sizes) <= 1
    assert split == split_tasks(TASKS, 0) != split_tasks(TASKS, 1)
    assert not split.warnings


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("form", [str.upper, "Please, {}!".format, "{} Thanks.".format])
def test_near_duplicates_stay_on_one_side(form, seed):
    twins = [task_of(form(t.prompt), subject_of(t), **t.expect.calls[0][0].args) for t in TASKS]
    side = sides(split_tasks(TASKS + twins, seed))
    assert [side[task.id] for task in TASKS] == [side[twin.id] for twin in twins]


@pytest.mark.parametrize("seed", range(8))
def test_training_has_each_coded_value(seed):
    calls = [task.expect.calls[0][0] for task in split_tasks(TASKS, seed).train]
    assert {call.args["k"] for call in calls if call.tool == "op8"} == {1, 2, 3}


def test_one_wording_with_other_values_stays_on_one_side():
    tasks = [
        task_of(f"{nonce(w)} for {city}", q=city)
        for w in range(9)
        for city in ("Oslo", "Lima", "Rome")
    ]
    side = sides(split_tasks(tasks, 0))
    assert len({(name.split()[0], at) for name, at in side.items()}) == 9


def test_a_single_wording_is_split_with_a_warning():
    split = split_tasks([task_of(f"Weather in {nonce(n)}", q=nonce(n)) for n in range(100)], 0)
    assert len(split.test) == 35
    assert "may not carry over" in split.warnings[0]


def test_a_small_suite_is_told_the_size_that_it_needs():
    with pytest.raises(ToolhoneError, match=r"at least 20 distinct tasks.*about 89 tasks"):
        split_tasks(TASKS[:12], 0)
    assert "about 89 tasks" in split_tasks(TASKS[:20], 0).warnings[0]
