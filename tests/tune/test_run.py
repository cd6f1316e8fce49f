import asyncio
import json
import re
from collections import Counter

import msgspec
import pytest

from tests.scripted import ScriptedModel, call
from tests.support import tool
from tests.tune.helpers import (
    TOOLS,
    TOPICS,
    by_description,
    indifferent,
    kept,
    nonce,
    reader,
    topic_tasks,
    tune,
    tuning_of,
    write_suite,
)
from toolhone import compare
from toolhone.core.errors import ToolhoneError
from toolhone.evals.runner import Schedule
from toolhone.evals.tasks import Task
from toolhone.toolset.overlay import Overlay
from toolhone.tune.examples import example_of


def asked(model):
    return Counter(prompt.setup.task_id for prompt in model.prompts)


async def test_only_the_edits_that_validation_misses_are_kept(tmp_path):
    tuned = await tune(write_suite(tmp_path), reader(), max_trials=300)
    assert (tuned.test.verdict, tuned.test.pass_rate.after) == ("better", 1)
    assert kept(tuned) == ["op2: description", "op3: description"]
    assert Overlay.read(tmp_path / "out/overlay.yaml").tools.keys() == {"op2", "op3"}
    assert compare(tmp_path / "out/test/before", tmp_path / "out/test/after") == tuned.test
    assert {(s.subject, s.tag, s.passed) for s in tuned.found.weak_spots} == {
        ("op2", "traffic", 0),
        ("op3", "hotels", 0),
    }
    assert not tuned.found.briefs


async def test_no_text_of_a_held_out_task_is_in_any_proposed_edit(tmp_path):
    tuned = await tune(write_suite(tmp_path), indifferent(0))
    proposed = set(re.findall(r"zq\w+", " ".join(d.edit.text for d in tuned.found.decisions)))
    assert proposed
    assert proposed <= {word for task in tuned.split.train for word in task.prompt.split()}


async def test_the_test_tasks_run_last_and_once_on_each_side(tmp_path):
    tuned = await tune(write_suite(tmp_path), model := reader())
    test = [task.id for task in tuned.split.test]
    assert {asked(model)[task] for task in test} == {2}
    assert {prompt.setup.task_id for prompt in model.prompts[-2 * len(test) :]} == set(test)


async def test_edits_that_do_nothing_are_rejected(tmp_path):
    tuned = await tune(write_suite(tmp_path), ScriptedModel("I cannot."))
    assert tuned.test.verdict == "inconclusive"
    assert not Overlay.read(tmp_path / "out/overlay.yaml").tools
    assert {d.reason for d in tuned.found.decisions} == {
        "no gain on the 7 failing validation tasks"
    }
    assert "nothing to ship" in (tmp_path / "out/report.txt").read_text()


async def test_no_trial_is_run_that_cannot_change_a_decision(tmp_path):
    model = ScriptedModel(lambda prompt: call("op1", q=prompt.history[0].text.split()[-1]))
    tuned = await tune(write_suite(tmp_path), model)
    runs = {(task.tags[0], asked(model)[task.id] > 1) for task in tuned.split.validation}
    assert runs == {("weather", False), ("traffic", True), ("hotels", True)}


async def test_noise_that_wins_on_validation_is_not_called_better(tmp_path):
    path = write_suite(tmp_path, topic_tasks(14))
    runs = [
        await tune(path, indifferent(seed), seed=seed, out=tmp_path / str(seed), max_trials=80)
        for seed in range(12)
    ]
    assert sum(bool(run.found.edits) for run in runs) >= 3
    assert not any(run.test.verdict == "better" for run in runs)


async def test_a_harmful_kind_of_edit_is_split_from_its_bundle(tmp_path):
    def step(prompt):
        return "No." if "For example" in str(prompt.setup.tools) else by_description(prompt)

    tuned = await tune(write_suite(tmp_path), ScriptedModel(step))
    assert kept(tuned) == ["op2: description", "op3: description"]


async def test_a_pair_that_examples_do_not_part_gets_a_pointer(tmp_path):
    def step(prompt):
        first, *_, last = prompt.history[0].text.split()
        pointer = re.search(rf"For {first}[^.]*use `(\w+)`", prompt.setup.tools[0]["description"])
        return call(pointer[1] if pointer else "op1", q=last)

    tuned = await tune(write_suite(tmp_path), ScriptedModel(step), max_trials=400)
    assert kept(tuned) == ["op1: against op2", "op1: against op3"]


