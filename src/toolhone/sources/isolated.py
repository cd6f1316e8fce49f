"""A Python source in a process of its own, which it may end or block without harm to ours.

Requests and replies are lines of JSON. Unlike `serve`, the host adds nothing to the source.
"""

import asyncio
import atexit
import itertools
import json
import os
import sys
import threading
from collections.abc import Mapping
from concurrent.futures import Future, InvalidStateError
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from queue import SimpleQueue
from subprocess import PIPE, TimeoutExpired
from typing import Any, Self

from toolhone.core import processes
from toolhone.core.errors import ToolhoneError
from toolhone.core.files import MAX_BYTES
from toolhone.core.secrets import mask_given, secrets_given
from toolhone.core.tools import (
    Origin,
    ProgressListener,
    ServerInfo,
    ToolCrashError,
    ToolResult,
    ToolSource,
    ToolSpec,
    progress_listener,
    server_info,
)
from toolhone.mcp.divert import diverted_stdin, diverted_stdout
from toolhone.sources.python import load_object

LOAD_SECONDS = 60
STUCK_SECONDS = 2
IDLE_SECONDS = 5  # starting Python costs more than a trial, so a host waits for the next one

_RUN_IT = "Run it by itself to see why."
_idle: dict["_Host", threading.Timer] = {}


