"""A server as a child process, spoken to over stdio.

The SDK's own transport does not say what the server wrote or how it ended, and leaves its
children running. This one gives the SDK's session the same two streams.
"""

import asyncio
import json
import logging
import math
import os
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any, Self, cast

import anyio
import mcp_types as types
from mcp.client.stdio import get_default_environment
from mcp.shared.message import SessionMessage

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import MAX_BYTES
from toolhone.core.text import shorten
from toolhone.mcp.address import Address

GRACE_SECONDS = 1.0
MAX_NOISE_LINES = 100

_log = logging.getLogger("toolhone.serve.upstream")


class Child(asyncio.SubprocessProtocol):
    """The process and its pipes. It is also the stream that the session writes to."""

    _process: asyncio.SubprocessTransport
    _stdin: asyncio.WriteTransport

    def __init__(self, address: Address) -> None:
        self.address = address
        self.noise: list[str] = []  # lines on stdout that are not JSON-RPC
        self.ended = asyncio.Event()
        self._exited = asyncio.Event()
        self._line = bytearray()
        self._stderr = bytearray()
        self._flooded = False
        self._received, self._messages = anyio.create_memory_object_stream[Any](math.inf)

    @asynccontextmanager
    async def streams(self) -> AsyncIterator[tuple[Any, Any]]:
        with self._received, self._messages:
            await self._start()
            try:
                yield self._messages, self
            finally:
                await self._stop()

    async def failure(self, doing: str, cause: BaseException | None) -> ToolhoneError:
        """Why the connection ended."""
        if self._flooded:
            message = f"`{self.address.label}` sent a line of over {MAX_BYTES // 2**20} MB {doing}."
            return ToolhoneError("SERVER_ERROR", message, "Have it cut or page what it sends.")
        with suppress(TimeoutError):
            await asyncio.wait_for(self._exited.wait(), GRACE_SECONDS)
        status = self._process.get_returncode()
        if status is None:
            what = "closed its stdout"
        else:
            what = (
                f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
            )
        return ToolhoneError(
            "SERVER_EXITED",
            f"`{self.address.label}` {what} {doing}.{self.last_words()}",
            "Run the command by itself to see why. It is given only PATH, HOME and a few other "
            "variables; pass more with `--env NAME`.",
        )

    def last_words(self) -> str:
        """The end of what it printed, to follow a sentence."""
        stream, lines = "stderr", self._text(self._stderr).splitlines()
        if not any(lines):
            stream, lines = "stdout", [*self.noise, self._text(self._line[:4096])]
        shown = [f"\n  {line[:300]}" for line in lines if line.strip()][-12:]
        return f" The end of its {stream}:{''.join(shown)}" if shown else ""

    async def send(self, item: SessionMessage) -> None:
        if self._stdin.is_closing():
            raise anyio.BrokenResourceError
        text = item.message.model_dump_json(by_alias=True, exclude_unset=True)
        self._stdin.write(text.encode() + b"\n")

    async def aclose(self) -> None:
        self._stdin.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._process = cast("asyncio.SubprocessTransport", transport)
        self._stdin = cast("asyncio.WriteTransport", self._process.get_pipe_transport(0))

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            shown = self._stderr.rfind(b"\n") + 1
            self._stderr += data
            if _log.isEnabledFor(logging.INFO):  # whole lines only, so that masks can match
                for text in self._text(self._stderr[shown:]).split("\n")[:-1]:
                    _log.info("%s", text)
            del self._stderr[:-16384]
        elif not self.ended.is_set():
            self._line += data
            if b"\n" in data:
                *lines, self._line = self._line.split(b"\n")
                for line in lines:
                    self._take(line.decode(errors="replace").strip())
            elif len(self._line) > MAX_BYTES:
                self._flooded = True
                self._end()

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:
            self._end()

    def process_exited(self) -> None:
        self._exited.set()
        # Its own children may hold the pipe open. Leave a moment for what is still in it.
        asyncio.get_running_loop().call_later(0.2, self._end)

    def _end(self) -> None:
        self.ended.set()
        self._received.close()

    def _take(self, line: str) -> None:
        # Text printed with no line end shares its line with the next message.
        start = line.find("{")
        message = _message(line[start:]) if start >= 0 else None
        if message:
            with suppress(anyio.BrokenResourceError):
                self._received.send_nowait(SessionMessage(message))
        if (noise := line[:start] if message else line) and len(self.noise) < MAX_NOISE_LINES:
            self.noise.append(shorten(self.address.mask(noise[:4096]), 300))

    def _text(self, data: bytearray) -> str:
        return self.address.mask(data.decode(errors="replace"))

    async def _start(self) -> None:
        program, *arguments = tuple(self.address.target)
        env = get_default_environment() | dict(self.address.env)
        if sys.platform == "win32":  # npx is npx.cmd there
            program = shutil.which(program) or program
        try:
            await asyncio.get_running_loop().subprocess_exec(
                lambda: self,
                program,
                *arguments,
                env=env,
                cwd=self.address.cwd,
                start_new_session=True,
            )
        except UnicodeEncodeError as error:
            raise ToolhoneError(
                "SERVER_NOT_STARTED",
                f"The command or the variables of `{self.address.label}` hold a character that "
                f"this locale's encoding, {error.encoding}, does not have.",
                "Set PYTHONUTF8=1, or use a UTF-8 locale.",
            ) from None
        except (OSError, ValueError) as error:
            name = self.address.mask(str(getattr(error, "filename", None) or program))
            raise ToolhoneError(
                "SERVER_NOT_STARTED",
                f"`{name}` could not be started: {getattr(error, 'strerror', None) or error}.",
                "Give the program and each argument as separate words."
                if " " in program
                else "Check that it is installed and on PATH. Start a script with its interpreter.",
            ) from None

    async def _stop(self) -> None:
        """Ask, then tell, then kill. The whole group is killed in any case."""
        self.ended.set()  # what it writes from now on is dropped
        try:
            self._stdin.close()
            for forced in (False, True):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._exited.wait(), GRACE_SECONDS)
                self._signal(forced)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._exited.wait(), GRACE_SECONDS)
        except asyncio.CancelledError:
            self._signal(forced=True)
            raise
        finally:
            self._process.close()

    def _signal(self, forced: bool) -> None:
        with suppress(ProcessLookupError, PermissionError):
            if sys.platform == "win32":
                self._process.kill()
            else:
                os.killpg(self._process.get_pid(), signal.SIGKILL if forced else signal.SIGTERM)


def _message(line: str) -> types.JSONRPCMessage | None:
    data = None
    try:
        data = json.loads(line)  # unlike pydantic's parser, it takes a lone surrogate
        return types.jsonrpc_message_adapter.validate_python(data, by_name=False)
    except (ValueError, RecursionError):
        if isinstance(data, dict) and type(data.get("id")) is int and {"result", "error"} & {*data}:
            # A request waits for this. Failing it now is better than a time-out.
            text = f"The reply is not valid JSON-RPC: {shorten(line, 200)}"
            error = types.ErrorData(code=types.PARSE_ERROR, message=text)
            return types.JSONRPCError(jsonrpc="2.0", id=data["id"], error=error)
        return None
