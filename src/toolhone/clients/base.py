"""What every coding agent is given, what it gives back, and how its program is run."""

import asyncio
import os
import pkgutil
import re
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from importlib import import_module
from pathlib import Path
from subprocess import PIPE
from typing import Any, ClassVar, TypeVar

import msgspec

from toolhone import clients
from toolhone.core import processes
from toolhone.core.errors import ToolhoneError
from toolhone.core.events import Usage
from toolhone.core.secrets import Masker
from toolhone.core.text import did_you_mean, listing, shorten

Json = dict[str, Any]
_T = TypeVar("_T")

TOKEN_VARIABLE = "TOOLHONE_BEARER"  # so that the token of `Server` is in no command line
START_SECONDS = 120
CALL_SECONDS = 86_400  # toolhone times the tools itself, and may be waiting for a person

_QUOTA = re.compile(r"(?i)quota|usage limit|credit balance|hit your .{0,20}limit|\b402\b|billing")
_LOGIN = re.compile(r"(?i)\b40[13]\b|unauthori[sz]ed|authenticat|\b(log(ged)?|sign) ?in\b|api key")


@dataclass(frozen=True)
class ServedTools:
    """The tools under test, served on loopback."""

    name: str
    url: str
    token: str = field(repr=False)
    tools: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class AgentJob:
    prompt: str
    folder: Path
    system: str = ""
    effort: str | None = None
    server: ServedTools | None = None
    skills: Sequence[str] = ()  # those in the client's `skills_folder`
    is_question: bool = False  # there are no tools, so its own long instructions can go


@dataclass
class Transcript:
    """What an agent's own stream says. Calls to the server are known from the server."""

    on_skill: Callable[[str], object] = lambda name: None
    words: list[str] = field(default_factory=list)  # its messages
    notes: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)  # so far
    error: str = ""
    ended: bool = False  # whether it said that its turn was over