class Isolated:
    """After a crash, the next request starts a new process. `env` adds to our variables."""

    def __init__(
        self,
        target: str,
        base: Path,
        timeout: float,
        workdir: Path | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.info = ServerInfo()
        self._target, self._timeout = target, timeout
        self._load = [target, str(base), workdir and str(workdir), list(map(str, sys.path))]
        self._env = processes.environment() | dict(env or {})
        self._secrets = secrets_given(env or {})
        self._is_fresh = workdir is not None  # the user's modules are imported anew
        self._host: _Host | None = None
        self._starting = asyncio.Lock()

    async def __aenter__(self) -> Self:
        try:
            await self._live()
        except BaseException:
            await self.__aexit__()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._host and self._is_fresh and self._host.is_clean:
            self._host.wait_for_work()
        elif self._host:
            await asyncio.to_thread(self._host.end, 1 if self._host.is_clean else 0)

    async def list_tools(self) -> list[ToolSpec]:
        patience = max(self._timeout, LOAD_SECONDS)
        listed = await self._ask(await self._live(), ["list"], "as it was listed", patience)
        return [ToolSpec(definition, Origin(self._target)) for definition in listed]

    async def call(self, name: str, arguments: Mapping[str, Any], /) -> ToolResult:
        host, request = await self._live(), ["call", name, dict(arguments)]
        try:
            return ToolResult(**await self._ask(host, request, f"during `{name}`", self._timeout))
        except ToolhoneError as error:
            if error.code == "SERVER_TIMEOUT":  # one slow call is no reason to lose its state
                await self._end_if_stuck(host)
            if error.code.startswith(("SERVER_", "SOURCE_")):
                raise ToolCrashError(error.code, error.message, error.fix) from None
            raise

    async def _end_if_stuck(self, host: "_Host") -> None:
        """Also if the caller stops waiting, or the next request would go to a blocked process."""
        is_stuck = True
        try:
            with suppress(ToolhoneError):
                await self._ask(host, ["list"], "", STUCK_SECONDS)
                is_stuck = False
        finally:
            if is_stuck:
                host.end()

    async def _live(self) -> "_Host":
        async with self._starting:
            if self._host is None or self._host.has_ended:
                self._host = (_take_idle(self._env) if self._is_fresh else None) or _Host(self._env)
                patience = max(self._timeout, LOAD_SECONDS)
                try:
                    await self._ask(self._host, ["load", *self._load], "as it loaded", patience)
                except BaseException:
                    self._host.end()
                    raise
            return self._host

    async def _ask(self, host: "_Host", request: list[Any], doing: str, timeout: float) -> Any:
        try:
            async with asyncio.timeout(timeout):
                reply = await host.ask(request)
        except TimeoutError:
            message = f"{self._target} gave no answer for {timeout:g} s {doing}."
            fix = f"{_RUN_IT} If it is only slow, raise `--timeout`."
            raise ToolhoneError("SERVER_TIMEOUT", message, fix) from None
        if "ended" in reply:
            code, what = reply["ended"]
            raise ToolhoneError(code, f"{self._target} {what} {doing}.", _RUN_IT)
        if "error" in reply:
            code, *said = reply["error"]
            raise ToolhoneError(code, *mask_given(said, self._secrets))
        self.info = ServerInfo(**reply["info"])
        return reply["result"]


class _Host:
    """Our end of the process. Threads serve its pipes, so it can pass from one loop to another."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.place = (dict(env), Path.cwd())
        self.has_ended = False
        self._numbers = itertools.count()
        self._waiting: dict[int, tuple[Future[Any], ProgressListener | None]] = {}
        self._gave_up = False  # on a call, whose thread may still run
        self._lines: SimpleQueue[bytes] = SimpleQueue()
        self._ending, self._stack = threading.Lock(), ExitStack()
        command = [sys.executable, "-P", "-c", f"from {__name__} import host; host()"]
        self._process = self._stack.enter_context(processes.popen(command, env=env, stdin=PIPE))
        assert self._process.stdin and self._process.stdout
        # The threads own copies, since closing a file waits for whoever is blocked on it.
        for work, pipe in ((self._write, self._process.stdin), (self._read, self._process.stdout)):
            threading.Thread(target=work, args=(os.dup(pipe.fileno()),), daemon=True).start()
            pipe.close()

    @property
    def is_clean(self) -> bool:
        return not (self.has_ended or self._gave_up or self._waiting)

    async def ask(self, request: list[Any]) -> Any:
        number, reply = next(self._numbers), Future[Any]()
        self._waiting[number] = reply, progress_listener.get()
        try:
            if self.has_ended:
                return {"ended": ["SERVER_EXITED", "ended its process"]}
            self._lines.put(json.dumps([number, *request], default=str).encode() + b"\n")
            return await asyncio.wrap_future(reply)
        except asyncio.CancelledError:
            self._gave_up = True
            self._lines.put(b'[%d, "cancel"]\n' % number)
            raise
        finally:
            del self._waiting[number]

    def wait_for_work(self) -> None:
        timer = _idle[self] = threading.Timer(IDLE_SECONDS, self._retire)
        timer.daemon = True
        timer.start()

    def end(self, grace: float = 0) -> None:
        self.has_ended = True
        self._lines.put(b"")
        with suppress(TimeoutExpired):
            self._process.wait(grace)
        with self._ending:
            self._stack.close()

    def _retire(self) -> None:
        if _idle.pop(self, None):
            self.end(1)

    def _write(self, descriptor: int) -> None:
        with suppress(OSError), open(descriptor, "wb") as requests:
            for line in iter(self._lines.get, b""):
                requests.write(line)
                requests.flush()

    def _read(self, descriptor: int) -> None:
        with open(descriptor, "rb") as replies:
            while (line := replies.readline(MAX_BYTES)).endswith(b"\n"):
                number, reply = json.loads(line)
                future, listener = self._waiting.get(number, (None, None))
                if listener and "progress" in reply:
                    listener(*reply["progress"])
                elif future and "progress" not in reply:
                    with suppress(InvalidStateError):
                        future.set_result(reply)
        self.end(1)
        ended = ["SERVER_EXITED", f"ended its process with status {self._process.returncode}"]
        if len(line) == MAX_BYTES:
            ended = ["SERVER_ERROR", f"answered with over {MAX_BYTES // 2**20} MB"]
        for future, _ in list(self._waiting.values()):
            with suppress(InvalidStateError):
                future.set_result({"ended": ended})


def _take_idle(env: Mapping[str, str]) -> _Host | None:
    for host in list(_idle):
        if host.place == (env, Path.cwd()) and (timer := _idle.pop(host, None)):
            timer.cancel()
            if not host.has_ended:
                return host
    return None


@atexit.register
def _end_idle() -> None:
    for host in list(_idle):
        host.end()


def host() -> None:
    """The other process."""
    with diverted_stdin() as stdin, diverted_stdout() as stdout:
        asyncio.run(_Guest(stdout).serve(stdin))


class _Guest:
    _tools: ToolSource

    def __init__(self, stdout: int) -> None:
        self._replies = open(stdout, "w", encoding="ascii", closefd=False)  # noqa: SIM115
        self._writing = threading.Lock()  # progress comes from any thread
        self._running: dict[int, asyncio.Task[None]] = {}

    async def serve(self, stdin: int) -> None:
        loop, closed = asyncio.get_running_loop(), asyncio.Event()

        def read() -> None:
            with open(stdin, "rb", closefd=False) as requests:
                for line in requests:
                    loop.call_soon_threadsafe(self._take, *json.loads(line))
            loop.call_soon_threadsafe(closed.set)

        threading.Thread(target=read, daemon=True).start()
        await closed.wait()

    def _take(self, number: int, kind: str, *details: Any) -> None:
        if kind != "cancel":
            task = self._running[number] = asyncio.create_task(self._answer(number, kind, details))
            task.add_done_callback(lambda _: self._running.pop(number))
        elif number in self._running:
            self._running[number].cancel()

    async def _answer(self, number: int, kind: str, details: tuple[Any, ...]) -> None:
        progress_listener.set(lambda *step: self._send(number, progress=step))
        try:
            result = await self._do(kind, *details)
            self._send(number, result=result, info=asdict(server_info(self._tools)))
        except ToolhoneError as error:
            self._send(number, error=[error.code, error.message, error.fix])
        except Exception as error:
            self._send(number, error=["SOURCE_FAILED", f"The source raised {error!r}.", _RUN_IT])

    async def _do(self, kind: str, *details: Any) -> Any:
        if kind == "load":
            target, base, workdir, sys.path[:] = details
            self._tools = load_object(target, Path(base), workdir and Path(workdir))
            return None
        if kind == "list":
            return [tool.definition for tool in await self._tools.list_tools()]
        result = await self._tools.call(*details)
        return vars(replace(result, meta=dict(result.meta)))

    def _send(self, number: int, **reply: Any) -> None:
        with self._writing:
            self._replies.write(json.dumps([number, reply], default=str) + "\n")
            self._replies.flush()
