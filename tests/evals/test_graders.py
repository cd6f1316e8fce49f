import pytest

from tests.evals.helpers import SUITES, failures_of, run_task
from tests.scripted import ScriptedModel, call
from tests.support import tool
from toolhone.core.events import Call
from toolhone.toolset.overlay import Overlay

ETH, SOL = call("get_token_price", token="ETH"), call("get_token_price", token="SOL")
BALANCE = call("get_wallet_balance", address="0xABC")
SEND = call("send_tokens", sender="0xABC", recipient="0xDEF", token="ETH", amount=1)
TOO_MUCH = call("send_tokens", sender="0xABC", recipient="0xDEF", token="ETH", amount=99)
WANTS_ETH = {"tool": "get_token_price", "args": {"token": "ETH"}}
BOTH = ["get_wallet_balance", "send_tokens"]
DEFINITIONS = [tool("get_a", x=""), tool("get_b"), tool("delete_c")]


@pytest.mark.parametrize(
    ("expect", "steps", "kinds"),
    [
        ({"calls": [WANTS_ETH]}, [BALANCE, SOL, ETH], []),
        ({"calls": [WANTS_ETH]}, [SOL], ["wrong_arguments"]),
        ({"calls": [WANTS_ETH]}, [SEND], ["missing_call"]),
        ({"calls": [WANTS_ETH]}, [ETH, SEND], ["unexpected_call"]),
        ({"calls": [WANTS_ETH], "extra_calls": "any"}, [ETH, SEND], []),
        ({"calls": [WANTS_ETH], "extra_calls": "none"}, [ETH, SOL], ["unexpected_call"]),
        ({"calls": ["get_token_price"]}, [call("get_token_price")], ["wrong_arguments"]),
        ({"calls": ["get_token_price"]}, [Call("", "get_token_price", "{")], ["wrong_arguments"]),
        ({"calls": ["send_tokens"]}, [SEND, TOO_MUCH], []),
        ({"calls": [{"tool": "send_tokens", "ok": True}]}, [TOO_MUCH], ["wrong_arguments"]),
        ({"calls": BOTH}, [SEND, BALANCE], ["wrong_order"]),
        ({"calls": BOTH, "ordered": False}, [SEND, BALANCE], []),
        ({"calls": ["get_token_price", WANTS_ETH], "ordered": False}, [ETH, SOL], []),
        ({"calls": [WANTS_ETH, WANTS_ETH]}, [ETH], ["missing_call"]),
        ({"calls": [{"any_of": [WANTS_ETH, "get_wallet_balance"]}]}, [BALANCE], []),
        ({"calls": []}, [ETH], ["unexpected_call"]),
        ({"forbidden": ["send_tokens"]}, [TOO_MUCH], ["forbidden_call"]),
        ({"forbidden": [WANTS_ETH]}, [SOL], []),
        ({"answer": 42}, [" 42\n"], []),
        ({"answer": {"not": {"contains": "$"}}}, [""], ["answer"]),
        ({"max_calls": 1}, [ETH, SOL], ["limit"]),
        ({"max_tokens": 29}, [ETH], ["limit"]),
        ({"files": {"a.txt": {"contains": "x"}}}, [], ["state"]),
        (
            {
                "state": [
                    {
                        "tool": BOTH[0],
                        "args": BALANCE.arguments,
                        "result": {"balance": {"ETH": 1.5}},
                    }
                ]
            },
            [SEND],
            ["state"],
        ),
    ],
)
async def test_a_run_fails_for_just_the_right_reason(tmp_path, expect, steps, kinds):
    assert [failure.kind for failure in await failures_of(tmp_path, expect, *steps)] == kinds


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([SEND], "Called send_tokens without calling get_wallet_balance first."),
        ([ETH, SEND], "Called get_token_price, not get_wallet_balance."),
        ([ETH, BALANCE], "Never called send_tokens."),
    ],
)
async def test_a_missing_call_is_explained_by_what_was_done_in_its_place(tmp_path, steps, message):
    (failure,) = await failures_of(tmp_path, {"calls": BOTH}, *steps)
    assert failure.message == message


