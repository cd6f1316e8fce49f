"""opencode, through `opencode run`."""

import asyncio
import json
import os
import re
from pathlib import Path

import msgspec

from toolhone.clients.base import CALL_SECONDS, AgentJob, Client, Json, Transcript, skill_at
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Usage
from toolhone.core.text import shorten, show

_CONFIG = "OPENCODE_CONFIG_CONTENT"


class _Settings(msgspec.Struct):
    mcp: dict[str, msgspec.Raw] = {}


class Opencode(Client):
    program = "opencode"
    install = "Install it with `npm install -g opencode-ai`."
    login = "Run `opencode auth login`"

    async def inspect(self) -> None:
        reading = self.decoded(_Settings, "debug", "config")  # in which it masks its keys
        _, settings = await asyncio.gather(super().inspect(), reading)
        self.own_servers = list(settings.mcp)

    def command(self, job: AgentJob, scratch: Path) -> tuple[list[str], dict[str, str]]:
        # The last rule that matches wins, and an agent's rules come after the user's.
        rules: Json = {"*": "deny"}
        servers: Json = {name: {"enabled": False} for name in self.own_servers}
        if job.server:
            rules |= dict.fromkeys(_names(job), "allow")
            servers[job.server.name] = {
                "type": "remote",
                "url": job.server.url,
                "headers": {"Authorization": f"Bearer {job.server.token}"},
                "oauth": False,
                "timeout": CALL_SECONDS * 1000,
            }
        if job.skills:
            rules |= {"read": "allow", "skill": {"*": "deny"} | dict.fromkeys(job.skills, "allow")}
        agent: Json = {"mode": "primary", "permission": rules}
        settings = _given_settings() | {"mcp": servers, "agent": {"toolhone": agent}}
        settings |= {"share": "disabled", "snapshot": False, "autoupdate": False}
        # Read last, so that it wins over the user's installed copy of the same skill.
        settings["skills"] = {"paths": [str(job.folder / self.skills_folder)] if job.skills else []}
        (system := scratch / "system.md").write_text(job.system, "utf-8")
        if job.is_question:
            agent["prompt"] = f"{{file:{system.as_posix()}}}"
        elif job.system:
            settings["instructions"] = [str(system)]
        # A title saves the model call that would write one.
        words = ["run", "--format", "json", "--title", "toolhone", "--agent", "toolhone"]
        words += ["--model", self.model] if self.model else []
        words += ["--variant", job.effort] if job.effort else []
        variables = {
            _CONFIG: json.dumps(settings),
            "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
            "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
        }
        return words, variables

    def take(self, event: Json, job: AgentJob, transcript: Transcript) -> None:
        part = event.get("part") or {}
        if event["type"] == "text":
            transcript.words.append(part["text"])
        elif event["type"] == "tool_use":
            given = part["state"].get("input") or {}
            asked = {"skill": given.get("name"), "read": skill_at(given.get("filePath"))}
            if (skill := asked.get(part["tool"])) and skill in job.skills:
                transcript.on_skill(skill)
            elif part["tool"] not in _names(job):
                transcript.notes.append(f"opencode used its {part['tool']}: {show(given, 300)}")
        elif event["type"] == "step_finish":
            tokens, cache = part["tokens"], part["tokens"]["cache"]
            written = tokens["output"] + tokens["reasoning"]
            transcript.usage += Usage(tokens["input"], written, cache["read"], cache["write"])
            transcript.ended = part["reason"] not in ("tool-calls", "error", "unknown")
        elif event["type"] == "error":
            data = event["error"].get("data") or {}
            said = (data.get("statusCode"), data.get("message") or event["error"].get("name"))
            transcript.error = " ".join(str(word) for word in said if word)


def _names(job: AgentJob) -> list[str]:
    """What opencode calls the tools under test."""
    tools = [f"{job.server.name}_{name}" for name in job.server.tools] if job.server else []
    return [re.sub(r"[^A-Za-z0-9_-]", "_", name) for name in tools]


def _given_settings() -> Json:
    try:
        return dict(json.loads(os.environ.get(_CONFIG) or "{}"))
    except (ValueError, TypeError) as error:
        message = f"{_CONFIG} is not a JSON object: {shorten(str(error))}."
        raise ToolhoneError("USAGE", message, "Correct it, or unset it.") from None


CLIENT = Opencode
