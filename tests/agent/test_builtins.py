from tests.agent.shop import Shop, of_kind, results, write_skill
from tests.scripted import ScriptedModel, call


def names(start):
    return [tool["name"] for tool in start.setup.tools]


async def test_a_sub_agent_hangs_from_its_call_with_its_own_skill_and_tools(tmp_path):
    boss, clerk = write_skill(tmp_path, "boss", "Delegate."), write_skill(tmp_path, "clerk", "Add.")
    model = ScriptedModel(
        [call("look"), call("spawn", task="Stock tea.", skill="clerk", tools=["add"])],
        by_task={"Stock tea.": [call("look"), call("add", item="tea"), "Stocked."]},
    )
    shop = Shop()
    run = await shop.run(model, skills=[boss, clerk.parent.parent], spawn_depth=1)
    step, child = of_kind(run, "assistant")[0], of_kind(run, "start")[1]
    assert (child.parent_event_id, child.tool_call_id) == (step.id, step.calls[1].id)
    assert names(child) == ["add"]
    assert [r.code or r.text for r in results(run)[1:]] == [
        "UNKNOWN_TOOL",
        "Added tea.",
        "Stocked.",
    ]
    assert model.prompts[1].attachment == '<skill name="clerk">\nAdd.\n</skill>'
    assert [event.text for event in model.prompts[1].history] == ["Stock tea."]
    assert (run.answer, shop.stock) == ("Done.", ["tea"])


async def test_sub_agents_are_bounded_in_depth():
    run = await Shop().run(ScriptedModel(call("spawn", task="Go.")), spawn_depth=2)
    assert ["spawn" in names(start) for start in of_kind(run, "start")] == [True, True, False]


async def test_a_sub_agent_draws_on_the_same_budget():
    model = ScriptedModel(call("spawn", task="Look."), by_task={"Look.": [call("look")] * 9})
    run = await Shop().run(model, spawn_depth=1, max_tokens=60)
    assert [stop.stop_reason for stop in of_kind(run, "stop")] == ["token_budget"] * 2
    assert (run.usage.total, results(run)[-1].code) == (60, "SUB_AGENT_STOPPED")


async def test_the_time_limit_ends_a_sub_agent_too():
    model = ScriptedModel(call("spawn", task="Wait."), by_task={"Wait.": [call("wait")]})
    run = await Shop().run(model, spawn_depth=1, max_seconds=0.5)
    assert [stop.stop_reason for stop in of_kind(run, "stop")] == ["time_limit"] * 2


async def test_an_empty_answer_is_reported_as_such():
    model = ScriptedModel(call("spawn", task="Hush."), by_task={"Hush.": [" "]})
    run = await Shop().run(model, spawn_depth=1)
    assert (results(run)[0].code, results(run)[0].is_error) == ("EMPTY_ANSWER", True)


async def test_a_sub_agent_cannot_be_given_a_tool_that_its_parent_lacks():
    run = await Shop().run(ScriptedModel(call("spawn", task="x", tools=["ad"])), spawn_depth=1)
    assert results(run)[0].code == "INVALID_PARAMS"
    assert len(of_kind(run, "start")) == 1
