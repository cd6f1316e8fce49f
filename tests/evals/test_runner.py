import asyncio
import json
import sys

import pytest

from tests.evals.helpers import SUITES, run_suite, run_task, write_suite
from tests.scripted import ScriptedModel, call
from tests.support import tool
from toolhone import ToolhoneError
from toolhone.core.events import Usage
from toolhone.evals.compare import compare_results
from toolhone.evals.runner import MAX_OUTAGES, Schedule
from toolhone.evals.store import read_results

PRICE = call("get_token_price", token="ETH")
TASK = {"expect": {"calls": ["get_token_price"]}}
DEFINED = [tool("get_token_price", token="A symbol.")]
OUTAGE = ToolhoneError("PROVIDER_ERROR", "It is down.", "Wait.")


async def test_each_trial_starts_from_a_fresh_state(tmp_path):
    send = call("send_tokens", sender="0xABC", recipient="0xDEF", token="ETH", amount=1.5)
    suite = write_suite(tmp_path, {"expect": {"calls": [{"tool": "send_tokens", "ok": True}]}})
    results = await run_suite(suite, tmp_path / "out", ScriptedModel(send), Schedule(trials=4))
    assert results.summary.passed == 4


async def test_trials_run_side_by_side(tmp_path):
    everyone = asyncio.Barrier(5)

    async def meet(prompt):
        await asyncio.wait_for(everyone.wait(), 20)
        return PRICE

    suite = write_suite(tmp_path, *[TASK] * 5, tools=DEFINED)
    assert (await run_suite(suite, tmp_path / "out", ScriptedModel(meet))).summary.passed == 5


async def test_the_figures_are_those_worked_out_on_paper(tmp_path):
    def twice_in_three(prompt):
        return PRICE if prompt.setup.trial < 3 else call("get_wallet_balance")

    prices = {"scripted": {"input": 2, "output": 10, "cache_read": 1}}
    suite = write_suite(tmp_path, TASK, TASK | {"tags": ["flaky"]}, TASK, prices=prices)
    script = {"t2": [twice_in_three], "t3": [OUTAGE]}
    model = ScriptedModel(PRICE, by_task=script, usage=Usage(100, 10, 50))
    results = await run_suite(suite, tmp_path / "out", model, Schedule(trials=3))
    total = results.summary
    assert (total.tasks, total.trials, total.passed, total.harness_errors) == (2, 6, 5, 3)
    assert total.pass_hat_k == pytest.approx({"1": 5 / 6, "2": 4 / 6, "3": 1 / 2})
    assert (total.calls, total.errors, total.invalid_arguments) == (6, 1, 1)
    assert (total.usage, total.cost) == (Usage(1200, 120, 600), pytest.approx(0.0042))
    assert results.tags["flaky"].pass_rate == pytest.approx(2 / 3)
    assert results.tools["get_wallet_balance"].invalid_arguments == 1
    assert results.step_errors.predicted["2"] == pytest.approx((1 - 1 / 11) ** 2)
    assert [(pair.chosen, pair.count) for pair in results.confusion] == [
        ("get_token_price", 5),
        ("get_wallet_balance", 1),
    ]
    assert json.loads((tmp_path / "out/results.json").read_text())["summary"]["passed"] == 5
    assert read_results(tmp_path / "out").trials == results.trials


async def test_a_confused_pair_comes_with_what_check_says_of_it(tmp_path):
    twins = [tool(name, "List the user's to-do items.") for name in ("get_todos", "list_todos")]
    task = {"tools": twins, "expect": {"calls": ["list_todos"]}}
    (pair,) = (await run_task(tmp_path, task, call("get_todos"))).to_json()["confusion"]
    assert (pair["expected"], pair["chosen"]) == ("list_todos", "get_todos")
    assert pair["findings"][0]["category"] == "overlap"


async def test_greedy_trials_and_a_run_with_no_call_are_warned_of(tmp_path):
    suite, model = write_suite(tmp_path, TASK), ScriptedModel("No.")
    results = await run_suite(suite, tmp_path / "a", model, Schedule(trials=2), temperature=0)
    assert ["greedy" in results.warnings[0], "No trial called" in results.warnings[1]] == [True] * 2
    assert not (await run_suite(suite, tmp_path / "b", ScriptedModel(PRICE))).warnings


async def test_a_cap_on_tokens_stops_a_run_and_a_later_one_finishes_it(tmp_path):
    suite, model = write_suite(tmp_path, *[TASK] * 10), ScriptedModel(PRICE)
    capped = await run_suite(suite, tmp_path / "out", model, Schedule(max_tokens=90))
    assert (capped.summary.usage.total, capped.not_run) == (90, 7)
    with (tmp_path / "out/trials.jsonl").open("a") as index:
        index.write('{"version":1,"task":"t4","tri')
    assert (await run_suite(suite, tmp_path / "out", model)).summary.passed == 10
    assert len(model.prompts) == 20
    assert len(read_results(tmp_path / "out").trials) == 10


async def test_a_long_outage_ends_the_run_and_its_trials_run_again_later(tmp_path):
    suite, many = write_suite(tmp_path, TASK, tools=DEFINED), Schedule(trials=110, concurrency=1)
    down = await run_suite(suite, tmp_path / "out", ScriptedModel(OUTAGE), many)
    assert (down.summary.harness_errors, down.summary.pass_rate) == (MAX_OUTAGES, None)
    up = await run_suite(suite, tmp_path / "out", ScriptedModel(PRICE), many)
    assert (up.summary.harness_errors, up.summary.passed) == (0, 110)