async def test_the_budget_in_trials_holds_and_the_grain_is_reported(tmp_path):
    tuned = await tune(write_suite(tmp_path), model := reader(), max_trials=56)
    assert len(model.prompts) == tuned.spent.trials <= 56
    assert tuned.test.verdict == "better"
    assert {d.tested_with for d in tuned.found.decisions} == {6}


async def test_too_few_trials_are_refused_with_the_number_needed(tmp_path):
    with pytest.raises(ToolhoneError, match="--max-trials 56 or more"):
        await tuning_of(write_suite(tmp_path), max_trials=55)


async def test_the_budget_in_tokens_leaves_room_for_the_test(tmp_path):
    tuned = await tune(write_suite(tmp_path), reader(), schedule=Schedule(max_tokens=900))
    assert tuned.spent.tokens <= 900
    assert tuned.test.verdict == "better"


async def test_a_run_that_ran_out_of_tokens_goes_on_with_more(tmp_path):
    path = write_suite(tmp_path)
    for most in (100, 400):
        with pytest.raises(ToolhoneError, match="Raise --max-tokens"):
            await tune(path, reader(), schedule=Schedule(max_tokens=most))
    assert (await tune(path, reader())).test.verdict == "better"


@pytest.mark.parametrize("share", [0.05, 0.4, 0.95])
async def test_an_interrupted_run_resumes_to_the_same_end(tmp_path, share):
    path = write_suite(tmp_path)
    whole = await tune(path, reader(), out=tmp_path / "whole")
    stop_at = int(share * whole.spent.trials)

    def step(prompt):
        if len(first.prompts) == stop_at:
            running.cancel()
        return by_description(prompt)

    first = ScriptedModel(step)
    running = asyncio.ensure_future(tune(path, first, schedule=Schedule(concurrency=1)))
    with pytest.raises(asyncio.CancelledError):
        await running
    resumed = await tune(path, second := reader())
    assert (resumed.found, resumed.test) == (whole.found, whole.test)
    assert len(second.prompts) <= whole.spent.trials - stop_at + 1


async def test_a_finished_folder_is_not_tested_with_another_candidate(tmp_path):
    await tune(path := write_suite(tmp_path), reader())
    await tune(path, again := reader(), max_trials=999)
    assert not again.prompts
    with pytest.raises(ToolhoneError, match="the seed changed"):
        await tuning_of(path, seed=1)


@pytest.mark.parametrize(
    ("name", "text", "code"),
    [
        ("overlay.yaml", "mine", "RESULTS_DIFFER"),
        ("search.json", '{"version": 2}', "NEWER_VERSION"),
        ("search.json", "{", "NOT_RESULTS"),
        ("search.json", "{}", "NOT_RESULTS"),
    ],
)
async def test_a_folder_with_other_contents_is_refused(tmp_path, name, text, code):
    (tmp_path / "out/search").mkdir(parents=True)
    (tmp_path / "out" / name).write_text(text)
    with pytest.raises(ToolhoneError, match=name if code != "RESULTS_DIFFER" else "not a run") as e:
        await tuning_of(write_suite(tmp_path))
    assert e.value.code == code


async def test_tasks_with_different_tools_are_refused(tmp_path):
    tasks = topic_tasks()
    tasks[0]["tools"] = TOOLS[:1]
    with pytest.raises(ToolhoneError, match="different lists of tools"):
        await tuning_of(write_suite(tmp_path, tasks))


async def test_a_model_that_is_down_is_an_error_and_no_verdict(tmp_path):
    down = ScriptedModel(ToolhoneError("MODEL_REFUSED", "It is down.", "Wait."))
    with pytest.raises(ToolhoneError, match="It is down"):
        await tune(write_suite(tmp_path), down)


async def test_addresses_and_secrets_stay_out_of_the_edits(tmp_path):
    tasks = topic_tasks()
    for n, task in enumerate(tasks):
        first, rest = task["prompt"].split(" ", 1)
        task["prompt"] = f"{first} {nonce(n)}@corp.test sk-{nonce(n) * 4} {rest}"
    await tune(write_suite(tmp_path, tasks), reader())
    written = "".join(path.read_text() for path in (tmp_path / "out").glob("*.*"))
    assert "@example.com" in written
    assert "corp.test" not in written
    assert "sk-zq" not in written


