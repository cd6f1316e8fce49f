"""Any agent that speaks version 1 of the Agent Client Protocol."""

import asyncio
import re
import shlex
import sys
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import msgspec

from toolhone.clients.base import (
    START_SECONDS,
    TOKEN_VARIABLE,
    AgentJob,
    Client,
    Json,
    ServedTools,
    Transcript,
    json_lines,
    scratch_folder,
)
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Usage
from toolhone.core.text import shorten

_USAGE = ("inputTokens", "outputTokens", "cachedReadTokens", "cachedWriteTokens")


class Acp(Client):
    install = "Install it, or give its path."
    login = "Sign in with the agent's own command"
    is_confined = False  # the protocol cannot take away the tools that an agent uses unasked

    def __init__(self, name: str, argument: str) -> None:
        super().__init__(name, "")
        try:
            self.program, *words = shlex.split(argument, posix=sys.platform != "win32")
        except ValueError:
            fix = "Write it as in `--model 'agent:acp:gemini --acp'`."
            raise ToolhoneError("UNKNOWN_MODEL", f"`{name}` has no whole command.", fix) from None
        # It is run from another folder, where `python agent.py` would find no file.
        is_file = (("." in word or "/" in word) and Path(word).is_file() for word in words)
        self._arguments = [
            str(Path(word).absolute()) if found else word
            for word, found in zip(words, is_file, strict=True)
        ]

    async def inspect(self) -> None:
        transcript = Transcript()
        with scratch_folder() as folder:
            async with self._connected(
                AgentJob(prompt="", folder=Path(folder)), transcript
            ) as link:
                about = (await link.initialize()).get("agentInfo") or {}
                self.version = (
                    f"{about.get('name', self.program)} {about.get('version', '')}".strip()
                )
                transcript.ended = True

    async def run(self, job: AgentJob, transcript: Transcript) -> None:
        async with self._connected(job, transcript) as link:
            can = (await link.initialize()).get("agentCapabilities") or {}
            has_http = (can.get("mcpCapabilities") or {}).get("http")
            servers = [_entry(job.server, has_http)] if job.server else []
            made = await link.ask("session/new", cwd=str(job.folder), mcpServers=servers)
            session = made["sessionId"]
            if any(
                m["id"] == "read-only" for m in (made.get("modes") or {}).get("availableModes", ())
            ):
                await link.ask("session/set_mode", sessionId=session, modeId="read-only")
            text = "\n\n".join(filter(None, (job.system, job.prompt)))
            parts = [{"type": "text", "text": text}]
            end = await link.ask("session/prompt", sessionId=session, prompt=parts)
            link.end_message()
            transcript.usage = Usage(*((end.get("usage") or {}).get(key) or 0 for key in _USAGE))
            transcript.ended = True
            if end["stopReason"] == "cancelled":
                transcript.error = "it cancelled its turn"

    @asynccontextmanager
    async def _connected(self, job: AgentJob, transcript: Transcript) -> AsyncIterator["_Link"]:
        async with self.started(self._arguments, job.folder, {}, transcript) as process:
            with suppress(EOFError):  # the transcript, or its last words, say why
                yield _Link(process, job, transcript)


