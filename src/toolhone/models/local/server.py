"""Start and stop the llama.cpp server."""

import asyncio
import json
import os
import secrets
import sys
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE

from toolhone.core import processes
from toolhone.core.errors import ToolhoneError
from toolhone.core.text import shorten
from toolhone.models.environment import count_from

CONTEXT_TOKENS = 16_384
MOST_THREADS = 8  # a small model gains nothing from more

# OpenMP's threads spin between operations. Spinning for long starves them on a busy machine.
_SHORT_SPIN = {"GOMP_SPINCOUNT": "1000", "KMP_BLOCKTIME": "0"}


@dataclass(frozen=True)
class LocalServer:
    url: str
    pid: int
    key: str = field(repr=False)


@asynccontextmanager
async def serve(weights: Path) -> AsyncIterator[LocalServer]:
    key = secrets.token_hex(16)
    settings = {
        "path": str(weights),
        "key": key,
        "context": count_from("TOOLHONE_CONTEXT", CONTEXT_TOKENS, least=256),
        "threads": count_from("TOOLHONE_THREADS", min(_cores(), MOST_THREADS)),
    }
    with (
        tempfile.TemporaryFile() as errors,
        processes.popen(
            [sys.executable, "-P", Path(__file__).with_name("child.py")],
            stdin=PIPE,
            stderr=errors,
            env=_SHORT_SPIN | processes.environment(),
        ) as child,
    ):
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError):
            child.stdin.write(json.dumps(settings).encode() + b"\n")
            child.stdin.flush()
        address = (await asyncio.to_thread(child.stdout.readline)).decode().strip()
        if not address.startswith("http"):
            errors.seek(0)
            raise _not_started(weights, errors.read().decode(errors="replace"))
        yield LocalServer(address, child.pid, key)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _not_started(weights: Path, log: str) -> ToolhoneError:
    lines = log.strip().splitlines() or ["it gave no reason"]
    # llama.cpp's first error is the cause. With none, Python's last line is.
    cause = next((line.partition(" E ")[2] for line in lines if " E " in line), lines[-1])
    return ToolhoneError(
        "MODEL_NOT_LOADED",
        f"llama.cpp could not load {weights}: {shorten(cause, 300).rstrip('.')}.",
        "Check that it is a whole GGUF file and fits in memory. A cached file can be deleted, "
        "and is then fetched again.",
    )
