"""Anthropic's Claude Code, through `claude --print`."""

import json
from pathlib import Path

from toolhone.clients.base import (
    CALL_SECONDS,
    TOKEN_VARIABLE,
    AgentJob,
    Client,
    Json,
    Transcript,
    skill_at,
)
from toolhone.core.events import Usage
from toolhone.core.text import show

_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_SETTINGS = {
    "disableAllHooks": True,
    "disableBundledSkills": True,
    "disableSkillShellExecution": True,
    "autoMemoryEnabled": False,
    "skillOverrides": {"plugin-authoring": "off"},  # built in, but not counted as bundled
}


class Claude(Client):
    program = "claude"
    install = "Install it with `npm install -g @anthropic-ai/claude-code`."
    login = "Run `claude auth login`"
    skills_folder = ".claude/skills"
    # It keeps these names for itself, and leaves out a server that has one.
    own_servers = ("workspace", "ide", "computer_use", "claude_in_chrome")

    def command(self, job: AgentJob, scratch: Path) -> tuple[list[str], dict[str, str]]:
        # Reading inside its folder needs no permission, and `dontAsk` refuses the rest.
        tools = ["Skill", "Read"] if job.skills else []
        allowed = [f"Skill({name})" for name in job.skills]
        servers = {}
        if job.server:
            headers = {"Authorization": f"Bearer ${{{TOKEN_VARIABLE}}}"}
            servers[job.server.name] = {"type": "http", "url": job.server.url, "headers": headers}
            tools.append("ToolSearch")  # it shows definitions on demand, as it does for users
            allowed.append(f"mcp__{job.server.name}")
        (scratch / "system.md").write_text(job.system, "utf-8")
        system = "--system-prompt-file" if job.is_question else "--append-system-prompt-file"
        options = {
            "--output-format": "stream-json",
            "--mcp-config": json.dumps({"mcpServers": servers}),
            "--tools": ",".join(tools),
            "--allowedTools": ",".join(allowed) or None,
            "--permission-mode": "dontAsk",
            # The user's settings would bring their own skills and plugins.
            "--setting-sources": "project" if job.skills else "",
            "--settings": json.dumps(_SETTINGS),
            "--model": self.model or None,
            "--effort": job.effort,
            system: str(scratch / "system.md") if job.is_question or job.system else None,
        }
        words = ["--print", "--verbose", "--strict-mcp-config", "--no-session-persistence"]
        words += [
            word for pair in options.items() if pair[1] is not None for word in map(str, pair)
        ]
        variables = {
            "MCP_CONNECTION_NONBLOCKING": "false",  # or it goes on without a slow server
            "MCP_TOOL_TIMEOUT": str(CALL_SECONDS * 1000),
        }
        if job.is_question:  # it would attach any file that the quoted text names as `@PATH`
            variables["CLAUDE_CODE_DISABLE_ATTACHMENTS"] = "1"
        return words, variables

    def take(self, event: Json, job: AgentJob, transcript: Transcript) -> None:
        kind = event["type"], event.get("subtype")
        if kind == ("system", "init") and job.server:
            states = {server["name"]: server["status"] for server in event["mcp_servers"]}
            if (state := states.get(job.server.name, "left out")) != "connected":
                transcript.error = f"it began with the server of the tools {state}"
        elif kind == ("system", "api_retry") and event.get("error_status") == 401:
            if event["attempt"] > 1:  # the first may renew a login; the rest take minutes
                transcript.error = "its login was refused (401)"
        elif event["type"] == "assistant":
            for block in event["message"]["content"]:
                _take_block(block, job, transcript)
        elif event["type"] == "result":
            transcript.usage = Usage(*(event["usage"].get(key) or 0 for key in _USAGE))
            transcript.ended = True
            if event["is_error"]:
                transcript.error = str(event.get("result") or event.get("errors") or kind[1])


def _take_block(block: Json, job: AgentJob, transcript: Transcript) -> None:
    if block["type"] == "text":
        transcript.words.append(block["text"])
    elif block["type"] == "tool_use" and not block["name"].startswith("mcp__"):
        given = block["input"]
        skill = str(given.get("skill", "")).lstrip("/") or skill_at(given.get("file_path"))
        if skill in job.skills:
            transcript.on_skill(skill)
        else:
            transcript.notes.append(f"Claude Code used its {block['name']}: {show(given, 300)}")


CLIENT = Claude
