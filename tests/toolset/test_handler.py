import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from toolhone import ToolError, Toolset


@pytest.fixture
def tools():
    return Toolset("bank")


def add_pay(tools, paid, gate=None, **options):
    @tools.tool(effect="write", **options)
    async def pay(to: str, amount: int = 1, key: str | None = None) -> dict:
        paid.append(to)
        number = len(paid)
        await (gate.wait() if gate else asyncio.sleep(0))
        if paid == ["flaky"]:
            raise ToolError("The line dropped.", fix="Call again.")
        return {"id": number}


async def test_racing_repeats_of_a_write_run_once(tools):
    add_pay(tools, paid := [], retry_safe=True)
    repeats = [{"to": "a"}, {"amount": 1, "to": "a"}, {"to": "a", "key": None}] * 10
    results = await asyncio.gather(*(tools.call("pay", arguments) for arguments in repeats))
    assert {result.data["id"] for result in results} == {1}
    await tools.call("pay", {"to": "b"})
    assert paid == ["a", "b"]
    assert tools.specs[0].annotations["idempotentHint"]


async def test_a_key_decides_what_is_a_repeat(tools):
    add_pay(tools, paid := [], retry_safe="key")
    for key in "121":
        last = await tools.call("pay", {"to": "a", "key": key})
    other = await tools.call("pay", {"to": "b", "key": "1"})
    assert (paid, last.data, other.code) == (["a", "a"], {"id": 1}, "KEY_REUSED")


@pytest.mark.parametrize("between", ["set_door", "open_door", "time"])
@pytest.mark.parametrize("can_tell", ["no", "verify", "idempotent"])
async def test_a_write_that_may_be_undone_is_never_reported_as_done(
    tools, between, can_tell, monkeypatch
):
    door = {}
    options = {
        "no": {"effect": "write"},
        "verify": {"verify": lambda result: result == door},
        "idempotent": {"effect": "idempotent"},
    }[can_tell]

    @tools.tool(retry_safe=True, **options)
    def set_door(to: str) -> dict:
        door["is"] = to
        return dict(door)

    tools.tool(lambda to: set_door(to), name="open_door")
    await tools.call("set_door", {"to": "locked"})
    if between == "time":
        set_door("open")
        monkeypatch.setattr("toolhone.toolset.once.RETRY_MINUTES", 0)
    else:
        await tools.call(between, {"to": "open"})
    last = await tools.call("set_door", {"to": "locked"})
    if can_tell == "no":
        assert (last.code, door["is"]) == ("ALREADY_RUN", "open")
        last = await tools.call("set_door", {"to": "locked"})
    assert (last.is_error, door["is"]) == (False, "locked")


async def test_a_retry_after_other_writes_is_not_run_twice(tools):
    add_pay(tools, paid := [], retry_safe=True, verify=lambda _: True)
    for to in "aba":
        last = await tools.call("pay", {"to": to})
    assert (paid, last.data["id"]) == (["a", "b"], 1)


async def test_a_plain_write_runs_every_time(tools):
    add_pay(tools, paid := [])
    for _ in range(2):
        await tools.call("pay", {"to": "a"})
    assert paid == ["a", "a"]


async def test_a_failure_is_not_remembered(tools):
    add_pay(tools, [], retry_safe=True)
    assert (await tools.call("pay", {"to": "flaky"})).is_error
    assert (await tools.call("pay", {"to": "flaky"})).data == {"id": 2}


async def test_a_retry_after_a_time_out_joins_the_first_run(tools):
    add_pay(tools, paid := [], gate := asyncio.Event(), retry_safe=True, timeout=0.2)
    first = await tools.call("pay", {"to": "a"})
    assert (first.code, first.meta["toolhone/error"]["retryable"]) == ("TIMEOUT", True)
    gate.set()
    assert (await tools.call("pay", {"to": "a"})).data == {"id": 1}
    assert paid == ["a"]


async def test_a_plain_write_that_timed_out_is_not_called_retryable(tools):
    add_pay(tools, [], asyncio.Event(), timeout=0.01)
    result = await tools.call("pay", {"to": "a"})
    assert "may still be made" in result.text
    assert not result.meta["toolhone/error"]["retryable"]


async def test_success_carries_the_evidence_of_the_read_back(tools):
    add_pay(tools, [], verify=lambda paid: {"url": f"https://example.com/{paid['id']}"})
    result = await tools.call("pay", {"to": "a"})
    assert result.data == {"id": 1, "url": "https://example.com/1", "verified": True}


@pytest.mark.parametrize("verify", [lambda _: None, lambda _: 1 / 0, lambda _: {"verified": False}])
async def test_a_failed_read_back_is_not_a_success(tools, verify):
    add_pay(tools, [], verify=verify)
    result = await tools.call("pay", {"to": "a"})
    assert (result.is_error, result.code) == (True, "NOT_VERIFIED")
    assert '{"id":1}' in result.text


async def test_a_retry_after_a_failed_read_back_does_not_write_again(tools):
    seen = [True, False]
    add_pay(tools, paid := [], retry_safe=True, verify=lambda _: seen.pop())
    assert (await tools.call("pay", {"to": "a"})).is_error
    assert (await tools.call("pay", {"to": "a"})).data["verified"]
    assert paid == ["a"]


def test_repeats_from_other_threads_and_loops_run_once_even_after_a_time_out(tools):
    paid, gate = [], threading.Event()

    @tools.tool(retry_safe=True, timeout=0.05)
    def pay() -> int:
        paid.append("a")
        gate.wait()
        return len(paid)

    def attempt(_=None):
        return asyncio.run(tools.call("pay"))

    with ThreadPoolExecutor(8) as pool:
        assert {result.code for result in pool.map(attempt, range(16))} == {"TIMEOUT"}
    gate.set()
    while (last := attempt()).code == "TIMEOUT":
        pass
    assert (last.text, paid) == ("1", ["a"])


@pytest.mark.parametrize("options", [{}, {"retry_safe": True}, {"concise": lambda rows: rows[:2]}])
async def test_what_a_generator_yields_is_a_list(tools, options):
    @tools.tool(**options)
    def plain():
        yield from (1, threading.current_thread() is threading.main_thread())

    @tools.tool(**options)
    async def later():
        yield 1
        yield False

    for name in ("plain", "plain", "later", "later"):
        assert (await tools.call(name)).text == "[1,false]"


@pytest.mark.parametrize("retry_safe", [False, True])
@pytest.mark.parametrize("raised", [SystemExit, KeyboardInterrupt, GeneratorExit, StopIteration])
async def test_nothing_that_a_thread_raises_reaches_the_loop(tools, raised, retry_safe):
    @tools.tool(retry_safe=retry_safe)
    def leave():
        raise raised

    @tools.tool(retry_safe=retry_safe)
    async def leave_later():
        raise SystemExit

    for name in ("leave", "leave_later"):
        assert (await tools.call(name)).code == "INTERNAL_ERROR"
