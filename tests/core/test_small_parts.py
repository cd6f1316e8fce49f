import asyncio
import signal
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolhone.core.aio import run_sync
from toolhone.core.errors import ToolhoneError, needs_extra
from toolhone.core.passk import pass_hat_k
from toolhone.core.tokens import count_tokens, fitting_length
from toolhone.core.words import terms, words


def test_token_counts_are_those_of_o200k():
    assert [count_tokens(text) for text in ("", "hello world", "你好世界", "\ud800")] == [
        0,
        2,
        2,
        1,
    ]


@given(st.text(), st.integers(0, 30))
def test_a_fitting_start_fits(text, tokens):
    assert count_tokens(text[: fitting_length(text, tokens)]) <= tokens


def test_pass_hat_k_falls_with_k():
    rates = pass_hat_k([[True, True, False], [True, True, True]])
    assert rates == pytest.approx({1: 5 / 6, 2: 2 / 3, 3: 1 / 2})


def test_names_split_in_any_convention_and_chinese_into_pairs():
    assert words("getHTTPStatus list_IDs") == ["get", "http", "status", "list", "ids"]
    assert terms("searching 天气预报") == ["search", "天气", "气预", "预报"]


def test_a_missing_extra_names_the_install_command():
    with pytest.raises(ToolhoneError, match=r'pip install "\.\[tea\]"'), needs_extra("tea", "It"):
        __import__("no_such_package")


def test_being_terminated_unwinds_the_work():
    unwound = []

    async def work():
        try:
            signal.raise_signal(signal.SIGTERM)
            await asyncio.sleep(60)
        finally:
            unwound.append(True)

    with pytest.raises(KeyboardInterrupt):
        run_sync(work())
    assert unwound


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_breaks_into_code_that_blocks_the_loop(number, monkeypatch):
    monkeypatch.setattr("toolhone.core.aio.BLOCKED_SECONDS", 0.05)
    waited = []

    async def work():
        signal.raise_signal(number)
        waited.append(threading.Event().wait(60))

    before = signal.signal(number, signal.default_int_handler)  # a background job ignores SIGINT
    with pytest.raises(KeyboardInterrupt):
        run_sync(work())
    assert (waited, signal.signal(number, before)) == ([], signal.default_int_handler)


async def test_synchronous_functions_work_inside_a_running_loop():
    async def answer():
        return 7

    assert run_sync(answer()) == 7
