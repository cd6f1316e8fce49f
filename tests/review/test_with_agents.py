"""Real coding agents, with a scripted model behind them."""

import json
import subprocess

import pytest

from tests.clients.agents import BIN, MODELS, Behind, environment
from tests.review.test_review import SAME, Project
from tests.support import invoke, toolhone_json

pytestmark = pytest.mark.needs("node, and the agents in tests/clients/package.json")
ONE_TURN = {"codex": ["exec", "--skip-git-repo-check"], "claude": ["-p"], "opencode": ["run"]}


@pytest.mark.parametrize("agent", ONE_TURN)
def test_an_agent_is_offered_the_installed_skill(tmp_path, agent):
    (tmp_path / "project").mkdir()
    with Behind(agent, "", {}) as model:
        env = environment(tmp_path / "home", model.url)
        assert invoke("install", agent, env=env).returncode == 0
        command = [BIN / agent, *ONE_TURN[agent], "review my server"]
        options = {"stdin": subprocess.DEVNULL, "capture_output": True, "timeout": 200}
        subprocess.run(command, cwd=tmp_path / "project", env=env, check=True, **options)
    # Codex may list a skill by its name and path alone.
    assert model.seen("- toolhone:" if agent == "codex" else "Reviews, repairs and tests MCP")


def test_an_agent_answers_the_brief(tmp_path):
    project = Project(tmp_path)
    script = {"=== tool web_fetch": [json.dumps({"findings": [SAME]})]}
    with Behind("codex", "", script) as model:
        env = environment(tmp_path / "home", model.url)
        toolhone_json("review", "tools.json", "--model", MODELS["codex"], cwd=tmp_path, env=env)
    assert project.judged()[0]["evidence"]["judge"] == "agent:codex"
