"""What holds for any agent, shown with a small one over ACP and with recorded streams."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from tests.agent.shop import write_skill
from tests.support import shared, tool
from toolhone import ToolhoneError, ToolResult, ToolSpec
from toolhone.agent.loop import run_agent
from toolhone.agent.options import RunOptions
from toolhone.clients.base import AgentJob, Transcript, client_of
from toolhone.core.events import Usage
from toolhone.models.base import ask, is_greedy
from toolhone.models.registry import check_model, open_model

SMALL = "agent:acp:" + shlex.join([sys.executable, str(Path(__file__).with_name("acp_agent.py"))])
LIST, LOOK = ["list", None], ["call", {"name": "look", "arguments": {}}]
IMAGE = {"type": "image", "mimeType": "image/png", "data": "AAAA"}


class Source:
    calls = 0

    async def list_tools(self):
        return [ToolSpec(tool("look", "Look."))]

    async def call(self, name, arguments):
        self.calls += 1
        return ToolResult([IMAGE], {"seen": 1})


async def run(*steps, source=None, allow_writes=True, **options):
    async with open_model(SMALL) as model:
        chosen = RunOptions(allow_writes=allow_writes, **options)
        return await run_agent(json.dumps(steps), model, source, chosen)


async def test_a_result_reaches_the_agent_whole_and_the_limit_on_steps_ends_it():
    done = await run(LIST, LOOK, source=Source())
    listed, result = json.loads(done.answer)
    assert (listed, result["content"], result["structuredContent"]) == (
        ["look"],
        [IMAGE],
        {"seen": 1},
    )
    assert (done.usage, done.events[0].setup.options) == (Usage(9, 2), {"agent_version": "small 7"})

    stopped = await run(LIST, LOOK, LOOK, LOOK, source=(source := Source()), max_steps=2)
    assert (stopped.stop_reason, source.calls) == ("step_limit", 2)


async def test_an_agent_that_never_listed_the_tools_is_not_graded():
    assert (await run(source=Source())).error.code == "TOOLS_NOT_LISTED"


async def test_only_requests_for_the_tools_under_test_are_allowed():
    ours = [
        {"title": "tools_look", "kind": "other"},
        {"title": "look (tools MCP Server)"},
        {"kind": "execute", "rawInput": {"server": "tools", "tool": "look"}},
    ]
    others = [
        {"title": "tools_look", "kind": "execute", "rawInput": {"command": "tools_look"}},
        {"title": "tools/look", "kind": "edit"},
        {"title": "mine_look"},
        {"title": "tools_look_and_delete"},
        {"rawInput": {"server": "mine", "tool": "look"}},
    ]
    steps = [["permit", call] for call in (*ours, *others)]
    steps += [["ask", "fs/write_text_file"], ["ask", "terminal/create"]]
    done = await run(LIST, *steps, source=Source())
    assert json.loads(done.answer)[1:] == ["allow_once"] * 3 + ["reject_once"] * 5 + [-32601] * 2
    assert sum("refused" in event.text for event in done.events) == 5


async def test_an_agent_that_cannot_be_kept_from_writing_needs_consent():
    assert (await run(allow_writes=False)).error.code == "NEEDS_CONSENT"
    async with open_model(SMALL) as model:
        assert not is_greedy(model, 0)
        with pytest.raises(ToolhoneError, match="--allow-writes"):
            await ask(model, "[]")
    async with open_model(SMALL, allow_writes=True) as model:
        assert (await ask(model, '[["files", 0]]')).text == "[[]]"


async def test_a_skill_is_there_whole_for_the_run_and_gone_after(tmp_path):
    skill = write_skill(tmp_path / "skills", "tone", "Be brief.")
    (skill.parent / "notes.md").write_text("More.")
    (folder := tmp_path / "work").mkdir()
    done = await run(["files", 0], offered_skills=[skill], workdir=folder)
    assert json.loads(done.answer) == [
        [f"./.agents/skills/tone/{n}" for n in ("SKILL.md", "notes.md")]
    ]
    assert not list(folder.iterdir())


@pytest.mark.parametrize(
    ("last_words", "code"),
    [
        ("Segmentation fault near sk-abcdefghijklmnop1234", "AGENT_FAILED"),
        ("Not logged in", "AUTH_FAILED"),
        ("You've hit your weekly limit", "QUOTA_SPENT"),
    ],
)
async def test_an_agent_that_dies_is_a_harness_error_that_quotes_it(last_words, code):
    error = (await run(["exit", last_words])).error
    assert error.code == code and last_words[:12] in error.message and "sk-a" not in error.message


async def test_an_agent_that_hangs_is_ended(monkeypatch):
    monkeypatch.setenv("TOOLHONE_AGENT_SECONDS", "1")
    assert "no answer in 1 s" in (await run(["hang", 0])).error.message


@pytest.mark.parametrize(
    ("name", "says"),
    [
        ("agent:codx", "Did you mean `codex`"),
        ("agent:base", "names no agent"),
        ("agent:acp", "no whole command"),
        ("agent:acp:'open", "no whole command"),
        ("agent:claude", "npm install -g @anthropic-ai/claude-code"),
    ],
)
def test_a_wrong_name_or_a_missing_program_says_what_to_do(name, says, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(ToolhoneError, match=says):
        check_model(name)


@pytest.mark.parametrize(
    ("agent", "stream"),
    [
        ("codex", "codex-exec-direct"),
        ("codex", "codex-exec-code-mode"),
        ("opencode", "opencode-run"),
    ],
)
def test_a_recorded_stream_gives_the_answer_the_skill_and_the_usage(agent, stream):
    loaded = []
    client, heard = client_of(f"agent:{agent}"), Transcript(loaded.append)
    job = AgentJob(prompt="", folder=Path(), skills=["refund", "refund-policy"])
    for line in shared(f"data/agents/{stream}.jsonl").read_text().splitlines():
        client.take(json.loads(line), job, heard)
    assert (loaded, heard.words[-1], heard.ended) == (["refund-policy"], '{"verdict":"ok"}', True)
    assert heard.usage.input_tokens > heard.usage.cache_read_tokens > 0