class Client:
    """One coding agent. A subclass gives its command line, and reads its events."""

    program: str
    install: ClassVar[str]  # the command that installs it
    login: ClassVar[str]  # and the one that signs in
    skills_folder: ClassVar[str] = ".agents/skills"
    is_confined: ClassVar[bool] = True  # whether toolhone can keep it from writing
    own_servers: Sequence[str] = ()  # names that are taken, as by the user's settings

    def __init__(self, name: str, argument: str) -> None:
        self.name = name
        self.model = argument  # empty for the user's usual one
        self.version = ""

    async def inspect(self) -> None:
        """Learn what holds for every run. No model is called."""
        said = await self.output("--version")
        self.version = found[0] if (found := re.search(r"\d+\.\d+\S*", said)) else shorten(said)

    def command(self, job: AgentJob, scratch: Path) -> tuple[list[str], dict[str, str]]:
        """Its arguments, and more variables. Files that they name go in `scratch`."""
        raise NotImplementedError

    def take(self, event: Json, job: AgentJob, transcript: Transcript) -> None:
        """Read one line of its output."""
        raise NotImplementedError

    async def run(self, job: AgentJob, transcript: Transcript) -> None:
        """Run it to its end. Raises where it did not finish its turn."""
        with scratch_folder() as scratch:
            arguments, variables = self.command(job, Path(scratch))
            if job.server:
                variables[TOKEN_VARIABLE] = job.server.token
            async with self.started(arguments, job.folder, variables, transcript) as process:
                assert process.stdin
                # An agent takes a leading slash for a command of its own, such as /clear.
                prompt = f" {job.prompt}" if job.prompt.startswith("/") else job.prompt
                process.stdin.write(prompt.encode(errors="replace"))
                process.stdin.close()
                async for event in json_lines(process):
                    self.take(event, job, transcript)
                    if transcript.error:
                        break

    async def output(self, *arguments: str) -> str:
        with scratch_folder() as folder:
            done = await processes.run(
                [self.path(), *arguments],
                cwd=Path(folder),
                env=_environment(Path(folder)),
                timeout=START_SECONDS,
            )
        if done.status != 0:
            raise self.failure(done.stderr or f"`{' '.join(arguments)}` gave no answer")
        return done.stdout

    async def decoded(self, kind: type[_T], *arguments: str) -> _T:
        """The part of a command's JSON that `kind` describes. The rest is not kept."""
        try:
            return msgspec.json.decode(await self.output(*arguments), type=kind)
        except msgspec.DecodeError as error:
            raise self.failure(f"`{' '.join(arguments)}` has an unknown form ({error})") from None

    @asynccontextmanager
    async def started(
        self,
        arguments: Sequence[str],
        folder: Path,
        variables: Mapping[str, str],
        transcript: Transcript,
    ) -> AsyncIterator[processes.Process]:
        with tempfile.TemporaryFile() as errors:
            try:
                async with processes.started(
                    [self.path(), *arguments],
                    cwd=folder,
                    env=_environment(folder) | dict(variables),
                    stdin=PIPE,
                    stderr=errors,
                    grace=1,  # a kill could tear a login that it is renewing
                ) as process:
                    yield process
            except OSError as error:
                raise self.failure(str(error)) from None
            except (LookupError, TypeError, AttributeError, ValueError) as error:
                raise self.failure(f"its output has an unknown form ({error!r})") from None
            if transcript.error or not transcript.ended:
                errors.seek(0)
                last = errors.read().decode(errors="replace").strip().splitlines()[-4:]
                raise self.failure(transcript.error or " ".join(last) or "it ended with no answer")

    def path(self) -> str:
        if not (found := shutil.which(self.program)):
            message = f"{self.name} needs the program `{self.program}`, which was not found."
            raise ToolhoneError("AGENT_NOT_FOUND", message, self.install)
        return str(Path(found).absolute())  # it is run from another folder

    def failure(self, said: str) -> ToolhoneError:
        said = shorten(Masker()(said[:10_000]), 400).rstrip(".")
        message = f"{self.name} failed: {said}."
        if _QUOTA.search(said):
            fix = "Wait until the plan's limit resets, or add credit, and run the command again."
            return ToolhoneError("QUOTA_SPENT", message, fix)
        if _LOGIN.search(said):
            return ToolhoneError(
                "AUTH_FAILED", message, f"{self.login}, and run the command again."
            )
        if re.search(r"(?i)\b429\b|rate.limit", said):
            return ToolhoneError("RATE_LIMITED", message, "Try later, or lower --concurrency.")
        fix = f"Check that `{self.program}` works by itself, and is up to date."
        return ToolhoneError("AGENT_FAILED", message, fix)


def client_of(name: str) -> Client:
    """From `agent:NAME`, `agent:NAME:MODEL` or `agent:acp:COMMAND`."""
    kind, _, argument = name.removeprefix("agent:").partition(":")
    known = [m.name for m in pkgutil.iter_modules(clients.__path__) if m.name != "base"]
    if kind not in known:
        raise ToolhoneError(
            "UNKNOWN_MODEL",
            f"`{shorten(name)}` names no agent.{did_you_mean(kind, known)}",
            f"Write agent:NAME, with {listing(known, 'or')}; acp takes a command, as acp:COMMAND.",
        )
    client: Client = import_module(f"{clients.__name__}.{kind}").CLIENT(name, argument.strip())
    return client


def skill_at(path: object) -> str:
    """To read a SKILL.md is to load that skill."""
    file = Path(str(path))
    return file.parent.name if file.name == "SKILL.md" else ""


def scratch_folder() -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix="toolhone-", ignore_cleanup_errors=True)


async def json_lines(process: asyncio.subprocess.Process) -> AsyncIterator[Json]:
    """Agents and their wrappers also print plain lines, which are passed over."""
    assert process.stdout
    async for line in process.stdout:
        event = None
        with suppress(msgspec.DecodeError, UnicodeError):
            event = msgspec.json.decode(line)
        if isinstance(event, dict):
            yield event


def _environment(folder: Path) -> dict[str, str]:
    """As from the user's shell, since its login may be a key there."""
    # Claude Code will not start under another of itself while CLAUDECODE is set.
    kept = {k: v for k, v in os.environ.items() if not k.startswith(("TOOLHONE_", "CLAUDECODE"))}
    return kept | {"PWD": str(folder)}
