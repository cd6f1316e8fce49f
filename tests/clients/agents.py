"""Real coding agents, each in a fresh home, with a scripted model on loopback behind it."""

import json
import os
import shutil
from pathlib import Path

from tests.mock_provider import MockProvider, turn_of
from toolhone.core.events import Call

BIN = Path(__file__).parent / "node_modules/.bin"
MODELS = {
    "codex": "agent:codex",
    "claude": "agent:claude",
    "opencode": "agent:opencode",
    "acp": "agent:acp:codex-acp",
}

CODEX_CONFIG = """
model = "{model}"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
features = {{ plugins = false, apps = false, remote_plugin = false }}

[model_providers.mock]
name = "mock"
base_url = "{url}"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
"""


def environment(home, url, codex_model="gpt-6.2-sol"):
    """The whole environment, in which each agent talks to the model at `url` and nothing else."""
    for program in ("codex", "claude", "opencode", "codex-acp"):
        assert (BIN / program).exists(), "The agents are not installed. Run `make test-all`."
    tools = home / "bin"
    tools.mkdir(parents=True, exist_ok=True)
    if not (tools / "node").exists():
        (tools / "node").symlink_to(shutil.which("node"))
        # opencode would download one. Codex has its own.
        (tools / "rg").symlink_to(next(BIN.parent.glob("@openai/codex-*/**/rg")))
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(url=url, model=codex_model))
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": url, "apiKey": "made-up"},
        "models": {"m": {"tool_call": True}},
    }
    opencode = {"provider": {"mock": provider}, "model": "mock/m", "enabled_providers": ["mock"]}
    (home / ".config/opencode").mkdir(parents=True, exist_ok=True)
    (home / ".config/opencode/opencode.json").write_text(json.dumps(opencode))
    root = url.removesuffix("/v1")
    on = ["DO_NOT_TRACK", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "OPENCODE_PURE"]
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    return dict.fromkeys(on + [f"OPENCODE_DISABLE_{name}" for name in off], "1") | {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(BIN), str(tools), "/usr/bin", "/bin"]),
        "ANTHROPIC_BASE_URL": root,
        "ANTHROPIC_API_KEY": "made-up",
        "CODEX_PATH": str(BIN / "codex"),
        "npm_config_registry": root,
        "HTTPS_PROXY": root,  # which refuses
        "NO_PROXY": "127.0.0.1",
        "TOOLHONE_DEBUG": "1",
    }


def load(skill):
    """As a step: load this skill, in the agent's own way."""
    return Call("", "load", {"name": skill})


class Behind(MockProvider):
    """The model behind an agent. A script is chosen by a text that is in the request.

    Calls name a tool as the server does, and are spelled as that agent offers it.
    """

    def __init__(self, agent, server, scripts):
        super().__init__()
        self.agent, self.server, self.scripts = agent, server, scripts

    def step_for(self, body):
        said = json.dumps(body.get("messages") or body["input"])
        script = next((steps for text, steps in self.scripts.items() if text in said), [])
        step = script[turn] if (turn := turn_of(body)) < len(script) else "Done."
        step = step(body) if callable(step) else step
        return self._spelled(step) if isinstance(step, Call) else step

    def seen(self, text):
        """The requests of one script, as text."""
        return [sent for sent in map(json.dumps, self.requests) if text in sent]

    def _spelled(self, call):
        name, given = call.name, call.arguments
        if self.agent == "claude":
            if name == "load":
                return Call("", "Skill", {"skill": given["name"]})
            return Call("", name if name[0].isupper() else f"mcp__{self.server}__{name}", given)
        if self.agent == "opencode":
            return Call("", "skill" if name == "load" else f"{self.server}_{name}", given)
        tool = f"mcp__{self.server}__{name}"
        if name == "load":
            tool, given = "exec_command", {"cmd": f"cat .agents/skills/{given['name']}/SKILL.md"}
        return script(f"text(await tools.{tool}({json.dumps(given)}))")


def script(code):
    """Codex's current models call every tool from JavaScript."""
    return {"type": "custom_tool_call", "name": "exec", "input": code}
