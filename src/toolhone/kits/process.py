"""Run a program to its end, and leave none of its children behind."""

import asyncio
import os
import signal
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

KEPT = 12_000  # bytes, at each end of the output


class Output(asyncio.SubprocessProtocol):
    """The start and the end of all that a program printed, and how it ended."""

    def __init__(self) -> None:
        self.status: int | None = None  # None if its time ran out
        self.exited, self.drained = asyncio.Event(), asyncio.Event()
        self._kept = bytearray()
        self._dropped = 0

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        self._kept += data
        self._dropped += max(len(self._kept) - 2 * KEPT, 0)
        del self._kept[KEPT:-KEPT]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        self.drained.set()

    def process_exited(self) -> None:
        self.exited.set()

    @property
    def text(self) -> str:
        gap = f"\n[{self._dropped:,} bytes left out]\n".encode() if self._dropped else b""
        return (self._kept[:KEPT] + gap + self._kept[KEPT:]).decode(errors="replace")


async def run(command: Sequence[str], folder: Path, seconds: float | None = None) -> Output:
    transport, output = await asyncio.get_running_loop().subprocess_exec(
        Output,
        *command,
        cwd=folder,
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=STDOUT,
        start_new_session=True,
    )
    try:
        with suppress(TimeoutError):
            await asyncio.wait_for(output.exited.wait(), seconds)
        output.status = transport.get_returncode()
    finally:
        _end_session(transport.get_pid())
        with suppress(TimeoutError):  # a daemon may hold the pipe open
            await asyncio.wait_for(asyncio.gather(output.drained.wait(), output.exited.wait()), 1)
        transport.close()
    return output


def _end_session(leader: int) -> None:
    """Job control and `timeout` start further process groups, which Linux lists in /proc."""
    if os.name != "posix":
        return
    with suppress(OSError):
        os.killpg(leader, signal.SIGKILL)
    for pid in (int(entry.name) for entry in Path("/proc").glob("[0-9]*")):
        with suppress(OSError):
            if os.getsid(pid) == leader:
                os.killpg(os.getpgid(pid), signal.SIGKILL)
