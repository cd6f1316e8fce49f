"""OpenAI's Codex, through `codex exec`."""

import asyncio
import os
import re
from pathlib import Path
from typing import Any

import msgspec
import tomlkit

from toolhone.clients.base import CALL_SECONDS, TOKEN_VARIABLE, AgentJob, Client, Json, Transcript
from toolhone.core.events import Usage
from toolhone.core.text import shorten

_OFF = (
    "apps", "browser_use", "computer_use", "goals", "hooks", "image_generation", "memories",
    "multi_agent", "plugins", "shell_snapshot", "skill_mcp_dependency_install", "sleep_tool",
    "tool_suggest", "unbounded_connection_retries", "view_image",
)  # fmt: skip


class _Named(msgspec.Struct):
    name: str


class Codex(Client):
    program = "codex"
    install = "Install it with `npm install -g @openai/codex`."
    login = "Run `codex login`"

    async def inspect(self) -> None:
        listing = self.decoded(
            list[_Named], "mcp", "list", "--json", "-c", "features.plugins=false"
        )
        _, listed = await asyncio.gather(super().inspect(), listing)
        self.own_servers = [server.name for server in listed]

    def command(self, job: AgentJob, scratch: Path) -> tuple[list[str], dict[str, str]]:
        servers: Json = {name: {"enabled": False} for name in self.own_servers}
        if job.server:
            servers[job.server.name] = {
                "url": job.server.url,
                "bearer_token_env_var": TOKEN_VARIABLE,
                "required": True,  # or it goes on without a server that is slow to start
                "default_tools_approval_mode": "approve",  # toolhone asks for consent itself
                "startup_timeout_sec": 60,
                "tool_timeout_sec": CALL_SECONDS,
            }
        settings: Json = {f"features.{name}": False for name in _OFF} | {
            "features.shell_tool": bool(job.skills),  # it loads a skill by reading the file
            "approval_policy": "never",
            "agents.enabled": False,
            "web_search": "disabled",
            "notify": [],
            "shell_environment_policy.inherit": "core",
            "mcp_servers": servers,
            "skills.bundled.enabled": False,
            "skills.include_instructions": bool(job.skills),
            "skills.config": [{"path": str(path), "enabled": False} for path in _own_skills()],
        }
        if job.is_question:
            (scratch / "system.md").write_text(job.system, "utf-8")
            settings["model_instructions_file"] = str(scratch / "system.md")
        elif job.system:
            settings["developer_instructions"] = job.system
        if job.effort:
            settings["model_reasoning_effort"] = job.effort
        # A rule of the user's could let a command out of the sandbox.
        words = ["exec", "--json", "--skip-git-repo-check", "--ephemeral", "--ignore-rules"]
        words += ["--sandbox", "read-only", *(["--model", self.model] if self.model else [])]
        for key, value in settings.items():
            words += ["-c", f"{key}={_toml(value)}"]
        return [*words, "-"], {}

    def take(self, event: Json, job: AgentJob, transcript: Transcript) -> None:
        if event["type"] == "item.completed":
            _take_item(event["item"], job, transcript)
        elif event["type"] == "turn.failed":
            transcript.error = event["error"]["message"]
        elif event["type"] == "turn.completed":
            keys = ("input", "output", "cached_input", "cache_write_input")
            read, written, *cached = (event["usage"].get(f"{key}_tokens", 0) for key in keys)
            transcript.usage = Usage(read - sum(cached), written, *cached)
            transcript.ended = True


def _take_item(item: Json, job: AgentJob, transcript: Transcript) -> None:
    if item["type"] == "agent_message":
        transcript.words.append(item["text"])
    elif item["type"] == "mcp_tool_call" and item.get("error"):
        transcript.notes.append(f"`{item['tool']}` failed in Codex: {item['error']['message']}")
    elif item["type"] == "command_execution":
        command, output = item["command"], item["aggregated_output"]
        if item["exit_code"] and output.startswith("bwrap:"):
            transcript.error = f"its sandbox cannot start here, so it reads no skill: {output}"
        transcript.notes.append(f"Codex ran, in its read-only shell: {shorten(command, 300)}")
        for name in job.skills:
            header = rf"(?m)^\W*\d*\W*name:\s*['\"]?{re.escape(name)}['\"]?\s*$"
            if f"/{name}/SKILL.md" in command or re.search(header, output):
                transcript.on_skill(name)


def _own_skills() -> list[Path]:
    """By path, as the user's installed copy may have the name of the skill under test."""
    own = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    roots = (Path.home() / ".agents/skills", own / "skills")
    depths = ("*/SKILL.md", "*/*/SKILL.md", "*/*/*/SKILL.md")  # `**` would not follow links
    return [file for root in roots for depth in depths for file in root.glob(depth)]


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_toml, value)) + "]"
    return str(tomlkit.item(value).as_string())


CLIENT = Codex
