"""The one way to start and end a child process.

A child gets a process group of its own, no terminal input, and none of toolhone's keys. The whole
group is ended afterwards, also when toolhone itself is killed. On Windows, that last part is not
done.
"""

import asyncio
import logging
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT
from typing import IO, Any

from toolhone.core.files import MAX_BYTES

Command = Sequence[str | os.PathLike[str]]
Stream = int | IO[Any] | None  # as in `subprocess`

OWN_KEYS = frozenset({
    "ANTHROPIC_API_KEY", "DEEPSEEK_API_KEY", "OPENAI_API_KEY", "OPENROUTER_API_KEY",
    "GEMINI_API_KEY", "TOOLHONE_API_KEY", "TOOLHONE_TOKEN",
})  # fmt: skip

# Its input closes when this process ends, however that happens.
_WATCHDOG = "read group || exit; read end; kill -TERM -$group && sleep 1 && kill -KILL -$group"

# An interrupt kills a child without waiting for its status, and asyncio would warn of that.
_UNAWAITED = ("Unknown child process pid", "Loop %r that handles pid", "child process pid %d exit")
logging.getLogger("asyncio").addFilter(lambda record: not str(record.msg).startswith(_UNAWAITED))


def environment() -> dict[str, str]:
    """What a child gets by default: our variables, less our keys."""
    return {name: value for name, value in os.environ.items() if name not in OWN_KEYS}


@dataclass(frozen=True)
class Finished:
    status: int | None  # None if its time ran out
    stdout: str
    stderr: str


async def run(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    input: bytes | None = None,
    timeout: float | None = None,
    max_bytes: int = MAX_BYTES,
    merge_stderr: bool = False,
) -> Finished:
    """Run a program to its end. Longer output keeps its start and its end, and says so.

    `env` is the whole environment. A program that cannot be started raises `OSError`.
    """
    kept = [_Ends(max_bytes // 2), _Ends(max_bytes // 2)]
    stdin, stderr = DEVNULL if input is None else PIPE, STDOUT if merge_stderr else PIPE
    async with started(command, cwd=cwd, env=env, stdin=stdin, stderr=stderr) as process:
        reading = asyncio.gather(kept[0].read(process.stdout), kept[1].read(process.stderr))
        if process.stdin:
            process.stdin.write(input or b"")
            process.stdin.close()
        await process.ends_within(timeout)
        status = process.returncode
    await reading
    return Finished(status, kept[0].text, kept[1].text)


class _Protocol(asyncio.subprocess.SubprocessStreamProtocol):
    def __init__(self) -> None:
        super().__init__(MAX_BYTES, asyncio.get_running_loop())
        self.exited, self.drained = asyncio.Event(), asyncio.Event()

    def process_exited(self) -> None:
        super().process_exited()
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self.drained.set()


class Process(asyncio.subprocess.Process):
    """asyncio's own waits for the pipes too, which the child's children may hold open."""

    def __init__(self, transport: asyncio.SubprocessTransport, protocol: _Protocol) -> None:
        super().__init__(transport, protocol, asyncio.get_running_loop())
        self._exited = protocol.exited

    async def wait(self) -> int:
        await self._exited.wait()
        return self.returncode or 0

    async def ends_within(self, seconds: float | None) -> bool:
        return await _is_set_within(self._exited, seconds)


@asynccontextmanager
async def started(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: Stream = DEVNULL,
    stdout: Stream = PIPE,
    stderr: Stream = PIPE,
    grace: float = 0,
) -> AsyncIterator[Process]:
    """A process to talk to. At the end it is killed, with all that it has started.

    With a `grace`, it first has that many seconds after its stdin is closed, and as many after
    SIGTERM.
    """
    with _watchdog() as watchdog:
        transport, protocol = await asyncio.get_running_loop().subprocess_exec(
            _Protocol,
            *_resolved(command),
            cwd=cwd,
            env=environment() if env is None else env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        process = Process(transport, protocol)
        try:
            _watch(watchdog, process.pid)
            yield process
        finally:
            try:
                if process.stdin:
                    process.stdin.close()
                if grace and not await process.ends_within(grace):
                    _end_group(process.pid, forced=False)
                    await process.ends_within(grace)
            finally:
                _end_group(process.pid, forced=True)
                try:
                    await _is_set_within(protocol.drained, 1)  # a daemon may hold a pipe open
                finally:
                    transport.close()


@contextmanager
def popen(
    command: Command,
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    stdin: Stream = DEVNULL,
    stdout: Stream = PIPE,
    stderr: Stream = None,
) -> Iterator["subprocess.Popen[bytes]"]:
    """As `started`, for code with no event loop."""
    with (
        _watchdog() as watchdog,
        suppress(BrokenPipeError),  # from closing the stdin of one that has gone
        subprocess.Popen(
            _resolved(command),
            cwd=cwd,
            env=environment() if env is None else env,
            stdin=stdin,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        ) as process,
    ):
        try:
            _watch(watchdog, process.pid)
            yield process
        finally:
            _end_group(process.pid, forced=True)


class _Ends:
    """The start and the end of a stream."""

    def __init__(self, each: int) -> None:
        self._each, self._kept, self._dropped = each, bytearray(), 0

    async def read(self, stream: asyncio.StreamReader | None) -> None:
        while stream and (data := await stream.read(2**20)):
            self._kept += data
            self._dropped += max(len(self._kept) - 2 * self._each, 0)
            del self._kept[self._each : -self._each]

    @property
    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[: self._each] + gap + self._kept[self._each :]).decode(errors="replace")


async def _is_set_within(event: asyncio.Event, seconds: float | None) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


def _resolved(command: Command) -> list[str]:
    program, *arguments = [os.fspath(word) for word in command]
    if sys.platform == "win32":  # npx is npx.cmd there
        program = shutil.which(program) or program
    return [program, *arguments]


@contextmanager
def _watchdog() -> Iterator[IO[bytes] | None]:
    """Yields where to write the group's id."""
    if not Path("/bin/sh").exists():
        yield None
        return
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        cwd="/",
        env={"PATH": os.defpath},
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        bufsize=0,
        start_new_session=True,
    ) as watchdog:
        try:
            yield watchdog.stdin
        finally:
            watchdog.kill()


def _watch(watchdog: IO[bytes] | None, group: int) -> None:
    if watchdog:
        watchdog.write(b"%d\n" % group)


def _end_group(leader: int, *, forced: bool) -> None:
    if sys.platform == "win32":
        command = ["taskkill", "/F", "/T", "/PID", str(leader)]
        subprocess.run(command, stdin=DEVNULL, capture_output=True, check=False)
    else:
        groups = {leader}
        # Job control and `timeout` start further groups in the session, which Linux lists.
        with suppress(OSError):
            for name in filter(str.isdecimal, os.listdir("/proc")):  # noqa: PTH208
                with suppress(OSError):
                    if os.getsid(int(name)) == leader:
                        groups.add(os.getpgid(int(name)))
        for group in groups:
            with suppress(OSError):
                os.killpg(group, signal.SIGKILL if forced else signal.SIGTERM)