@pytest.mark.parametrize(
    "expect",
    [
        {"calls": [{"tool": "op1", "args": {"q": {"user": "ann", "pwd": "opensesame"}}}]},
        {"calls": ["op2", {"tool": "op1", "args": {"cardPin": {"like": "opensesame"}}}]},
        {"skill": "desk", "calls": [{"tool": "op1", "args": {"password": "opensesame"}}]},
    ],
)
def test_a_value_that_a_task_passes_as_a_secret_is_in_no_example(expect):
    calls = [[{"tool": c} if isinstance(c, str) else c] for c in expect["calls"]]
    data = {"id": "a", "prompt": "Log ann in with opensesame.", "expect": expect | {"calls": calls}}
    example = example_of(msgspec.convert(data, Task))
    assert (example.request, example.arguments) == ("Log ann in with [redacted].", {})


async def test_tasks_that_give_no_example_are_told_so_first(tmp_path):
    tasks = [task | {"expect": {"answer": {"matches": "x"}}} for task in topic_tasks()]
    path = write_suite(tmp_path, tasks)
    assert "give no example" in (await tuning_of(path)).warnings[-1]
    await tune(path, reader())
    assert "inconclusive: no edit was proposed" in (tmp_path / "out/report.txt").read_text()


async def test_tools_that_stay_confused_get_a_brief_and_the_rest_go_to_a_person(tmp_path):
    tools = [
        tool("list_orders", "List the orders of a customer.", q="The customer."),
        tool("get_orders", "List the orders of a customer.", q="The customer."),
    ]
    expects = [{"calls": ["get_orders"]}, {"answer": {"matches": "x"}}]
    tasks = [{"id": f"t{n}", "prompt": nonce(n), "expect": expects[n % 2]} for n in range(30)]
    model = ScriptedModel(call("list_orders", q="a"))
    tuned = await tune(write_suite(tmp_path, tasks, tools=tools), model)
    assert [brief.subject for brief in tuned.found.briefs] == ["get_orders and list_orders"]
    assert {int(task[1:]) % 2 for task in tuned.found.needs_judgement} == {1}
    assert "They were confused in" in (tmp_path / "out/brief.md").read_text()


SERVER = '''
from toolhone import Toolset, ToolError
tools = Toolset("shop")

@tools.tool(effect="read")
def paint(colour: str) -> str:
    """Paint the shed."""
    if colour not in ("red", "blue", "teal"):
        raise ToolError({!r}, fix="Call again.")
    return "Painted."

@tools.tool(effect="read")
def order(id: int) -> str:
    """Read one order."""
    return "An order."
'''


@pytest.mark.parametrize(
    ("refusal", "enum"),
    [("`colour` must be one of red, blue, teal.", ["red", "blue", "teal"]), ("Bad colour.", None)],
)
async def test_an_enum_is_added_only_where_the_server_confirms_it(tmp_path, refusal, enum):
    def step(prompt):
        has_enum = "enum" in prompt.setup.tools[0]["inputSchema"]["properties"]["colour"]
        return call("paint", colour="red" if has_enum else "crimson")

    (tmp_path / "shop.py").write_text(SERVER.format(refusal))
    expect = {"calls": [{"tool": "paint", "args": {"colour": "red"}}]}
    tasks = [{"id": f"t{n}", "prompt": nonce(n), "expect": expect} for n in range(24)]
    tuned = await tune(write_suite(tmp_path, tasks, tools="shop.py:tools"), ScriptedModel(step))
    enums = [
        json.loads(d.edit.text) for d in tuned.found.decisions if d.edit.piece.kind == "schema"
    ]
    assert enums == ([{"enum": enum}] if enum else [])
    assert kept(tuned) == (["paint.colour: schema"] if enum else [])


async def test_a_tool_that_is_called_in_a_loop_gets_a_brief(tmp_path):
    (tmp_path / "shop.py").write_text(SERVER.format(""))
    tasks = [{"id": f"t{n}", "prompt": nonce(n), "expect": {"calls": ["order"]}} for n in range(24)]
    model = ScriptedModel(*(call("order", id=1000 + n) for n in range(5)))
    tuned = await tune(write_suite(tmp_path, tasks, tools="shop.py:tools"), model)
    assert any(b.subject == "order" and "take a list" in b.change for b in tuned.found.briefs)


async def test_the_mechanical_fixes_of_check_are_tried(tmp_path):
    unit = {"type": "string", "description": "Must be one of: metric, imperial.", "required": True}
    tools = [tool(name, f"Gives {topic}.", q="", unit=unit) for name, topic in TOPICS.items()]
    tuned = await tune(write_suite(tmp_path, tools=tools), reader())
    tried = [json.loads(d.edit.text) for d in tuned.found.decisions if d.edit.source == "check"]
    assert tried == [{"enum": ["metric", "imperial"], "required": True}] * 3
