import threading

import pytest

from tests.agent.shop import Shop, notes, results
from tests.mock_provider import CUT, MockProvider
from tests.scripted import ScriptedModel, call
from toolhone import Toolset
from toolhone.agent.loop import run_agent
from toolhone.models.registry import open_model

pytestmark = pytest.mark.timeout(60)


@pytest.mark.needs("the models extra")
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
@pytest.mark.parametrize("marked", [{"effect": "read"}, {"effect": "write", "long_running": True}])
async def test_a_call_starts_while_the_reply_still_streams(provider, marked):
    tools, started, seen = Toolset("t"), threading.Event(), []

    @tools.tool(**marked)
    def early() -> str:
        """Start."""
        started.set()
        return "Started."

    with MockProvider([call("early"), lambda: seen.append(started.wait(20)), "More."]) as mock:
        async with open_model(f"{provider}:m", mock.url) as model:
            run = await run_agent("Go.", model, tools)
    assert seen == [True]
    assert [event.kind for event in run.events[2:4]] == ["assistant", "tool"]


@pytest.mark.parametrize("opener", ["open_gate", "bake"])
async def test_reads_and_long_calls_run_side_by_side(opener):
    run = await Shop().run(ScriptedModel([call("wait"), call(opener)]))
    assert (run.stop_reason, len(results(run)), run.tool_errors) == ("done", 2, 0)


async def test_writes_run_in_order_and_reads_see_what_was_written_before_them():
    shop = Shop()
    step = [call("look"), call("add", item="a"), call("add", item="b"), call("look")]
    run = await shop.run(ScriptedModel(step))
    assert shop.happened == ["look", "add a", "added a", "add b", "added b", "look"]
    assert results(run)[-1].text == "stock: a,b"


@pytest.mark.needs("the models extra")
@pytest.mark.parametrize("provider", ["openai", "anthropic"])
async def test_a_cut_stream_never_makes_a_write_happen_twice(provider):
    async def happened(name, **arguments):
        shop = Shop()
        step = [call(name, **arguments)]
        with MockProvider(step, first=[[*step, "And", CUT]]) as mock:
            async with open_model(f"{provider}:m", mock.url) as model:
                run = await shop.run(model)
        assert (run.stop_reason, len(results(run)), len(notes(run))) == ("done", 1, 1)
        return shop.happened

    assert await happened("add", item="a") == ["add a", "added a"]
    assert await happened("bake") == ["bake"]
