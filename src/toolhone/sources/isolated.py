"""A Python source in a process of its own, which it may end or block without harm to ours.

Requests and replies are lines of JSON. Unlike `serve`, the host adds nothing to the source.
"""

import asyncio
import json
import os
import signal
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import PIPE
from typing import Any, Self

from toolhone.core.errors import ToolhoneError
from toolhone.core.files import MAX_BYTES
from toolhone.core.tools import Origin, ToolResult, ToolSpec
from toolhone.mcp.divert import diverted_stdin, diverted_stdout
from toolhone.sources.python import load_object

LOAD_SECONDS = 60


class Isolated:
    """For one request at a time. After a failure, the next request starts a new process."""

    def __init__(self, target: str, base: Path, timeout: float) -> None:
        self._target, self._base, self._timeout = target, base, timeout
        self._process: asyncio.subprocess.Process | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
        await self._stop(grace=1)

    async def list_tools(self) -> list[ToolSpec]:
        listed = await self._ask([], "as it was loaded", max(self._timeout, LOAD_SECONDS))
        return [ToolSpec(definition, Origin(self._target)) for definition in listed]

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        return ToolResult(**await self._ask([name, arguments], f"during `{name}`", self._timeout))

    async def _ask(self, request: list[Any], doing: str, timeout: float) -> Any:
        fix = "Run it by itself to see why."
        try:
            line = await asyncio.wait_for(self._exchange(request), timeout)
        except TimeoutError:
            await self._stop()
            message = f"{self._target} gave no answer for {timeout:g} s {doing}."
            raise ToolhoneError("SERVER_TIMEOUT", message, fix) from None
        except ValueError:
            await self._stop()
            message = f"{self._target} answered with over {MAX_BYTES // 2**20} MB {doing}."
            raise ToolhoneError("SERVER_ERROR", message, "Cut or page the result.") from None
        except asyncio.CancelledError:
            await self._stop()
            raise
        if not line.endswith(b"\n"):
            status = await self._stop(grace=1)
            message = f"{self._target} ended its process with status {status} {doing}."
            raise ToolhoneError("SERVER_EXITED", message, fix)
        reply = json.loads(line)
        if "error" in reply:
            raise ToolhoneError(*reply["error"])
        return reply["result"]

    async def _exchange(self, request: list[Any]) -> bytes:
        self._process = process = self._process or await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-c", f"from {__name__} import host; host()"),
            *(self._target, self._base),
            stdin=PIPE,
            stdout=PIPE,
            limit=MAX_BYTES,
            start_new_session=True,
        )
        assert process.stdin
        assert process.stdout
        process.stdin.write(json.dumps(request).encode() + b"\n")
        return await process.stdout.readline()

    async def _stop(self, grace: float = 0) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(process.wait(), grace)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                if sys.platform == "win32":
                    process.kill()
                else:
                    os.killpg(process.pid, signal.SIGKILL)
        await process.communicate()
        return process.returncode


def host() -> None:
    """The other process. An empty request asks for the list."""
    target, base = sys.argv[1:]
    tools = None

    async def answer(request: list[Any]) -> Any:
        nonlocal tools
        tools = tools or load_object(target, Path(base), None)
        if not request:
            return [tool.definition for tool in await tools.list_tools()]
        result = await tools.call(*request)
        return vars(result) | {"meta": dict(result.meta)}

    with (
        diverted_stdin() as stdin,
        diverted_stdout() as stdout,
        open(stdin, "rb", closefd=False) as requests,
        open(stdout, "w", encoding="ascii", closefd=False) as replies,
        asyncio.Runner() as runner,
    ):
        for line in requests:
            try:
                reply = {"result": runner.run(answer(json.loads(line)))}
            except ToolhoneError as error:
                reply = {"error": [error.code, error.message, error.fix]}
            except Exception as error:
                reply = {"error": ["SOURCE_FAILED", f"{target} raised {error!r}.", "Correct that."]}
            print(json.dumps(reply, default=str), file=replies, flush=True)
