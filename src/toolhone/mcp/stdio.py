"""Serve over stdio.

The SDK's own transport is silent on a line that is not JSON, drops the answers still due when
stdin closes, and cannot be interrupted while it waits for a line.
"""

import asyncio
import json
import math
import os
import threading
from contextlib import suppress
from typing import Any, Self

import anyio
import mcp_types as types
from mcp.server import Server
from mcp.shared.message import SessionMessage

from toolhone.core.files import MAX_BYTES

DRAIN_SECONDS = 10

_TOO_LONG = f"The request is over {MAX_BYTES // 2**20} MB. Send less in one call."


async def serve_stdio(server: Server[Any], stdin: int, stdout: int, *, modern: bool) -> None:
    """Until stdin closes. Unless `modern`, a client that asks is steered to the handshake."""
    pipes = _Pipes(stdout, modern)
    loop = asyncio.get_running_loop()
    threading.Thread(target=pipes.read, args=(stdin, loop), daemon=True).start()
    with pipes.received, pipes.messages:
        await server.run(pipes.messages, pipes, server.create_initialization_options())
    if pipes.failure and not isinstance(pipes.failure, ConnectionError):  # else the client has gone
        raise pipes.failure


class _Pipes:
    """Feeds the SDK's read stream, and is its write stream."""

    def __init__(self, stdout: int, modern: bool) -> None:
        self.received, self.messages = anyio.create_memory_object_stream[Any](math.inf)
        self.failure: OSError | None = None  # of a write
        self._stdout, self._modern = stdout, modern
        self._due: set[object] = set()
        self._closing = self._cut_off = False

    def read(self, stdin: int, loop: asyncio.AbstractEventLoop) -> None:
        # The loop may close first, which is a RuntimeError.
        with suppress(RuntimeError), open(stdin, "rb", closefd=False) as lines:
            with suppress(OSError):
                while line := lines.readline(MAX_BYTES):
                    if len(line) < MAX_BYTES or line.endswith(b"\n"):
                        loop.call_soon_threadsafe(self._take, line)
                        continue
                    loop.call_soon_threadsafe(self._refuse, None, types.INVALID_REQUEST, _TOO_LONG)
                    while line and not line.endswith(b"\n"):
                        line = lines.readline(2**20)
            loop.call_soon_threadsafe(self._finish)

    async def send(self, item: SessionMessage) -> None:
        self._write(item.message)
        if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
            self._due.discard(item.message.id)
        if self._closing and not self._due:
            self.received.close()

    async def aclose(self) -> None:
        self.received.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _take(self, line: bytes) -> None:
        if not line.strip():
            return None
        try:
            data = json.loads(line)
        except (ValueError, RecursionError):
            return self._refuse(
                None, types.PARSE_ERROR, "Parse error. Send one JSON object a line."
            )
        asked = data.get("id") if isinstance(data, dict) else None
        try:
            message = types.jsonrpc_message_adapter.validate_python(data, by_name=False)
            if isinstance(message, types.JSONRPCNotification) and "id" in data:
                raise ValueError
        except ValueError:
            text = 'Invalid request. Send "jsonrpc": "2.0", a string or integer "id", and "method".'
            return self._refuse(asked, types.INVALID_REQUEST, text)
        if isinstance(message, types.JSONRPCRequest):
            # Once the SDK has seen this, it refuses the handshake.
            if message.method == "server/discover" and not self._modern:
                return self._refuse(asked, types.METHOD_NOT_FOUND, "Method not found")
            self._due.add(message.id)
        elif data.get("method") == "notifications/cancelled":
            with suppress(TypeError, KeyError):
                self._due.discard(data["params"]["requestId"])
        with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
            self.received.send_nowait(SessionMessage(message))
        return None

    def _finish(self) -> None:
        self._closing = True
        wait = DRAIN_SECONDS if self._due else 0
        asyncio.get_running_loop().call_later(wait, self.received.close)

    def _refuse(self, asked: Any, code: int, text: str) -> None:
        error = types.ErrorData(code=code, message=text)
        asked = asked if type(asked) in (int, str) else None
        self._write(types.JSONRPCError(jsonrpc="2.0", id=asked, error=error))

    def _write(self, message: types.JSONRPCMessage) -> None:
        try:
            text = message.model_dump_json(by_alias=True, exclude_unset=True)
        except ValueError:  # a lone surrogate, which only an escape can carry
            text = json.dumps(message.model_dump(by_alias=True, exclude_unset=True))
        data = memoryview(text.encode() + b"\n")
        if self._cut_off:  # what follows half a message is of no use, and could block again
            return
        self._cut_off = True
        try:
            while data:
                data = data[os.write(self._stdout, data) :]
            self._cut_off = False
        except OSError as error:
            self.failure = error
            self.received.close()