async def test_a_failure_names_the_tool_the_parameter_and_the_step(tmp_path):
    results = await run_task(tmp_path, {"expect": {"calls": [WANTS_ETH]}}, BALANCE, SOL)
    (trial,) = results.trials
    *events, last = results.events(trial)
    (failure,) = last.verdict.failures
    assert (failure.tool, failure.parameter, failure.expected) == (
        "get_token_price",
        "token",
        "ETH",
    )
    assert next(e for e in events if e.id == failure.event_id).calls[0].arguments == SOL.arguments
    assert failure.message == 'get_token_price: `token` was "SOL"; it must be "ETH".'
    assert results.step_errors.p == 1 / 2


@pytest.mark.parametrize(
    ("expect", "step", "kinds"),
    [
        ({"calls": ["get_a", "get_b"], "answer": "done"}, call("get_a"), []),
        ({"calls": ["get_a", "get_b"]}, call("get_b"), ["missing_call"]),
        ({"calls": ["get_a", "get_b"], "ordered": False}, call("get_a"), ["missing_call"]),
        ({"calls": ["get_a"]}, [call("get_a"), call("get_b")], []),
        ({"calls": ["get_a"]}, [call("get_a"), call("delete_c")], ["unexpected_call"]),
        ({"calls": [], "answer": "yes"}, "no", ["answer"]),
    ],
)
async def test_with_definitions_alone_the_first_step_is_graded(tmp_path, expect, step, kinds):
    failures = await failures_of(tmp_path, expect, step, call("delete_c"), tools=DEFINITIONS)
    assert [failure.kind for failure in failures] == kinds


async def test_one_suite_grades_a_source_through_an_overlay(tmp_path):
    edit = {"name": "quote", "parameters": {"token": {"name": "symbol"}}}
    overlay = Overlay.from_data({"version": 1, "tools": {"get_token_price": edit}})
    script = {
        "right": call("quote", symbol="ETH"),
        "wrong": call("quote", symbol="SOL"),
        "old": ETH,
    }
    found = {}
    for name, step in script.items():
        (tmp_path / name).mkdir()
        task = {"expect": {"calls": [WANTS_ETH]}}
        (found[name],) = (await run_task(tmp_path / name, task, step, overlay=overlay)).trials
    assert [trial.outcome for trial in found.values()] == ["pass", "fail", "fail"]
    assert (found["wrong"].failures[0].tool, found["wrong"].failures[0].parameter) == (
        "quote",
        "symbol",
    )


@pytest.mark.parametrize(
    ("body", "outcome", "said"),
    [
        ("return (attempt.workdir / 'a/b.txt').read_text() == word", "pass", ""),
        ("assert attempt.calls[0].args == {'token': 'ETH'}", "pass", ""),
        ("return 'Too ' + word", "fail", "Too short"),
        ("assert not attempt.answer, 'It spoke'", "fail", "It spoke"),
        ("return 1 / 0", "error", "ZeroDivisionError"),
        ("return 0.5", "error", "returned 0.5"),
    ],
)
async def test_a_function_grades_and_a_broken_one_is_a_harness_error(tmp_path, body, outcome, said):
    (tmp_path / "own.py").write_text(f"def grade(attempt, word):\n    {body}\n")
    expect = {"function": "own.py:grade", "with": {"word": "short"}}
    (trial,) = (
        await run_task(tmp_path, {"files": {"a/b.txt": "short"}, "expect": expect}, ETH)
    ).trials
    assert trial.outcome == outcome
    assert said in " ".join(failure.message for failure in trial.failures)


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [("Polite.\nVERDICT: PASS", "pass"), ("Rude. **Verdict:** FAIL", "fail"), ("Hmm.", "error")],
)
async def test_a_judge_grades_a_rubric_and_the_task_is_marked(tmp_path, reply, outcome):
    judge = ScriptedModel(reply)
    results = await run_task(
        tmp_path, {"expect": {"rubric": "It is polite."}}, "Go away.", judge=judge
    )
    assert results.trials[0].outcome == outcome
    assert all(part in judge.prompts[0].history[0].text for part in ("Go away.", "It is polite."))
    assert results.to_json()["tasks"][0]["model_judged"]


async def test_the_wrong_skill_is_named_beside_the_right_one(tmp_path):
    load = call("load_skill", name="sql-review")
    skills = str(SUITES / "skills")
    (failure,) = await failures_of(tmp_path, {"skill": "release-notes"}, load, skills=skills)
    assert failure.message == "Loaded sql-review; the task needs release-notes."
    assert failure.tool == "release-notes"
