import asyncio

import pytest

from tests.agent.shop import Shop, of_kind, results
from tests.scripted import ScriptedModel, call
from toolhone import ToolhoneError
from toolhone.agent.log import EventLog
from toolhone.agent.loop import run_agent
from toolhone.core.events import Call, Event, Text, Usage
from toolhone.models.base import Reply


async def test_a_run_is_done_when_the_model_answers():
    shop = Shop()
    run = await shop.run(ScriptedModel(call("add", item="tea"), "Tea is in."))
    assert (run.stop_reason, run.answer, shop.stock) == ("done", "Tea is in.", ["tea"])
    assert [e.kind for e in run.events] == [
        "start",
        "user",
        "assistant",
        "tool",
        "assistant",
        "stop",
    ]
    assert [e.parent_event_id for e in run.events] == [None, *(e.id for e in run.events[:-1])]
    assert run.usage == Usage(20, 10)


async def test_it_stops_at_the_step_limit():
    run = await Shop().run(ScriptedModel(*[call("look")] * 9), max_steps=4)
    assert (run.stop_reason, run.steps) == ("step_limit", 4)


async def test_it_stops_when_the_same_call_keeps_failing():
    run = await Shop().run(ScriptedModel(*[call("fail"), call("look")] * 9))
    assert (run.stop_reason, run.tool_errors) == ("repeated_failure", 3)
    assert "`fail`" in run.events[-1].text


@pytest.mark.parametrize(
    "steps",
    [
        [call("fail", why=str(n)) for n in range(4)],
        [call("fail"), call("add", item="fix")] * 4,
        [[call("fail")] * 4],
    ],
    ids=["other arguments", "a change between", "within one step"],
)
async def test_failures_that_are_no_loop_do_not_stop_it(steps):
    run = await Shop().run(ScriptedModel(*steps))
    assert (run.stop_reason, run.tool_errors) == ("done", 4)


@pytest.mark.parametrize(("each", "steps"), [(48, 2), (47, 3)])
async def test_it_stops_with_under_a_twentieth_of_the_tokens_left(each, steps):
    model = ScriptedModel(*[call("look")] * 9, usage=Usage(each))
    run = await Shop().run(model, max_tokens=100)
    assert (run.stop_reason, run.steps) == ("token_budget", steps)


async def test_the_token_budget_holds_where_a_server_reports_no_usage():
    run = await Shop().run(ScriptedModel(*[call("look")] * 30, usage=Usage()), max_tokens=2000)
    assert run.stop_reason == "token_budget"


async def test_the_time_limit_ends_a_call_that_hangs():
    run = await Shop().run(ScriptedModel(call("wait")), max_seconds=0.3)
    assert run.stop_reason == "time_limit"
    assert [result.code for result in results(run)] == ["CANCELLED"]


async def test_the_time_limit_ends_a_model_that_hangs():
    run = await Shop().run(ScriptedModel(lambda _: asyncio.Event().wait()), max_seconds=0.05)
    assert (run.stop_reason, run.steps, run.answer) == ("time_limit", 0, "")


async def test_an_interrupt_is_logged_and_passed_on():
    shop, log = Shop(), EventLog()
    running = asyncio.create_task(shop.run(ScriptedModel(call("wait")), log))
    while not shop.happened:
        await asyncio.sleep(0.001)
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert log.events[-1].stop_reason == "interrupted"


async def test_a_cut_off_answer_is_not_done():
    run = await Shop().run(ScriptedModel(Reply([Text("Well")], cut_short="output_limit")))
    assert run.stop_reason == "output_limit"


async def test_a_full_context_is_the_agents_end_unless_it_never_fitted():
    too_long = ToolhoneError("CONTEXT_TOO_LONG", "Too long.", "Shorten it.")
    filled = await Shop().run(ScriptedModel(call("look"), too_long))
    never = await Shop().run(ScriptedModel(too_long))
    assert (filled.stop_reason, filled.error) == ("context_full", None)
    assert (never.stop_reason, never.error) == ("error", too_long)


async def test_a_dead_server_is_not_the_agents_failure():
    class Dead:
        list_tools = Shop().tools.list_tools

        async def call(self, name, arguments):
            raise ToolhoneError("SERVER_EXITED", "It died.", "Start it.")

    run = await run_agent("Go.", ScriptedModel([call("look"), call("look")]), Dead())
    assert (run.stop_reason, run.error.code) == ("error", "SERVER_EXITED")


async def test_mistakes_go_back_to_the_model_and_are_counted():
    step = [call("lok"), Call("", "add", '{"item": "te'), call("add", item=3), call("fail")]
    model = ScriptedModel(step)
    run = await Shop().run(model)
    told = {r.call_id[-1]: r for event in model.prompts[1].history for r in event.results}
    assert (told["0"].code, told["1"].code) == ("UNKNOWN_TOOL", "INVALID_JSON")
    assert "Did you mean `look`?" in told["0"].text
    assert '{"item": "te' in told["1"].text
    assert "Come back tomorrow." in told["3"].text
    assert (run.stop_reason, run.tool_errors) == ("done", 4)


async def test_first_step_only_runs_nothing():
    shop = Shop()
    run = await shop.run(ScriptedModel([call("look"), call("bake")]), first_step_only=True)
    assert (run.stop_reason, len(run.calls), shop.happened) == ("first_step", 2, [])


@pytest.mark.parametrize(
    "wrong", [{"thinking": "hard"}, {"max_seconds": float("nan")}, {"skill_placement": "top"}]
)
async def test_a_wrong_option_is_named(wrong):
    with pytest.raises(ToolhoneError, match=next(iter(wrong))):
        await Shop().run(ScriptedModel(), **wrong)


async def test_a_given_history_is_seen_but_not_counted():
    old = Event(version=1, id="h", kind="assistant", agent_id="h", content_blocks=[call("look")])
    model = ScriptedModel("Yes.")
    run = await Shop().run(model, history=[old])
    assert [event.kind for event in model.prompts[0].history] == ["assistant", "user"]
    assert (run.steps, run.calls) == (1, [])


async def test_runs_on_one_model_keep_apart():
    model = ScriptedModel(lambda prompt: prompt.history[0].text)
    shop = Shop()
    runs = await asyncio.gather(*(shop.run(model, task=f"t{n}", trial=n) for n in range(50)))
    assert [(r.answer, r.events[0].setup.trial) for r in runs] == [(f"t{n}", n) for n in range(50)]
    assert len({event.id for run in runs for event in of_kind(run, "start")}) == 50


async def test_a_reply_cut_at_the_end_of_the_context_runs_no_write():
    shop = Shop()
    run = await shop.run(ScriptedModel(Reply([call("add", item="tea")], cut_short="context_full")))
    assert (run.stop_reason, shop.stock) == ("context_full", [])
