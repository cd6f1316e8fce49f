"""A server as a child process, spoken to over stdio.

The SDK's own transport does not say what the server wrote or how it ended, and leaves its
children running.
"""

import asyncio
import json
import logging
import os
import sys
from contextlib import AsyncExitStack, suppress
from subprocess import PIPE

from toolhone.core import processes
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import MAX_BYTES
from toolhone.core.text import shorten
from toolhone.mcp.address import Address
from toolhone.mcp.link import GRACE_SECONDS, Hear, Json, Link, LinkError

MAX_NOISE_LINES = 100

# What the official clients pass on.
_INHERITED = (
    "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE "
    "PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP "
    "USERNAME USERPROFILE WINDIR"
    if sys.platform == "win32"
    else "HOME LOGNAME PATH SHELL TERM USER"
).split()

_log = logging.getLogger("toolhone.serve.upstream")


class Child(Link):
    _process: processes.Process

    def __init__(self, address: Address, hear: Hear) -> None:
        super().__init__(address, hear)
        self._line = bytearray()
        self._stderr = bytearray()

    def last_words(self) -> str:
        stream, lines = "stderr", self._text(self._stderr).splitlines()
        if not any(lines):
            stream, lines = "stdout", [*self.noise, self._text(self._line[:4096])]
        shown = [f"\n  {line[:300]}" for line in lines if line.strip()][-12:]
        return f" The end of its {stream}:{''.join(shown)}" if shown else ""

    def _write(self, message: Json, line: bytes) -> None:
        if self._process.stdin and not self._process.stdin.is_closing():
            self._process.stdin.write(line + b"\n")

    async def _hold(self, opened: "asyncio.Future[None]") -> None:
        async with AsyncExitStack() as stack:
            process = self._process = await self._start(stack)
            assert process.stdout and process.stderr
            work = (self._read(process.stdout), self._read_log(process.stderr), process.wait())
            output, log, exited = tasks = [asyncio.create_task(each) for each in work]
            closed = asyncio.create_task(self._ended.wait())
            stack.callback(closed.cancel)
            self._tasks = tasks  # they end with the process
            opened.set_result(None)
            await asyncio.wait([output, exited, closed], return_when=asyncio.FIRST_COMPLETED)
            if not self.has_ended:
                self._ended.set()
                # Its own children may hold the pipes open. Leave a moment for what is in them.
                await asyncio.wait([exited], timeout=GRACE_SECONDS)
                await asyncio.wait([output, log], timeout=0.2)
                self._end(_exit(process.returncode))

    async def close(self) -> None:
        if self.has_ended:  # let it say why, to the requests in flight
            await asyncio.wait([self._holder], timeout=2 * GRACE_SECONDS)
        await super().close()

    async def _start(self, stack: AsyncExitStack) -> processes.Process:
        address = self.address
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        starting = processes.started(
            address.target,
            cwd=address.cwd,
            env=env | dict(address.env),
            stdin=PIPE,
            grace=GRACE_SECONDS,
        )
        try:
            return await stack.enter_async_context(starting)
        except UnicodeEncodeError as error:
            raise ToolhoneError(
                "SERVER_NOT_STARTED",
                f"The command or the variables of `{address.label}` hold a character that "
                f"this locale's encoding, {error.encoding}, does not have.",
                "Set PYTHONUTF8=1, or use a UTF-8 locale.",
            ) from None
        except (OSError, ValueError) as error:
            name = address.mask(str(getattr(error, "filename", None) or address.target[0]))
            raise ToolhoneError(
                "SERVER_NOT_STARTED",
                f"`{name}` could not be started: {getattr(error, 'strerror', None) or error}.",
                "Give the program and each argument as separate words."
                if " " in address.target[0]
                else "Check that it is installed and on PATH. Start a script with its interpreter.",
            ) from None

    async def _read(self, stdout: asyncio.StreamReader) -> None:
        while data := await stdout.read(2**20):
            if self._failure:
                continue
            self._line += data
            if b"\n" in data:
                *lines, self._line = self._line.split(b"\n")
                for line in lines:
                    self._take(line.decode(errors="replace").strip())
            elif len(self._line) > MAX_BYTES:
                self._line.clear()
                what = f"sent a line of over {MAX_BYTES // 2**20} MB"
                self._end(LinkError("SERVER_ERROR", what, "Have it cut or page what it sends."))

    def _take(self, line: str) -> None:
        # Text printed with no line end shares its line with the next message.
        start, message = line.find("{"), None
        with suppress(ValueError, RecursionError):
            message = json.loads(line[start:]) if start >= 0 else None
        noise = line[:start] if self._receive(message) else line
        if noise and len(self.noise) < MAX_NOISE_LINES:
            self.noise.append(shorten(self.address.mask(noise[:4096]), 300))

    async def _read_log(self, stderr: asyncio.StreamReader) -> None:
        while data := await stderr.read(2**16):
            shown = self._stderr.rfind(b"\n") + 1
            self._stderr += data
            if _log.isEnabledFor(logging.INFO):  # whole lines only, so that masks can match
                for text in self._text(self._stderr[shown:]).split("\n")[:-1]:
                    _log.info("%s", text)
            del self._stderr[:-16384]

    def _text(self, data: bytearray) -> str:
        return self.address.mask(data.decode(errors="replace"))


def _exit(status: int | None) -> LinkError:
    if status is None:
        what = "closed its stdout"
    else:
        what = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
    return LinkError(
        "SERVER_EXITED",
        what,
        "Run the command by itself to see why. It is given only PATH, HOME and a few other "
        "variables; pass more with `--env NAME`.",
    )
