"""Split a suite into training, validation and test tasks."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, zip_longest
from math import ceil

from toolhone.core.errors import ToolhoneError
from toolhone.core.text import plural
from toolhone.core.words import terms
from toolhone.evals.stats import paired_difference
from toolhone.evals.tasks import Task
from toolhone.trace.vocabulary import COMMON
from toolhone.tune.examples import example_of

_TEST_SHARE, _VALIDATION_SHARE = 0.35, 0.2
_AMPLE_TEST, _LEAST_TEST_SHARE = 42, 0.3
_AMPLE_VALIDATION = 24  # every candidate runs these, so further tasks do more good in training
_LEAST_TEST = 7  # `better` takes six fixed tasks
_LEAST_WORDINGS = 4  # with fewer, whole wordings cannot fill three sides
_ALIKE = 0.75
_USUAL_GAIN = 0.25

_Group = list[Task]


@dataclass(frozen=True)
class Split:
    train: list[Task]  # subjects take turns, so that any stretch of it is balanced
    validation: list[Task]
    test: list[Task]
    warnings: list[str]


def subject_of(task: Task) -> str:
    """The skill or first tool that a task needs, else its first tag."""
    example = example_of(task)
    return example.subject if example else next(iter(task.tags), "")


def split_tasks(tasks: Sequence[Task], seed: int) -> Split:
    strata: dict[str, list[_Group]] = {}
    for group in _merged([[task] for task in tasks], _whole):
        strata.setdefault(subject_of(group[0]), []).append(group)
    validation = min(_VALIDATION_SHARE, max(_AMPLE_VALIDATION, 2 * len(strata)) / len(tasks))
    tested = max(_LEAST_TEST_SHARE, min(_TEST_SHARE, _AMPLE_TEST / len(tasks)))
    shares = (1 - validation - tested, validation, tested)
    sides: list[list[_Group]] = [[], [], []]
    chance, repeated = random.Random(seed), 0
    for _, groups in sorted(strata.items()):
        wordings = _merged(groups, _wording)
        if len(wordings) >= _LEAST_WORDINGS:
            groups = wordings
        elif len(wordings) < len(groups):
            repeated += sum(map(len, groups))
        chance.shuffle(groups)
        _deal(groups, sides, shares)
    train, held, test = ([t for row in zip_longest(*side) for t in row if t] for side in sides)
    if len(test) < _LEAST_TEST or not held:
        raise _too_small(len(tasks), len(test))
    warnings = []
    if (least := _detectable(len(test))) > _USUAL_GAIN:
        warnings.append(
            f"The suite is small: {plural(len(test), 'test task')} show only a gain of "
            f"{100 * least:.0f} points or more. {_advice()}"
        )
    if repeated:
        warnings.append(
            f"{plural(repeated, 'task')} share so few wordings that each is on several sides, "
            "with other values. A gain may not carry over to other wordings."
        )
    return Split(train, held, test, warnings)


def _deal(groups: list[_Group], sides: list[list[_Group]], shares: Sequence[float]) -> None:
    """One subject's groups, each to the side that is furthest below its share."""
    size, dealt = sum(map(len, groups)), [sum(map(len, side)) for side in sides]
    # What rounding cost a side so far is made up here.
    wanted = [share * (sum(dealt) + size) - has for share, has in zip(shares, dealt, strict=True)]
    for side in sides:
        side.append([])
    uses = Counter(code for group in groups for code in _codes(group))
    # Training needs one group, and one of each code, since no edit can guess a code.
    needed = {"", *(code for code, number in uses.items() if number > 1)}
    for group in sorted(groups, key=len, reverse=True):
        is_needed = needed & {"", *_codes(group)} and groups[1:] and wanted[0] > 0
        at = 0 if is_needed else max(range(3), key=wanted.__getitem__)
        if at == 0:
            needed -= {"", *_codes(group)}
        sides[at][-1] += group
        wanted[at] -= len(group)


def _codes(group: _Group) -> set[str]:
    return {code for task in group if (example := example_of(task)) for code in example.derived}


def _merged(groups: list[_Group], key: Callable[[Task], frozenset[str]]) -> list[_Group]:
    """Join the groups in which any two tasks have nearly the same words."""
    keys = {task.id: key(task) for group in groups for task in group}
    home, members = list(range(len(groups))), dict(enumerate(map(list, groups)))
    seen: list[tuple[int, int]] = []  # for each task so far, its group and its number of words
    users: dict[str, list[int]] = {}
    for at, group in enumerate(groups):
        for own in (keys[task.id] for task in group):
            shared = Counter(earlier for word in own for earlier in users.get(word, ()))
            for earlier, both in shared.items():
                there, size = seen[earlier]
                if both >= _ALIKE * (len(own) + size - both) and home[there] != home[at]:
                    kept, gone = home[there], home[at]
                    members[kept] += members.pop(gone)
                    home = [kept if place == gone else place for place in home]
            for word in own:
                users.setdefault(word, []).append(len(seen))
            seen.append((at, len(own)))
    return list(members.values())


def _whole(task: Task) -> frozenset[str]:
    """Its words, with the expected values counted in: other values make it another question."""
    example, own = example_of(task), terms(task.prompt, COMMON) or [task.prompt.casefold()]
    values = f"{example.subject}{example.arguments}" if example and example.arguments else ""
    return frozenset(f"{word} {values}" for word in own)


def _wording(task: Task) -> frozenset[str]:
    example = example_of(task)
    return frozenset(t for t in terms(example.wording if example else task.prompt) if t.isalpha())


def _detectable(tests: int) -> float:
    return paired_difference([0.0] * tests).detectable


def _advice() -> str:
    tests = next(n for n in count(_LEAST_TEST) if _detectable(n) <= _USUAL_GAIN)
    return f"For {100 * _USUAL_GAIN:.0f} points it needs about {ceil(tests / _TEST_SHARE)} tasks."


def _too_small(tasks: int, tests: int) -> ToolhoneError:
    return ToolhoneError(
        "SUITE_TOO_SMALL",
        f"{plural(tasks, 'task leaves', 'tasks leave')} {tests} for the test, with near-duplicates "
        "kept together, and that cannot show any gain. No model was called.",
        f"The suite needs at least {ceil(_LEAST_TEST / _TEST_SHARE)} distinct tasks. {_advice()} "
        "`toolhone draft` writes some.",
    )
