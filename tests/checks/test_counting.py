import psutil

from toolhone.checks.counting import WORTH_A_PROCESS, count_ahead
from toolhone.core.tokens import count_tokens

TEXTS = ["", "香草 \ud800", "Sow thinly. " * (WORTH_A_PROCESS // 10)]


def children():
    return set(psutil.Process().children())


def test_a_second_process_gives_the_same_counts():
    count = count_ahead(TEXTS)
    assert [count(text) for text in (*TEXTS, "new")] == list(map(count_tokens, (*TEXTS, "new")))


def test_counts_are_right_even_if_the_second_process_dies():
    before = children()
    count = count_ahead(TEXTS)
    [child] = children() - before
    child.kill()
    assert count(TEXTS[2]) == count_tokens(TEXTS[2])


def test_a_count_that_is_never_asked_for_leaves_no_process():
    before = children()
    count_ahead(TEXTS)
    assert children() <= before
