import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.agent.shop import Shop, results, write_skill
from tests.mock_provider import MockProvider
from tests.scripted import ScriptedModel, call
from tests.support import ROOT
from toolhone import RunResult, ToolhoneError
from toolhone.agent.log import EventLog
from toolhone.core.events import Thinking, Verdict
from toolhone.core.secrets import secrets_given
from toolhone.models.registry import open_model

KEY = "k3y-" + "0a1b" * 6


async def logged(path, model, **options):
    with EventLog(path) as log:
        return await Shop().run(model, log, **options)


@pytest.mark.needs("the models extra")
@pytest.mark.parametrize("provider", ["openai", "anthropic", "openrouter", "deepseek", "ollama"])
@pytest.mark.parametrize("placement", ["end", "system"])
async def test_every_request_is_rebuilt_from_the_log_alone(tmp_path, provider, placement):
    skill = write_skill(tmp_path, "tone", "Be brief.")
    edit = lambda: write_skill(tmp_path, "tone", "Be merry.")  # noqa: E731
    steps = [
        [Thinking("Hm."), "Looking.", call("wait"), call("open_gate"), edit],
        [call("add", item="茶"), call("spawn", task="Help.", skill="tone")],
    ]
    options = {
        "system": "Serve.",
        "thinking": "low",
        "spawn_depth": 1,
        "skill_placement": placement,
    }
    with MockProvider(*steps, by_task={"Help.": [call("fail")]}) as mock:
        async with open_model(f"{provider}:m", mock.url) as model:
            await logged(tmp_path / "log.jsonl", model, skills=[skill], **options)
    skill.unlink()
    run = RunResult.read(tmp_path / "log.jsonl")
    assert run.steps == 5
    assert [json.dumps(run.request(n + 1)) for n in range(5)] == list(
        map(json.dumps, mock.requests)
    )


async def test_the_log_grows_linearly(tmp_path):
    skill = write_skill(tmp_path, "long", "A rule. " * 500)
    sizes = []
    for steps in (20, 40, 60):
        path = tmp_path / f"{steps}.jsonl"
        await logged(path, ScriptedModel(*[call("look")] * steps), skills=[skill], max_steps=99)
        sizes.append(path.stat().st_size)
    assert sizes[2] - sizes[1] == pytest.approx(sizes[1] - sizes[0], rel=0.05)
    assert sizes[2] - sizes[1] < 20 * 1000


async def test_a_killed_run_leaves_a_readable_log_that_can_be_added_to(tmp_path):
    path = tmp_path / "log.jsonl"
    script = f"""
import asyncio, pathlib, time
from tests.agent.shop import Shop
from tests.scripted import ScriptedModel, call
from toolhone.agent.log import EventLog
model = ScriptedModel(call("add", item="tea"), lambda _: (print(flush=True), time.sleep(200)))
asyncio.run(Shop().run(model, EventLog(pathlib.Path({str(path)!r}))))
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        child.kill()
    kinds = [json.loads(line)["kind"] for line in path.read_text().splitlines()]
    assert kinds == ["start", "user", "assistant", "tool"]
    with path.open("a") as file:
        file.write('{"version":1,"id":"torn')
    killed = RunResult.read(path)
    assert (killed.stop_reason, results(killed)[0].text) == ("", "Added tea.")
    again = await logged(path, ScriptedModel("Again."))
    assert RunResult.read(path).events == again.events


async def test_keys_are_masked_in_the_log_and_not_for_the_model_or_the_tools(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    shop, model = Shop(), ScriptedModel(call("add", item=KEY), call("look"))
    shop.stock += ['hea"der-9-secret', "true"]
    secrets = secrets_given({"Authorization": 'Bearer hea"der-9-secret', "DEBUG": "true"})
    with EventLog(tmp_path / "log.jsonl", secrets=secrets) as log:
        await shop.run(model, log, task=f"My key is {KEY}.")
    assert (shop.stock[-1], KEY in str(model.prompts[-1].history[-1])) == (KEY, True)
    stored = RunResult.read(tmp_path / "log.jsonl")
    assert results(stored)[1].text == "stock: [redacted],true,[redacted]"
    assert KEY not in (tmp_path / "log.jsonl").read_text()


async def test_a_lone_surrogate_does_not_end_the_run(tmp_path):
    await logged(tmp_path / "log.jsonl", ScriptedModel("a\ud800b"))
    assert RunResult.read(tmp_path / "log.jsonl").answer == "a?b"


async def test_a_verdict_follows_the_stop(tmp_path):
    with EventLog(tmp_path / "log.jsonl") as log:
        await Shop().run(ScriptedModel(), log)
        log.add_verdict(Verdict("pass"))
    *_, stop, verdict = RunResult.read(tmp_path / "log.jsonl").events
    assert (verdict.parent_event_id, verdict.verdict.outcome) == (stop.id, "pass")


def test_a_file_that_is_no_log_is_left_alone(tmp_path):
    (path := tmp_path / "notes.txt").write_text("Mine.")
    with pytest.raises(ToolhoneError, match="not an event log"):
        EventLog(path)
    assert path.read_text() == "Mine."


def test_a_newer_log_is_refused(tmp_path):
    (path := tmp_path / "log.jsonl").write_text(
        '{"version":2,"id":"a","kind":"start","agent_id":"a"}'
    )
    with pytest.raises(ToolhoneError, match="has version 2"):
        RunResult.read(path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
async def test_a_full_disk_ends_the_run_with_a_message():
    run = await logged(Path("/dev/full"), ScriptedModel())
    assert (run.error.code, run.steps) == ("UNWRITABLE", 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on the size of files")
async def test_a_disk_that_fills_leaves_only_whole_lines(tmp_path):
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, before[1]))
    try:
        run = await logged(tmp_path / "log.jsonl", ScriptedModel("tea " * 20_000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    lines = (tmp_path / "log.jsonl").read_text().splitlines()
    assert run.error.code == "UNWRITABLE"
    assert [json.loads(line)["kind"] for line in lines] == ["start", "user"]