class _Link:
    """JSON-RPC with one request of ours open at a time."""

    def __init__(
        self, process: asyncio.subprocess.Process, job: AgentJob, transcript: Transcript
    ) -> None:
        self._process, self._job, self._transcript = process, job, transcript
        self._lines = json_lines(process)
        self._asked = 0
        self._calls: dict[str, Json] = {}
        self._message, self._message_id = "", None

    async def initialize(self) -> Json:
        with suppress(TimeoutError):
            async with asyncio.timeout(START_SECONDS):
                return await self.ask("initialize", protocolVersion=1, clientCapabilities={})
        self._transcript.error = "it did not answer `initialize`, so it may not speak ACP"
        raise EOFError

    async def ask(self, method: str, **params: object) -> Json:
        self._asked += 1
        self._send(id=self._asked, method=method, params=params)
        async for message in self._lines:
            if "method" in message:
                self._hear(message)
            elif message.get("id") == self._asked:
                if not (error := message.get("error")):
                    return message.get("result") or {}
                self._transcript.error = f"{error.get('message')} {error.get('data') or ''}"
                break
        raise EOFError

    def end_message(self) -> None:
        if self._message.strip():
            self._transcript.words.append(self._message)
        self._message = ""

    def _send(self, **message: object) -> None:
        assert self._process.stdin
        self._process.stdin.write(msgspec.json.encode({"jsonrpc": "2.0", **message}) + b"\n")

    def _hear(self, message: Json) -> None:
        method, params = message["method"], message.get("params") or {}
        if method == "session/update":
            self._update(params["update"])
        elif method == "session/request_permission":
            self._send(id=message["id"], result={"outcome": self._decide(params)})
        elif "id" in message:  # files, terminals and whatever else
            self._send(id=message["id"], error={"code": -32601, "message": "Method not found"})

    def _update(self, update: Json) -> None:
        kind = update["sessionUpdate"]
        if kind == "agent_message_chunk":
            if update.get("messageId") != self._message_id:
                self.end_message()
            self._message += update["content"].get("text", "")
            self._message_id = update.get("messageId")
        elif kind in ("tool_call", "tool_call_update"):
            if kind == "tool_call":
                self.end_message()
            call = self._merged(update)
            if update.get("status") == "completed" and not _is_ours(call, self._job.server):
                if skill := _skill_in(call, self._job.skills):
                    self._transcript.on_skill(skill)
                else:
                    self._transcript.notes.append(f"The agent used its own tool: {_title(call)}")

    def _merged(self, update: Json) -> Json:
        call = self._calls.setdefault(update["toolCallId"], {"first_title": update.get("title")})
        call |= {key: value for key, value in update.items() if value}
        return call

    def _decide(self, request: Json) -> Json:
        call = self._merged(request["toolCall"])
        wanted = "allow_once" if _is_ours(call, self._job.server) else "reject_once"
        if wanted == "reject_once":
            self._transcript.notes.append(f"toolhone refused the agent's request: {_title(call)}")
        for option in request["options"]:
            if option["kind"] == wanted:
                return {"outcome": "selected", "optionId": option["optionId"]}
        return {"outcome": "cancelled"}


def _is_ours(call: Json, server: ServedTools | None) -> bool:
    """The protocol has no field for a tool's name, and agents put it in several places."""
    if not server:
        return False
    given = call["rawInput"] if isinstance(call.get("rawInput"), dict) else {}
    if call.get("kind") in (None, "other", "execute") and given.get("server") == server.name:
        return given.get("tool") in server.tools and "command" not in given
    if call.get("kind") in ("execute", "edit", "delete", "move"):
        return False  # there the title is a command or a path, which the model chose
    forms = ("{0} {1}", "mcp {0} {1}", "{1} {0} mcp server")
    ours = {_plain(form.format(server.name, tool)) for form in forms for tool in server.tools}
    names = (call["first_title"], call.get("name"), call["toolCallId"].partition("__")[0])
    return any(_plain(name) in ours for name in names if name)


def _skill_in(call: Json, skills: Sequence[str]) -> str | None:
    said = str([call.get(key) for key in ("title", "rawInput", "locations")])
    by_tool = "skill" in _plain(f"{call['first_title']} {call['toolCallId']}").split()[:3]
    for name in skills:
        if f"/{name}/SKILL.md" in said or (
            by_tool and re.search(rf"['\"]{re.escape(name)}['\"]", said)
        ):
            return name
    return None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", " ", name).strip().lower()


def _title(call: Json) -> str:
    return shorten(str(call.get("title") or call["toolCallId"]), 300)


def _entry(server: ServedTools, has_http: object) -> Json:
    if has_http:
        headers = [{"name": "Authorization", "value": f"Bearer {server.token}"}]
        return {"type": "http", "name": server.name, "url": server.url, "headers": headers}
    # Every agent can start a server, so this one passes each message on.
    variables = [{"name": TOKEN_VARIABLE, "value": server.token}]
    arguments = ["-P", "-m", "toolhone.agent.external_relay", server.url]
    return {"name": server.name, "command": sys.executable, "args": arguments, "env": variables}


CLIENT = Acp
