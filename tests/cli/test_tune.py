import json

import pytest
from mcp import Client, StdioServerParameters

from tests.mock_provider import MockProvider
from tests.scripted import ScriptedModel, call
from tests.support import TOOLHONE, toolhone, toolhone_json
from tests.tune.helpers import DEPOT, TOPICS, topic_tasks, tune, write_skill, write_suite
from tests.tune.test_output import RULES
from toolhone.evals.suite import read_suite
from toolhone.toolset.overlay import Overlay


async def test_a_real_client_lists_the_tuned_tools_and_calls_the_original_ones(tmp_path):
    right = {task.id: task.expect.calls[0][0] for task in read_suite(DEPOT / "depot.yaml").tasks}

    def step(prompt):
        wanted = right[prompt.setup.task_id]
        (shown,) = (tool for tool in prompt.setup.tools if tool["name"] == wanted.tool)
        return call(wanted.tool, **wanted.args) if "express" in shown["description"] else "No."

    await tune(DEPOT / "depot.yaml", ScriptedModel(step), out=tmp_path, max_trials=140)
    overlay = tmp_path / "overlay.yaml"
    words = [*TOOLHONE[1:], "serve", "--overlay", str(overlay), f"{DEPOT / 'depot.py'}:tools"]
    async with Client(StdioServerParameters(command=TOOLHONE[0], args=words)) as client:
        listed = {tool.name: tool for tool in (await client.list_tools()).tools}
        result = await client.call_tool("op4", {"r": "PX-1", "m": "X"})
    assert listed["op4"].description == Overlay.read(overlay).tools["op4"]["description"]
    assert "'X' for express" in listed["op4"].input_schema["properties"]["m"]["description"]
    assert result.content[0].text == "Parcel PX-1 now has service level X."


def test_a_small_suite_is_refused_before_a_model_is_needed(tmp_path):
    status, found = toolhone_json("tune", write_suite(tmp_path, topic_tasks(3)), cwd=tmp_path)
    assert (status, found["error"]["code"]) == (2, "SUITE_TOO_SMALL")
    assert not (tmp_path / ".toolhone").exists()


@pytest.mark.needs("the models extra")
def test_skills_change_only_with_apply_which_reuses_the_finished_run(tmp_path):
    def step(body):
        request, _, rules = body["messages"][-1]["content"].partition("\n\n")
        first, *_, last = request.split()
        name = next(name for name, topic in TOPICS.items() if topic == first)
        return call(name if name in rules else "op1", q=last)

    path = write_skill(tmp_path, "desk", "Use for travel questions.", RULES)
    suite, before = write_suite(tmp_path, topic_tasks(20), skills="skills/desk"), path.read_text()
    with MockProvider(step) as mock:
        words = [
            "tune",
            suite,
            "--model",
            "openai:m",
            "--base-url",
            mock.url,
            "--out",
            tmp_path / "o",
        ]
        status, found = toolhone_json(*words)
        assert (status, found["verdict"], found["test"]["after"]) == (0, "better", 1)
        assert found == json.loads((tmp_path / "o/tune.json").read_text()) | {"applied": []}
        assert path.read_text() == before
        done = toolhone(*words, "--apply")
        assert len(mock.requests) == found["spent"]["trials"]
    assert done.stdout.startswith("better: +")
    assert "The suite is small" in done.stderr
    assert "call `op3`" in path.read_text()