async def test_a_refused_login_ends_the_run_at_once(tmp_path):
    suite = write_suite(tmp_path, *[TASK] * 5, tools=DEFINED)
    model = ScriptedModel(ToolhoneError("AUTH_FAILED", "Not signed in.", "Sign in."))
    results = await run_suite(suite, tmp_path / "out", model, Schedule(concurrency=1))
    assert (results.summary.harness_errors, results.not_run) == (1, 4)


async def test_a_server_that_died_since_is_not_taken_for_changed_tools(tmp_path):
    code, stop = tmp_path / "server.py", tmp_path / "stop"
    check = f"import os\nassert not os.path.exists({str(stop)!r})\n"
    code.write_text(check + (SUITES / "wallet.py").read_text())
    suite = write_suite(tmp_path, TASK, tools=[sys.executable, "server.py"])
    await run_suite(suite, tmp_path / "out", ScriptedModel(PRICE))
    stop.touch()
    with pytest.raises(ToolhoneError, match="exited with status 1"):
        await run_suite(suite, tmp_path / "out", ScriptedModel(PRICE), Schedule(trials=2))
    assert read_results(tmp_path / "out").summary.passed == 1


async def test_compare_warns_of_a_gain_that_a_looser_grader_made(tmp_path):
    a = await run_suite(write_suite(tmp_path, TASK), tmp_path / "a", ScriptedModel("No."))
    looser = write_suite(tmp_path, {"expect": {"answer": "No."}})
    b = await run_suite(looser, tmp_path / "b", ScriptedModel("No."))
    assert "suite changed" in compare_results(a, b).warnings[0]


@pytest.mark.parametrize("part", ["suite", "tools", "skills", "model"])
async def test_a_run_does_not_resume_after_a_change(tmp_path, part):
    code, skill = tmp_path / "tools.py", tmp_path / "brief/SKILL.md"
    skill.parent.mkdir()
    code.write_text((SUITES / "wallet.py").read_text())
    skill.write_text("Be brief.")
    suite = write_suite(tmp_path, TASK, tools="tools.py:tools", skills="brief")
    await run_suite(suite, tmp_path / "out", ScriptedModel(PRICE))
    edits = {"suite": (suite, "Task 1"), "tools": (code, "3120"), "skills": (skill, "brief")}
    if part in edits:
        path, text = edits[part]
        path.write_text(path.read_text().replace(text, f"{text}7"))
    with pytest.raises(ToolhoneError, match=f"and the {part} changed"):
        await run_suite(
            suite, tmp_path / "out", ScriptedModel(), seed=1 if part == "model" else None
        )
    assert read_results(tmp_path / "out").summary.passed == 1


async def test_a_folder_of_other_files_is_not_written_to(tmp_path):
    with pytest.raises(ToolhoneError, match="not a run"):
        await run_suite(write_suite(tmp_path, TASK), tmp_path, ScriptedModel())
    assert [path.name for path in tmp_path.iterdir()] == ["suite.yaml"]


async def test_two_runs_cannot_share_a_folder(tmp_path):
    suite = write_suite(tmp_path, TASK, tools=DEFINED)

    async def start_another(prompt):
        with pytest.raises(ToolhoneError, match="Another run"):
            await run_suite(suite, tmp_path / "out", ScriptedModel(PRICE))
        return PRICE

    first = await run_suite(suite, tmp_path / "out", ScriptedModel(start_another))
    assert first.summary.passed == 1


async def test_ids_that_are_no_file_names_get_logs_of_their_own(tmp_path):
    ids = ["../a", "A", "a", "价格", "余额"]
    suite = write_suite(tmp_path, *(TASK | {"id": name} for name in ids))
    results = await run_suite(suite, tmp_path / "out", ScriptedModel(PRICE))
    assert [results.events(trial)[0].setup.task_id for trial in results.trials] == ids
    assert len({path.name.lower() for path in (tmp_path / "out/trials").iterdir()}) == len(ids)


async def test_a_skills_text_can_be_replaced_for_one_run(tmp_path):
    model, text = ScriptedModel(), "---\nname: sql-review\ndescription: New.\n---\nA new rule."
    suite = write_suite(tmp_path, TASK, skills=str(SUITES / "skills/sql-review"))
    await run_suite(suite, tmp_path / "out", model, skill_texts={"sql-review": text})
    assert "A new rule." in model.prompts[0].attachment


async def test_compare_pairs_by_task_and_leaves_out_what_one_side_lacks(tmp_path):
    suite = write_suite(tmp_path, *[TASK] * 20)
    old = ScriptedModel("No.", by_task={"t1": [PRICE], "t2": [PRICE], "t3": [OUTAGE]})
    a = await run_suite(suite, tmp_path / "a", old)
    b = await run_suite(suite, tmp_path / "b", ScriptedModel(PRICE, by_task={"t1": ["No."]}))
    found = compare_results(a, b)
    assert (found.verdict, found.tasks, found.broken, len(found.fixed)) == (
        "better",
        19,
        ["t1"],
        17,
    )
    assert found.interval[0] < found.difference == pytest.approx(16 / 19)
    assert (found.calls.before, found.calls.after) == pytest.approx((2 / 19, 18 / 19))
    assert "t3" in found.warnings[0]
    assert [compare_results(b, other).verdict for other in (a, b)] == ["worse", "inconclusive"]
